// Evidence about a word, and all the test objects. Value: the chosen objects, in click order.

import { button, el } from "../dom.js";
import { board } from "../parts/board.js";
import { confirmed } from "../parts/dialog.js";
import { askAloud } from "../parts/gate.js";
import { introduce, lesson } from "../parts/lesson.js";
import { grid, mark, selectionGrid } from "../parts/pictures.js";
import { counter } from "../parts/sheet.js";
import { askAndComment, comment, verdict } from "../parts/verdict.js";
import { questionOf, rich, text } from "../texts.js";

export const weight = 6;

const requestOf = (step) =>
  questionOf(
    { ...step, count: step.examples.length },
    step.examples.length ? "choose.question" : "select.question",
  );

async function select(step, scene) {
  await introduce(step, scene);
  const values = { ...step, count: step.examples.length };
  const question = requestOf(step);
  // The usual wording speaks of others like the examples, which may not be what is asked.
  const section = step.prompt || !values.count ? "select" : "choose";
  const none = {
    title: rich(`${section}.none_title`, values),
    body: rich(`${section}.none_text`, values),
    confirm: text("choose.none_confirm"),
  };
  return askAloud(scene, [question], (answer) => {
    let chosen;
    const tally = el("p", { class: "tally", role: "status" });
    const done = async () => (chosen.length || (await confirmed(node, none))) && answer(chosen);
    const node = board("choose", {
      lesson: lesson(step),
      question: [
        el("h1", {}, question.nodes),
        el("p", { class: "hint" }, text(`${section}.hint`)),
        counter(step),
      ],
      choices: selectionGrid(step.objects, (objects) => {
        chosen = objects;
        tally.textContent = text("choose.selected", { count: chosen.length });
      }),
      footer: [tally, button("done", "button primary", done, text("choose.done"))],
    });
    return node;
  });
}

function feedback(step, scene, chosen) {
  const { correct } = step;
  const isRight =
    chosen.length === correct.length && chosen.every((each) => correct.includes(each));
  const solution = correct.length ? "feedback.marked" : "feedback.none";
  const { lines, nodes } = verdict(requestOf(step), isRight, solution);
  return comment(scene, lines, (next) => {
    const choices = grid(step.objects);
    for (const object of new Set([...correct, ...chosen])) {
      const role = !correct.includes(object) ? "extra" : chosen.includes(object) ? "hit" : "missed";
      const symbol = role === "extra" ? "cross" : "tick";
      mark(choices.tiles.get(object), { role, symbol, tag: text(`feedback.${role}`) });
    }
    const question = [nodes, counter(step)];
    return board("feedback", { lesson: lesson(step), question, choices, footer: next });
  });
}

export function choose(step, scene) {
  const question = () => select(step, scene);
  if (!step.correct) return question();
  return askAndComment(scene, question, (chosen) => feedback(step, scene, chosen));
}
