/** A table file as rows of controls, a page at a time. */

import { problemNotes, problemsAt } from "./checks.js";
import { draft, readOnly, set } from "./draft.js";
import { action, iconAction, idOf, notesAt, parseCell, textBox, tiedTo } from "./fields.js";
import { remove } from "./overlays.js";
import { openPasting, pasteButton } from "./pasting.js";
import { addRow, rowActions } from "./rows.js";
import { ROWS } from "./trees.js";
import { button, h, label, redraw, update } from "./view.js";

const PAGE_SIZE = 25;
const state = { page: 0 };

export function showRow([file, , id]) {
  state.page = Math.max(
    0,
    Math.floor(draft.rows(file).findIndex(([each]) => each === id) / PAGE_SIZE),
  );
}

export const cellProps = (path, name) => ({
  ...tiedTo(path),
  "aria-describedby": null,
  "aria-label": name,
});

export const textCell = (path, name, options = {}) =>
  textBox(draft.get(...path), (now) => set(path, now), {
    parse: parseCell,
    ...cellProps(path, name),
    ...options,
  });

/** `rows` of the present page, each with its index, and the buttons that turn pages. */
export function paged(rows) {
  const last = Math.max(0, Math.ceil(rows.length / PAGE_SIZE) - 1);
  const page = Math.min(state.page, last);
  const [start, end] = [page * PAGE_SIZE, Math.min(rows.length, (page + 1) * PAGE_SIZE)];
  const turn = (text, to) =>
    button("button.small", () => update(state, { page: to }), text, {
      "aria-disabled": to === page,
    });
  const turning = h(
    "nav.row",
    { "aria-label": "Pages of rows" },
    turn("First", 0),
    turn("Previous", Math.max(0, page - 1)),
    h("span.hint", `Rows ${start + 1} to ${end} of ${rows.length}`),
    turn("Next", Math.min(last, page + 1)),
    turn("Last", last),
  );
  return [rows.slice(start, end).map((row, at) => [row, start + at]), last > 0 && turning];
}

export const frame = (name, headings, body, props = {}) =>
  h(
    "div.scroll.grid",
    { tabindex: 0, role: "group", "aria-label": name, ...props },
    h("table", h("thead", h("tr", h("th", { scope: "col" }, "Row"), headings)), h("tbody", body)),
  );

function heading({ file, fixed, about }, column) {
  const drop = () => {
    const cells = draft.rows(file).map(([id]) => [file, ROWS, id, column]);
    remove([...cells, [file, "columns", column]], `Removed the column ${column}.`);
  };
  return h(
    "th",
    { scope: "col", id: idOf([file, "columns", column]), tabindex: -1, title: about[column] },
    h(
      "div.column",
      label(column),
      !fixed.includes(column) && iconAction("×", `Remove the column ${label(column)}`, drop),
    ),
  );
}

function row(table, ids, index) {
  const { file, shown, cell } = table;
  const [path, name] = [[file, ROWS, ids[index]], `row ${index + 1}`];
  const problems = [path, ...shown.map((column) => [...path, column])].flatMap(problemsAt);
  return [
    h(
      "tr",
      { id: idOf(path), tabindex: -1 },
      h("th", { scope: "row" }, index + 1),
      shown.map((column) =>
        h("td", { key: column }, cell([...path, column], `${label(column)} of ${name}`)),
      ),
      !readOnly && h("td.controls", rowActions([file], ids, index, name)),
    ),
    problems.length > 0 &&
      h(
        "tr.problems",
        { key: ids[index] },
        h("td", { colspan: shown.length + 2 }, problemNotes(problems)),
      ),
  ];
}

/**
 * `fixed` columns are always there, `about` describes each known one, and `cell(path, name)` gives
 * a cell's control.
 */
export function editableTable({ file, fixed, about, cell, noun }, ...tools) {
  const rows = draft.rows(file);
  const given = Object.keys(draft.get(file, "columns") ?? {});
  const shown = [
    ...new Set([...given, ...fixed, ...rows.flatMap(([, cells]) => Object.keys(cells))]),
  ];
  const table = { file, fixed, about, cell, shown, known: [...Object.keys(about), ...shown] };
  const ids = rows.map(([id]) => id);
  const [onPage, turning] = paged(rows);
  const add = async () => {
    if (!draft.get(file))
      set([file], { columns: Object.fromEntries(shown.map((c) => [c, true])), [ROWS]: {} });
    const path = addRow([file], {});
    showRow(path);
    await redraw();
    document.getElementById(idOf([...path, shown[0]])).focus();
  };
  const onpaste = (event) => {
    const text = event.clipboardData.getData("text");
    if (readOnly || !text.includes("\t")) return;
    event.preventDefault();
    openPasting(table, text);
  };
  const headings = [
    shown.map((column) => heading(table, column)),
    !readOnly && h("th.controls", { scope: "col" }, h("span.visually-hidden", "Actions")),
  ];
  return [
    h(
      "div.row",
      action("button.small.primary", add, `Add ${noun === "item" ? "an" : "a"} ${noun}`),
      pasteButton(table),
      tools,
    ),
    notesAt([file]),
    shown.map((column) => notesAt([file, "columns", column])),
    frame(
      `${label(noun)}s`,
      headings,
      onPage.map(([, index]) => row(table, ids, index)),
      {
        id: idOf([file]),
        onpaste,
      },
    ),
    turning,
  ];
}
