/** The questionnaire. */

import { draft } from "../draft.js";
import { action, idOf, notesAt } from "../fields.js";
import { fields, resolve, schemaOf } from "../forms.js";
import { addRow, rowActions } from "../rows.js";
import { ROWS, SETTINGS, asList } from "../trees.js";
import { unused } from "../uploads.js";
import { h, redraw } from "../view.js";

const TABLE = [SETTINGS, "questions"];
// The types to which a field applies, where that is not all of them.
const TYPES = {
  options: ["choice", "multiple"],
  min: ["number", "scale"],
  max: ["number", "scale"],
  low: ["scale"],
  high: ["scale"],
  correct: ["choice"],
};

async function add() {
  const taken = draft.rows(...TABLE).map(([, { name }]) => name);
  const name = unused("question", (each) => taken.includes(each.replace("-", "_")));
  const path = addRow(TABLE, { name: name.replace("-", "_"), prompt: "" });
  await redraw();
  document.getElementById(idOf([...path, "prompt"])).focus();
}

function question([id, given], index, rows) {
  const applies = (key) =>
    !TYPES[key] || TYPES[key].includes(given.type) || asList(given[key]).join("") !== "";
  return h(
    "section.card.stack",
    { key: id },
    h(
      "header.spread",
      h("h2", `Question ${index + 1}`),
      rowActions(
        TABLE,
        rows.map(([each]) => each),
        index,
        `question ${index + 1}`,
      ),
    ),
    fields(resolve(schemaOf("questions").items), [...TABLE, ROWS, id], applies),
  );
}

export const questions = {
  title: "Questions",
  owns: ([file, key]) => file === SETTINGS && key === "questions",
  view() {
    const rows = draft.rows(...TABLE);
    return [
      notesAt(TABLE),
      rows.map(question),
      !rows.length && h("p.empty", "This study asks no questions before or after its task."),
      h("div", action("button.small.primary", add, "Add a question", { id: idOf(TABLE) })),
    ];
  },
};
