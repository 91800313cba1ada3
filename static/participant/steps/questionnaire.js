// The lab's own questions. Value: {name: answer}, without the optional ones left empty.

import { el } from "../dom.js";
import { sheet } from "../parts/sheet.js";
import { study } from "../study.js";
import { text } from "../texts.js";

const MAX_TEXT_LENGTH = 2000;

/** Takes "3.5", "3,5" and Arabic digits. "1,000" could be one or a thousand, so it is no number. */
function parseNumber(typed) {
  const plain = typed.normalize("NFKC").replace(/[٠-٩۰-۹]/g, (digit) => digit.charCodeAt(0) % 16);
  const isNumber = /^-?\d{1,14}([.,٫]\d+)?$/.test(plain) && !/,\d{3}$/.test(plain);
  return isNumber ? Number(plain.replace(/[,٫]/, ".")) : NaN;
}

function problemWith(value, question) {
  if (value === "") return question.required ? text("questionnaire.required") : "";
  if (question.type !== "number") return "";
  if (Number.isNaN(value)) return text("questionnaire.not_a_number");
  if (value < (question.min ?? -Infinity)) return text("questionnaire.too_small", question);
  if (value > (question.max ?? Infinity)) return text("questionnaire.too_large", question);
  return "";
}

function field(question, index) {
  const id = `question-${index}`;
  const problem = el("p", { class: "problem", id: `${id}-problem` });
  const optional =
    !question.required && el("span", { class: "hint" }, " ", text("questionnaire.optional"));
  const common = { name: id, required: question.required, "aria-describedby": problem.id };
  let controls, node;
  if (question.type === "choice") {
    controls = question.options.map(() => el("input", { type: "radio", ...common }));
    const options = controls.map((radio, n) =>
      el("label", { class: "option" }, radio, question.options[n]),
    );
    const legend = el("legend", {}, question.prompt, optional);
    node = el(
      "fieldset",
      { class: "field" },
      legend,
      el("div", { class: "options" }, options),
      problem,
    );
  } else {
    // The keypad that iPhones show for numbers has no minus sign.
    const inputmode = question.min !== null && question.min >= 0 ? "decimal" : null;
    controls = [
      question.type === "number"
        ? el("input", { id, type: "text", inputmode, class: "number", ...common })
        : el("textarea", { id, rows: 2, dir: "auto", maxlength: MAX_TEXT_LENGTH, ...common }),
    ];
    node = el(
      "div",
      { class: "field" },
      el("label", { for: id }, question.prompt, optional),
      controls,
      problem,
    );
  }
  const value = () => {
    if (question.type === "choice")
      return question.options[controls.findIndex((radio) => radio.checked)] ?? "";
    const typed = controls[0].value.replaceAll("\0", "").trim();
    return typed && question.type === "number" ? parseNumber(typed) : typed;
  };
  const check = () => {
    problem.textContent = problemWith(value(), question);
    for (const control of controls)
      control.setAttribute("aria-invalid", Boolean(problem.textContent));
    return !problem.textContent;
  };
  node.addEventListener("input", () => problem.textContent && check());
  return { name: question.name, node, value, check, focus: () => controls[0].focus() };
}

export function questionnaire(step, scene) {
  const fields = step.questions.map(field);
  const title = text(study.for_children ? "questionnaire.title_for_adult" : "questionnaire.title");
  return scene.ask((answer) => {
    const onsubmit = (event) => {
      event.preventDefault();
      const [wrong] = fields.filter((each) => !each.check());
      if (wrong) return wrong.focus();
      const answers = fields.map((each) => [each.name, each.value()]);
      answer(Object.fromEntries(answers.filter(([, value]) => value !== "")));
    };
    const submit = el(
      "button",
      { class: "button primary", "data-action": "submit" },
      text("general.continue"),
    );
    const form = el(
      "form",
      // On a shared device, the browser must not offer the last participant's answers.
      { novalidate: true, autocomplete: "off", onsubmit },
      el("h1", {}, title),
      fields.map((each) => each.node),
      el("div", { class: "actions" }, submit),
    );
    return sheet("questionnaire", form);
  });
}
