// One object to look at. Value: null.

import { el } from "../dom.js";
import { frame } from "../parts/board.js";
import { counter, onward } from "../parts/sheet.js";
import { screen } from "../scene.js";
import { text } from "../texts.js";

export function show(step, scene) {
  return scene.ask((answer) =>
    screen(
      "show",
      "centred",
      counter(step),
      el("h1", {}, text("show.title")),
      el("div", { class: "single" }, frame(step.objects[0], text("labels.picture", step))),
      onward(text("show.next"), () => answer(null)),
    ),
  );
}
