// Find the same picture. No feedback is given. Value: the object that was clicked.

import { el } from "../dom.js";
import { board, frame, grid } from "../parts/board.js";
import { speech } from "../parts/sheet.js";
import { text } from "../texts.js";

export function attention(step, scene) {
  const target = el("div", { class: "examples" }, frame(step.target, text("attention.target")));
  return scene.ask((answer) =>
    board("attention", {
      lesson: speech(el("p", {}, text("attention.target")), target),
      question: el("h1", {}, text("attention.question")),
      choices: grid(step.objects, answer),
    }),
  );
}
