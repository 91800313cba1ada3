/** The trial table: derived from the categories, or the study's own. */

import { checks } from "../checks.js";
import { draft, set } from "../draft.js";
import { action, card, select, smallForm } from "../fields.js";
import { resolve, schemaOf, setting } from "../forms.js";
import { closeDialog, openDialog, remove } from "../overlays.js";
import { OBJECT_LISTS, imagesByName, objectsCell, thumbnails } from "../picker.js";
import { columnName } from "../renaming.js";
import { factors, ownFactors } from "../scope.js";
import { cellProps, editableTable, frame, paged, showRow, textCell } from "../table.js";
import { ROWS, SETTINGS, TRIALS } from "../trees.js";
import { button, h, label } from "../view.js";

const FIRST_COLUMNS = ["examples", "objects"];

/** The choices of a column that has a few, the first of which is the empty cell. */
function choices(column) {
  const levels = factors().find(([name]) => name.toLowerCase() === column)?.[1];
  if (levels) return [["", "Everyone"], ...levels.map((level) => [level, level])];
  const declared = schemaOf("trials").properties[column];
  const values = declared && resolve(declared).enum?.filter((value) => value !== "balanced");
  return values && column in draft.declared.columns
    ? [["", `(${setting("trials", column)})`], ...values.map((value) => [value, value])]
    : null;
}

const cell = (images) => (path, name) => {
  const column = path.at(-1);
  if (OBJECT_LISTS.includes(column)) return objectsCell(path, name, images);
  const options = choices(column);
  if (!options) return textCell(path, name, { class: column === "prompt" && "long" });
  return select(
    draft.get(...path) ?? "",
    options,
    (now) => set(path, now || null),
    cellProps(path, name),
  );
};

function addColumn(column) {
  set([TRIALS, "columns", column], true);
  closeDialog();
}

function columnChoices() {
  const crossed = factors().filter(([, levels]) => levels.length > 1);
  const about = Object.entries(draft.declared.columns).concat(
    crossed.map(([name]) => [name.toLowerCase(), "Limits a row to one level of this factor."]),
  );
  const missing = about.filter(([column]) => !draft.get(TRIALS, "columns", column));
  const own = ({ name }) => addColumn(columnName(name) || "note");
  return [
    h(
      "div.starts.scrolling",
      missing.map(([column, text]) =>
        button("choice", () => addColumn(column), [
          h("strong", label(column)),
          h("span.hint", text),
        ]),
      ),
    ),
    smallForm(
      own,
      h(
        "label.field",
        "Or a condition of your own, which the data and the report will have",
        h("input", { name: "name", required: true, autocomplete: "off" }),
      ),
      h("button.button.small.primary", "Add it"),
      button("button.small", closeDialog, "Cancel"),
    ),
  ];
}

function ownTable() {
  const table = {
    file: TRIALS,
    noun: "trial",
    about: draft.declared.columns,
    fixed: [...FIRST_COLUMNS, ...ownFactors().map(([name]) => name.toLowerCase())],
    cell: cell(imagesByName()),
  };
  const derive = () => remove([[TRIALS]], "The trials are derived from the categories again.");
  return card(
    "Trials",
    "One row for each trial. Add columns for contrasting or negative examples, blocks, prompts and more.",
    editableTable(
      table,
      action(
        "button.small",
        () => openDialog("Add a column", columnChoices, "wide"),
        "Add a column",
      ),
      action("button.small.quiet.last", derive, "Derive the trials instead"),
    ),
  );
}

function derivedRows(derived) {
  const [images, columns] = [imagesByName(), Object.keys(derived.columns)];
  const [rows, turning] = paged(Object.values(derived[ROWS]));
  const content = (cells, column) =>
    OBJECT_LISTS.includes(column)
      ? h("div.thumbs", thumbnails(cells[column], column, images))
      : cells[column];
  const body = rows.map(([cells, index]) =>
    h(
      "tr",
      h("th", { scope: "row" }, index + 1),
      columns.map((column) => h("td", content(cells, column))),
    ),
  );
  return [
    frame(
      "Derived trials",
      columns.map((c) => h("th", { scope: "col" }, label(c))),
      body,
    ),
    turning,
  ];
}

function takeOver(table) {
  const paths = draft.declared.derivedOnly.trials.map((key) => [SETTINGS, "trials", key]);
  remove(paths, "The study now has its own table.", [[[TRIALS], table]]);
}

function derivedTable() {
  const derived = checks.design?.derived;
  const empty = { columns: Object.fromEntries(FIRST_COLUMNS.map((c) => [c, true])), [ROWS]: {} };
  return card(
    "Trials",
    "These trials follow from the pictures' categories, as in the paper. To choose examples " +
      "yourself, or to add contrasting or negative ones, make the table your own.",
    h(
      "div.row",
      derived && action("button.small.primary", () => takeOver(derived), "Edit these trials"),
      action("button.small", () => takeOver(empty), "Start an empty table"),
    ),
    checks.mistakes > 0 && h("p.hint", "They will be derived anew once the draft has no mistakes."),
    derived && derivedRows(derived),
    checks.design &&
      !derived &&
      h("p.empty", "The settings give no trials, or other trials in each condition."),
  );
}

export const trials = {
  title: "Trials",
  applies: () => setting("task") !== "sentences",
  owns: ([file]) => file === TRIALS,
  reveal: showRow,
  view: () => (draft.get(TRIALS) ? ownTable() : derivedTable()),
};
