// The learner picks further examples.

import { button, el } from "../dom.js";
import { line, text } from "../texts.js";
import { selectionGrid } from "./pictures.js";

/** The puppet's `request`, its `agreement` with whatever is picked, and the `hint` between. */
export const pickingLines = ({ word, plural, picks }) => ({
  request: line("sample.question", { word, plural, count: picks }),
  hint: line("sample.hint"),
  agreement: line("sample.confirmed", { word, plural, count: picks }),
});

/** A grid of the `objects`, and a `footer` whose button wakes when enough candidates are picked. */
export function picker(step, objects, answer) {
  let picked;
  const tally = el("p", { class: "tally", role: "status" });
  const done = button("done", "button primary", () => answer(picked), text("sample.confirm"));
  const update = (selected) => {
    picked = selected;
    tally.textContent = text("sample.selected", { count: picked.length, total: step.picks });
    done.disabled = picked.length !== step.picks;
  };
  const choices = selectionGrid(objects, update, { offered: step.candidates, limit: step.picks });
  return { choices, footer: [tally, done] };
}
