// The learner picks further examples among the objects on display, and the puppet agrees with any.
// Value: the picked objects, in click order.

import { el } from "../dom.js";
import { displayBoard, markEvidence } from "../parts/display.js";
import { withPicks } from "../parts/evidence.js";
import { askAloud } from "../parts/gate.js";
import { picker, pickingLines } from "../parts/picking.js";
import { grid } from "../parts/pictures.js";
import { bubble } from "../parts/sheet.js";
import { askAndComment, comment } from "../parts/verdict.js";

export const weight = 4;

export function pick(step, scene) {
  const { request, hint, agreement } = pickingLines(step);
  const question = () =>
    askAloud(scene, [request, hint], (answer) => {
      const { choices, footer } = picker(step, step.display, answer);
      markEvidence(step, choices);
      footer.unshift(el("p", { class: "hint" }, hint.nodes));
      const content = bubble(el("h1", {}, request.nodes));
      return displayBoard("pick", step, { bubble: content, choices, footer });
    });
  const agree = (picked) =>
    comment(scene, [agreement], (footer) => {
      const choices = grid(step.display);
      markEvidence(withPicks(step, picked), choices);
      for (const object of picked) choices.tiles.get(object).classList.add("named");
      const content = bubble(el("h1", {}, agreement.nodes));
      return displayBoard("confirmed", step, { bubble: content, choices, footer });
    });
  return askAndComment(scene, question, agree);
}
