// How similar is the new word to a familiar one? Value: 1 to the step's scale.

import { el } from "../dom.js";
import { pressDigit, scale } from "../parts/scale.js";
import { screen } from "../scene.js";
import { newWord, text } from "../texts.js";
import { sentenceList } from "./read.js";

export function probe(step, scene) {
  const words = el(
    "span",
    { class: "word-pair" },
    newWord(step.word),
    " ",
    el("bdi", {}, step.probe),
  );
  const build = (answer) =>
    screen(
      "probe",
      "centred probing",
      sentenceList(step),
      el("h1", {}, text("probe.question"), " ", words),
      scale(step.scale, "probe", answer),
    );
  return scene.ask(build, { onKey: pressDigit });
}
