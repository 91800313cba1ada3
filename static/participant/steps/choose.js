// Examples of a word, and all the test objects. Value: the chosen objects, in click order.

import { button, el } from "../dom.js";
import { board, exampleRow, selectionGrid } from "../parts/board.js";
import { confirmed } from "../parts/dialog.js";
import { playSequence } from "../parts/sequence.js";
import { counter, puppet, speech } from "../parts/sheet.js";
import { rich, text } from "../texts.js";
import { say } from "../voice.js";

/** The puppet, naming the step's examples. */
export function lesson(step) {
  const words = rich("choose.examples", { ...step, count: step.examples.length });
  return speech(el("p", {}, words), exampleRow(step.examples));
}

export async function choose(step, scene) {
  if (step.sequence) await playSequence(step, scene);
  const values = { ...step, count: step.examples.length };
  const build = (answer) => {
    let chosen = [];
    const tally = el(
      "p",
      { class: "tally", role: "status" },
      text("choose.selected", { count: 0 }),
    );
    const done = async () => {
      const question = {
        title: rich("choose.none_title", values),
        body: rich("choose.none_text", values),
        confirm: text("choose.none_confirm"),
      };
      if (chosen.length || (await confirmed(node, question))) answer(chosen);
    };
    const node = board("choose", {
      lesson: step.sequence ? el("div", { class: "speech" }, puppet()) : lesson(step),
      question: [
        el("h1", {}, rich("choose.question", values)),
        el("p", { class: "hint" }, text("choose.hint")),
        counter(step),
      ],
      choices: selectionGrid(step.objects, (objects) => {
        chosen = objects;
        tally.textContent = text("choose.selected", { count: chosen.length });
      }),
      footer: [tally, button("done", "button primary", done, text("choose.done"))],
    });
    return node;
  };
  return scene.ask(build, { onPaint: () => say("choose.question", values) });
}
