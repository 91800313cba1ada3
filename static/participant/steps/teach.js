// The puppet names each example, before the questions about one object at a time. Value: null.

import { demonstrate } from "../parts/demonstration.js";
import { onward } from "../parts/sheet.js";
import { text } from "../texts.js";

export const weight = 4;

export async function teach(step, scene) {
  let next;
  const pressed = new Promise((resolve) => (next = onward(text("general.continue"), resolve)));
  next.disabled = true;
  await demonstrate("teach", step, scene, next);
  next.disabled = false;
  await scene.answer(pressed);
  return null;
}
