// A typed answer about one object, such as its name. Value: the text.

import { el } from "../dom.js";
import { askAboutObject, withEarlierPicks } from "../parts/object-question.js";
import { lengthProblem, PLAIN_FORM, submitButton, typedIn } from "../parts/typing.js";
import { text } from "../texts.js";

export const weight = 3;

const MAX_LENGTH = 200;

function answerForm(scene, answer) {
  const problem = el("p", { class: "problem", id: "problem", role: "alert" });
  const box = el("input", {
    type: "text",
    dir: "auto",
    "aria-labelledby": "question",
    "aria-describedby": problem.id,
    // A phone's keyboard would cover the picture before it was seen.
    "data-focus": matchMedia("(pointer: coarse)").matches ? null : "",
    // The answer is the participant's own, and may well be a new word.
    autocapitalize: "none",
    autocorrect: "off",
    spellcheck: "false",
  });
  box.value = scene.draft.read() ?? "";
  const complain = (words) => {
    problem.textContent = words;
    box.setAttribute("aria-invalid", Boolean(words));
  };
  const oninput = () => {
    scene.draft.write(box.value);
    complain(lengthProblem(typedIn(box), MAX_LENGTH));
  };
  const onsubmit = (event) => {
    event.preventDefault();
    const typed = typedIn(box);
    complain(typed ? lengthProblem(typed, MAX_LENGTH) : text("write.required"));
    if (problem.textContent) box.focus();
    else answer(typed);
  };
  const attributes = { ...PLAIN_FORM, class: "typed", oninput, onsubmit };
  return el("form", attributes, box, submitButton(), problem);
}

export function write(planned, scene, steps) {
  const step = withEarlierPicks(planned, scene, steps);
  return askAboutObject(step, scene, "write.question", (answer) => answerForm(scene, answer));
}
