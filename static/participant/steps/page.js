// Instructions or a break. Value: null.

import { askAloud } from "../parts/gate.js";
import { onward, prose, sheet } from "../parts/sheet.js";
import { study } from "../study.js";
import { text } from "../texts.js";

export const weight = 4;

export function page(step, scene) {
  const content = prose(study.pages[step.page]);
  const spoken = { recordings: [`page-${step.page}`], words: content.textContent };
  return askAloud(scene, [spoken], (answer) =>
    sheet("page", content, [onward(text("general.continue"), () => answer(null))]),
  );
}
