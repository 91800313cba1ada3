// Find the same picture. No feedback is given. Value: the object that was clicked.

import { el } from "../dom.js";
import { board } from "../parts/board.js";
import { statement } from "../parts/evidence.js";
import { askAloud } from "../parts/gate.js";
import { frame, grid } from "../parts/pictures.js";
import { speech } from "../parts/sheet.js";
import { line } from "../texts.js";

export function attention(step, scene) {
  const [target, question] = [line("attention.target"), line("attention.question")];
  const shown = statement({ role: "example" }, target.nodes, frame(step.target, target.words));
  return askAloud(scene, [target, question], (answer) =>
    board("attention", {
      lesson: speech(shown),
      question: el("h1", {}, question.nodes),
      choices: grid(step.objects, step.objects, answer),
    }),
  );
}
