// How similar are two objects? Value: 1 to 9.

import { el } from "../dom.js";
import { askAloud } from "../parts/gate.js";
import { frame } from "../parts/pictures.js";
import { pressDigit, scale } from "../parts/scale.js";
import { counter } from "../parts/sheet.js";
import { screen } from "../scene.js";
import { line, text } from "../texts.js";

export function rate(step, scene) {
  const pair = step.objects.map((object, index) =>
    frame(object, text("labels.picture", { number: index + 1 })),
  );
  const question = line("rate.question");
  const build = (answer) =>
    screen(
      "rate",
      "centred",
      counter(step),
      el("h1", {}, question.nodes),
      el("div", { class: "pair" }, pair),
      scale(9, "rate", answer),
    );
  return askAloud(scene, [question], build, { onKey: pressDigit });
}
