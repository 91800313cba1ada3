// One question of a questionnaire, with its controls and what is wrong with its answer.

import { button, el } from "../dom.js";
import { numeral, text } from "../texts.js";
import { frame } from "./pictures.js";
import { ends } from "./scale.js";
import { lengthProblem, parseNumber, typedIn } from "./typing.js";

const MAX_TEXT_LENGTH = 2000;

// Each type of question gives its `inputs`, the `nodes` that hold them, `value()`, which is null
// without an answer, and perhaps `problemWith(value)`. `attributes` go on every input.

function ticks(type, values, attributes) {
  const inputs = values.map(() => el("input", { type, ...attributes }));
  const options = values.map((value, index) => {
    const label = typeof value === "number" ? numeral(value) : value;
    return el("label", { class: "option" }, inputs[index], el("bdi", {}, label));
  });
  return { inputs, options, ticked: () => values.filter((_, index) => inputs[index].checked) };
}

const TYPES = {
  choice(question, attributes) {
    const { inputs, options, ticked } = ticks("radio", question.options, attributes);
    const nodes = el("div", { class: "options" }, options);
    return { inputs, nodes, value: () => ticked()[0] ?? null };
  },

  multiple(question, attributes) {
    const optional = { ...attributes, required: false };
    const { inputs, options, ticked } = ticks("checkbox", question.options, optional);
    const hint = el("p", { class: "hint" }, text("questionnaire.multiple"));
    const nodes = [hint, el("div", { class: "options" }, options)];
    return { inputs, nodes, value: () => (ticked().length ? ticked() : null) };
  },

  scale({ min, max, low, high }, attributes) {
    const points = Array.from({ length: max - min + 1 }, (_, index) => min + index);
    const { inputs, options, ticked } = ticks("radio", points, attributes);
    const describe = (input, end) =>
      input.setAttribute(
        "aria-describedby",
        `${attributes.name}-${end} ${attributes.name}-problem`,
      );
    describe(inputs[0], "low");
    describe(inputs.at(-1), "high");
    const row = el("div", { class: "points" }, options);
    const nodes = el("div", { class: "scale" }, row, ends(attributes.name, low, high));
    return { inputs, nodes, value: () => ticked()[0] ?? null };
  },

  number(question, attributes) {
    // The keypad that iPhones show for numbers has no minus sign.
    const inputmode = question.min !== null && question.min >= 0 ? "decimal" : null;
    const box = el("input", { type: "text", inputmode, class: "number", ...attributes });
    const problemWith = (number) => {
      if (Number.isNaN(number)) return text("questionnaire.not_a_number");
      if (number < (question.min ?? -Infinity)) return text("questionnaire.too_small", question);
      return number > (question.max ?? Infinity) ? text("questionnaire.too_large", question) : "";
    };
    const value = () => (typedIn(box) ? parseNumber(typedIn(box)) : null);
    return { inputs: [box], nodes: box, value, problemWith };
  },

  text(question, attributes) {
    const box = el("textarea", { rows: 2, dir: "auto", ...attributes });
    const problemWith = (typed) => lengthProblem(typed, MAX_TEXT_LENGTH);
    return { inputs: [box], nodes: box, value: () => typedIn(box) || null, problemWith };
  },
};

const isTicked = (input) => ["radio", "checkbox"].includes(input.type);

/** A radio button cannot be switched off by itself. */
function clearButton(inputs) {
  const clear = () => {
    for (const input of inputs) input.checked = false;
    inputs[0].focus();
    inputs[0].dispatchEvent(new Event("input", { bubbles: true }));
  };
  return button("clear", "button quiet small clear", clear, text("questionnaire.clear"));
}

/** `draft` is what `state()` gave before a reload. */
export function field(question, index, draft) {
  const name = `question-${index}`;
  const problem = el("p", { class: "problem", id: `${name}-problem`, "aria-live": "polite" });
  const attributes = { name, required: question.required, "aria-describedby": problem.id };
  const { inputs, nodes, value, problemWith } = TYPES[question.type](question, attributes);
  const [first] = inputs;
  first.id = name;
  const property = isTicked(first) ? "checked" : "value";
  draft?.forEach((kept, place) => (inputs[place][property] = kept));

  const prompt = [
    question.prompt,
    !question.required && el("span", { class: "hint" }, " ", text("questionnaire.optional")),
  ];
  const node = el(
    isTicked(first) ? "fieldset" : "div",
    { class: "field" },
    isTicked(first) ? el("legend", {}, prompt) : el("label", { for: name }, prompt),
    question.picture && frame(question.picture, text("labels.picture", { number: index + 1 })),
    nodes,
    first.type === "radio" && !question.required && clearButton(inputs),
    problem,
  );
  const check = () => {
    const missing = question.required ? text("questionnaire.required") : "";
    problem.textContent = value() === null ? missing : (problemWith?.(value()) ?? "");
    for (const input of inputs) input.setAttribute("aria-invalid", Boolean(problem.textContent));
    return !problem.textContent;
  };
  // Half a number is no mistake yet, but a text that has grown too long is.
  node.addEventListener("input", () => {
    if (problem.textContent || (question.type === "text" && value())) check();
  });
  return {
    name: question.name,
    node,
    value,
    check,
    state: () => inputs.map((input) => input[property]),
    focus: () => (inputs.find((input) => input.checked) ?? first).focus(),
  };
}
