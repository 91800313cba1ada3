// The puppet names each example aloud, before the yes-or-no questions. Value: null.

import { el } from "../dom.js";
import { waitForTap } from "../parts/gate.js";
import { coveredRow, flash } from "../parts/sequence.js";
import { onward, speech } from "../parts/sheet.js";
import { screen } from "../scene.js";
import { rich, text } from "../texts.js";
import { say } from "../voice.js";

// Long enough for an adult to read the caption aloud where there is no sound.
const LABELLING_MS = 2200;
const BREATH_MS = 400;

async function demonstrate(step, scene) {
  const onPaint = () => say("teach.ready");
  await waitForTap(scene, { title: text("teach.ready"), onPaint });
  const awayBefore = scene.awayMs;
  const row = coveredRow(step.examples);
  const frames = [...row.children].flatMap((frame) => Array(step.labellings).fill(frame));
  const caption = el("h1", { "aria-live": "polite" }, rich("teach.first", step));
  // One example named three times and three named once get the very same sentences.
  const label = (index) => {
    const place = index % frames.length;
    const key = `teach.${place === 0 ? "first" : place === frames.length - 1 ? "last" : "again"}`;
    caption.replaceChildren(...rich(key, step));
    return say(key, step);
  };
  let next;
  const pressed = new Promise((resolve) => (next = onward(text("general.continue"), resolve)));
  next.disabled = true;
  await scene.show(screen("teach", "theatre", speech(caption), row, next));
  if (step.sequence) await flash(scene, frames, step.sequence, label);
  else await nameTogether(scene, frames, label);
  if (scene.awayMs > awayBefore) return demonstrate(step, scene);
  next.disabled = false;
  await scene.answer(pressed);
}

async function nameTogether(scene, frames, label) {
  for (const frame of frames) frame.classList.remove("covered");
  for (const [index, frame] of frames.entries()) {
    frame.classList.add("named");
    await scene.until(Promise.all([label(index), scene.wait(LABELLING_MS)]));
    frame.classList.remove("named");
    await scene.wait(BREATH_MS);
  }
}

export async function teach(step, scene) {
  await demonstrate(step, scene);
  return null;
}
