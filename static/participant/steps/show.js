// One object to look at. Value: null.

import { el } from "../dom.js";
import { askAloud } from "../parts/gate.js";
import { single } from "../parts/pictures.js";
import { counter, onward } from "../parts/sheet.js";
import { screen } from "../scene.js";
import { line, text } from "../texts.js";

export function show(step, scene) {
  const title = line("show.title");
  return askAloud(scene, [title], (answer) =>
    screen(
      "show",
      "centred",
      counter(step),
      el("h1", {}, title.nodes),
      single(step),
      onward(text("show.next"), () => answer(null)),
    ),
  );
}
