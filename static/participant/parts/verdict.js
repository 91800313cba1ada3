// Steps in which the puppet comments on the answer.

import { el } from "../dom.js";
import { line, text } from "../texts.js";
import { askAloud } from "./gate.js";
import { onward } from "./sheet.js";

/**
 * The `value` of `ask()`, and the `ms` that it took. Once given it stands, after a reload or in a
 * second tab too, so that the puppet's comment cannot change it.
 */
export async function firstAnswer(scene, ask) {
  if (!scene.draft.read()) {
    const value = await ask();
    scene.draft.write(scene.draft.read() ?? { value, ms: Math.round(scene.responseTime) });
  }
  return scene.draft.read();
}

/** Says the lines on the screen of `build(button)`, and waits for that button. */
export const comment = (scene, lines, build) =>
  askAloud(scene, lines, (answer) => build(onward(text("general.continue"), answer)));

/** Asks, lets `respond(value)` comment, and resolves to the value, timed without the comment. */
export async function askAndComment(scene, ask, respond) {
  const { value, ms } = await firstAnswer(scene, ask);
  await respond(value);
  scene.responseTime = ms;
  return value;
}

/** Whether the question was answered rightly, then the text of `key`: as `lines` and `nodes`. */
export function verdict(question, isRight, key) {
  const lines = [line(isRight ? "feedback.right" : "feedback.wrong"), line(key)];
  const nodes = [
    el("h1", { class: isRight ? "right" : "wrong" }, lines[0].nodes),
    el("p", { class: "hint solution" }, el("q", {}, question.nodes), " ", lines[1].nodes),
  ];
  return { lines, nodes };
}
