// How similar are two objects? Value: 1 to 9.

import { el } from "../dom.js";
import { frame } from "../parts/board.js";
import { pressDigit, scale } from "../parts/scale.js";
import { counter } from "../parts/sheet.js";
import { screen } from "../scene.js";
import { text } from "../texts.js";

export function rate(step, scene) {
  const pair = step.objects.map((object, index) =>
    frame(object, text("labels.picture", { number: index + 1 })),
  );
  const build = (answer) =>
    screen(
      "rate",
      "centred",
      counter(step),
      el("h1", {}, text("rate.question")),
      el("div", { class: "pair" }, pair),
      scale(9, "rate", answer),
    );
  return scene.ask(build, { onKey: pressDigit });
}
