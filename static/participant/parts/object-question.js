// A question about one object, whatever kind of answer it takes.

import { button, el, icon } from "../dom.js";
import { screen } from "../scene.js";
import { study } from "../study.js";
import { questionOf, text } from "../texts.js";
import { speak } from "../voice.js";
import { displayBoard, markEvidence } from "./display.js";
import { evidenceOf, statements, withPicks } from "./evidence.js";
import { askAloud } from "./gate.js";
import { grid, mark, single } from "./pictures.js";
import { bubble, counter, speech } from "./sheet.js";

/** The step, with what the learner picked earlier in its trial among the examples. */
export function withEarlierPicks(step, scene, steps) {
  if (!step.picks) return step;
  const pick = steps.find(({ kind, trial }) => kind === "pick" && trial === step.trial);
  return withPicks(step, scene.answerTo(pick.step));
}

/** The step's object and its evidence, with `words` above and `controls` below. */
export function objectScreen(name, step, words, controls) {
  const footer = el("div", { class: "controls" }, controls);
  if (step.display) {
    const choices = grid(step.display);
    markEvidence(step, choices);
    const copy = single(step);
    for (const each of [choices.tiles.get(step.objects[0]), copy.firstChild])
      mark(each, { symbol: "question" }).classList.add("asked");
    const content = bubble(el("div", { class: "words" }, words), copy);
    return displayBoard(name, step, { bubble: content, choices, footer });
  }
  const hasEvidence = evidenceOf(step).length > 0;
  if (!hasEvidence && !study.for_children)
    return screen(name, "centred", counter(step), words, single(step), footer);
  return screen(
    name,
    "asking",
    hasEvidence && !step.sequence && el("div", { class: "trays" }, statements(step)),
    speech(bubble(el("div", { class: "words" }, words))),
    single(step),
    footer,
  );
}

/**
 * Asks the step's own question, or else the text of `key`. `controls(answer)` are what is answered
 * with, and `options` are those of `scene.ask`.
 */
export function askAboutObject(step, scene, key, controls, options) {
  const question = questionOf(step, key);
  const listen = study.speech && button("listen", "listen", () => speak(question), icon("sound"));
  if (listen) listen.setAttribute("aria-label", text("ask.listen"));
  const heading = el("h1", { id: "question" }, question.nodes);
  const words = el("div", { class: "spoken" }, heading, listen);
  const build = (answer) => objectScreen(step.kind, step, words, controls(answer));
  return askAloud(scene, [question], build, options);
}
