// What a trial shows about its word. Each picture has a role: an example of the word, a negative
// example, a contrast that has another word, or one that is pointed out and left unnamed.

import { el, icon } from "../dom.js";
import { rich, text } from "../texts.js";
import { frame, mark } from "./pictures.js";

const CAPTIONS = {
  example: "choose.examples",
  negative: "evidence.negative",
  contrast: "evidence.contrast",
  unnamed: "evidence.unnamed",
};

/** The roles that the step has, in the order of showing, each with its objects and its word. */
export function evidenceOf(step) {
  const { word, plural } = step;
  const target = { role: "example", objects: step.examples, word, plural };
  const alternatives = [
    { role: "negative", objects: step.negative_examples, word, plural },
    {
      role: "contrast",
      objects: step.contrast_examples,
      word: step.contrast_word,
      plural: step.contrast_plural,
    },
    { role: "unnamed", objects: step.unnamed_examples },
  ];
  const all = step.alternative_first ? [...alternatives, target] : [target, ...alternatives];
  return all.filter(({ objects }) => objects?.length);
}

/** The step, with the learner's picks among its examples. */
export const withPicks = (step, picks) => ({ ...step, examples: [...step.examples, ...picks] });

export const captionOf = (group, count = 1) => rich(CAPTIONS[group.role], { ...group, count });

/** One picture of a group. A negative example is crossed, for those who cannot read. */
export function evidenceFrame({ role }, object, index) {
  const label = text(role === "example" ? "labels.example" : "labels.picture", {
    number: index + 1,
  });
  return mark(frame(object, label), { symbol: role === "negative" && "cross" });
}

/** The objects that come once, together, and each repeated one with its copies. */
function splitRepeats(objects) {
  const sets = new Map();
  for (const object of objects) {
    const key = objects.indexOf(object) === objects.lastIndexOf(object) ? null : object;
    sets.set(key, [...(sets.get(key) ?? []), object]);
  }
  return [...sets.values()];
}

/** A caption with the pictures that it is about. */
export function statement({ role }, caption, frames) {
  const label = text(role === "example" ? "labels.examples" : "labels.pictures");
  return el(
    "div",
    { class: "bubble statement", "data-role": role },
    el("p", {}, caption),
    el("div", { class: "pictures", role: "group", "aria-label": label }, frames),
  );
}

/** All the step's evidence at once, as one statement after another. */
export function statements(step) {
  return evidenceOf(step).flatMap((group) =>
    splitRepeats(group.objects).map((objects) => {
      const frames = objects.map((object, index) => evidenceFrame(group, object, index));
      const count = objects.length;
      if (objects[0] !== objects[1]) return statement(group, captionOf(group, count), frames);
      // Three copies must not pass for three things that look alike.
      for (const copy of frames.slice(1))
        copy.append(el("span", { class: "same" }, icon("equals")));
      const isExample = group.role === "example";
      const caption = isExample ? rich("evidence.repeated", { ...group, count }) : captionOf(group);
      return statement(group, caption, frames);
    }),
  );
}
