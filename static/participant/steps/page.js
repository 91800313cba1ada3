// Instructions or a break. Value: null.

import { onward, prose, sheet } from "../parts/sheet.js";
import { study } from "../study.js";
import { text } from "../texts.js";
import { speak } from "../voice.js";

export function page(step, scene) {
  const content = prose(study.pages[step.page]);
  return scene.ask(
    (answer) => sheet("page", content, [onward(text("general.continue"), () => answer(null))]),
    { onPaint: () => speak(`page-${step.page}`, content.textContent) },
  );
}
