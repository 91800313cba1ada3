// The lab's own questions. Value: {name: answer}, without the optional ones left empty.

import { el } from "../dom.js";
import { field } from "../parts/fields.js";
import { sheet } from "../parts/sheet.js";
import { PLAIN_FORM, submitButton } from "../parts/typing.js";
import { study } from "../study.js";
import { text } from "../texts.js";

export const weight = 6;

export function questionnaire(step, scene) {
  const draft = scene.draft.read();
  const fields = step.questions.map((question, index) => field(question, index, draft?.[index]));
  const title = text(study.for_children ? "questionnaire.title_for_adult" : "questionnaire.title");
  const submit = submitButton();
  const oninput = () => scene.draft.write(fields.map((each) => each.state()));
  // Left to the browser, Enter in one box would hand in every question, read or not.
  const onkeydown = (event) => {
    if (event.key !== "Enter" || event.isComposing || !event.target.matches("input")) return;
    event.preventDefault();
    const index = fields.findIndex((each) => each.node.contains(event.target));
    if (fields[index].check()) (fields[index + 1] ?? submit).focus();
  };
  return scene.ask((answer) => {
    const onsubmit = (event) => {
      event.preventDefault();
      const [wrong] = fields.filter((each) => !each.check());
      if (wrong) return wrong.focus();
      const answers = fields.map((each) => [each.name, each.value()]);
      answer(Object.fromEntries(answers.filter(([, value]) => value !== null)));
    };
    const form = el(
      "form",
      { ...PLAIN_FORM, oninput, onkeydown, onsubmit },
      el("h1", {}, title),
      fields.map((each) => each.node),
      el("div", { class: "actions" }, submit),
    );
    return sheet("questionnaire", form);
  });
}
