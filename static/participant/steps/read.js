// Sentences that use a new word. Value: null.

import { el } from "../dom.js";
import { counter, onward } from "../parts/sheet.js";
import { screen } from "../scene.js";
import { newWord, rich, text } from "../texts.js";

export const weight = 6;

export function sentenceList({ sentences, word }) {
  const withWord = (sentence) =>
    sentence.split("___").flatMap((part, index) => [index > 0 && newWord(word), part]);
  return el(
    "ul",
    { class: "card sentences" },
    sentences.map((sentence) => el("li", {}, withWord(sentence))),
  );
}

export function read(step, scene) {
  return scene.ask((answer) =>
    screen(
      "read",
      "centred",
      counter(step),
      el("h1", {}, rich("read.title", step)),
      el("p", { class: "hint" }, text("read.hint", { count: step.sentences.length })),
      sentenceList(step),
      onward(text("general.continue"), () => answer(null)),
    ),
  );
}
