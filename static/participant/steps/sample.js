// The learner picks further examples, the puppet agrees with any, and an ordinary choice follows.
// Value: {picked, chosen}.

import { button, el } from "../dom.js";
import { board, exampleRow, selectionGrid } from "../parts/board.js";
import { counter, onward, speech } from "../parts/sheet.js";
import { screen } from "../scene.js";
import { rich, text } from "../texts.js";
import { choose, lesson } from "./choose.js";

function pickingBoard(step, answer) {
  let picked;
  const tally = el("p", { class: "tally", role: "status" });
  const done = button("done", "button primary", () => answer(picked), text("sample.confirm"));
  const update = (objects) => {
    picked = objects;
    tally.textContent = text("sample.selected", { count: picked.length, total: step.picks });
    done.disabled = picked.length !== step.picks;
  };
  update([]);
  return board("sample", {
    lesson: lesson(step),
    question: [
      el("h1", {}, rich("sample.question", { ...step, count: step.picks })),
      el("p", { class: "hint" }, text("sample.hint")),
      counter(step),
    ],
    choices: selectionGrid(step.candidates, update, step.picks),
    footer: [tally, done],
  });
}

export async function sample(step, scene) {
  const picked = await scene.ask((answer) => pickingBoard(step, answer));
  const praise = el("h1", {}, rich("sample.confirmed", { ...step, count: step.picks }));
  await scene.ask((answer) =>
    screen(
      "confirmed",
      "theatre",
      speech(praise),
      exampleRow(picked),
      onward(text("general.continue"), answer),
    ),
  );
  const chosen = await choose({ ...step, examples: [...step.examples, ...picked] }, scene);
  return { picked, chosen };
}
