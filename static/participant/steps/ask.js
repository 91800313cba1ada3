// Is this object one too? The puppet reacts alike to either answer, except in a practice trial.
// Value: true or false.

import { button, el, icon } from "../dom.js";
import { askAboutObject, objectScreen, withEarlierPicks } from "../parts/object-question.js";
import { askAndComment, comment, verdict } from "../parts/verdict.js";
import { study } from "../study.js";
import { questionOf, text } from "../texts.js";

// Children drum on buttons: theirs wake only once there has been time to look.
const CHILD_LOOKS_MS = 700;

function yesOrNo(step, scene) {
  let replies;
  const controls = (answer) => {
    replies = [
      ["yes", "tick", true],
      ["no", "cross", false],
    ].map(([name, symbol, value]) => {
      const label = el("span", {}, text(`ask.${name}`));
      const reply = button(name, `big-button ${name}`, () => answer(value), icon(symbol), label);
      reply.disabled = study.for_children;
      return reply;
    });
    return el("div", { class: "replies" }, replies);
  };
  const onPaint = async () => {
    await scene.wait(CHILD_LOOKS_MS);
    for (const reply of replies) reply.disabled = false;
  };
  return askAboutObject(step, scene, "ask.question", controls, { onPaint });
}

function feedback(step, scene, saidYes) {
  const isOne = step.correct.length > 0;
  const solution = isOne ? "feedback.yes" : "feedback.no";
  const { lines, nodes } = verdict(questionOf(step, "ask.question"), saidYes === isOne, solution);
  return comment(scene, lines, (next) => objectScreen("feedback", step, nodes, next));
}

export function ask(planned, scene, steps) {
  const step = withEarlierPicks(planned, scene, steps);
  const question = () => yesOrNo(step, scene);
  if (!step.correct) return question();
  return askAndComment(scene, question, (saidYes) => feedback(step, scene, saidYes));
}
