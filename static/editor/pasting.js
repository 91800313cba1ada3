/** Rows from a spreadsheet, which the server reads as it reads a table's file. */

import { draft, page, set } from "./draft.js";
import { action, checkbox } from "./fields.js";
import { closeDialog, openDialog, remove } from "./overlays.js";
import { post } from "./server.js";
import { ROWS, newId } from "./trees.js";
import { fileButton } from "./uploads.js";
import { button, count, h, label, update } from "./view.js";

const state = { text: "", replace: false, error: "", reading: false };

/** In a table with a `key` column, a pasted row changes the row that has its key. */
function takeRows({ file, key }, pasted) {
  const columns = Object.keys(pasted[0]);
  if (!draft.get(file)) set([file], { columns: { [columns[0]]: true }, [ROWS]: {} });
  const present = draft.rows(file);
  const byKey = new Map(
    key && !state.replace ? present.map(([id, cells]) => [cells[key], id]) : [],
  );
  const changes = columns.map((column) => [[file, "columns", column], true]);
  for (const cells of pasted) {
    const [id, entries] = [byKey.get(cells[key]), Object.entries(cells)];
    const filled = Object.fromEntries(entries.filter(([, cell]) => cell));
    if (id)
      changes.push(...entries.map(([column, cell]) => [[file, ROWS, id, column], cell || null]));
    else changes.push([[file, ROWS, newId()], filled]);
  }
  const replaced = state.replace ? present.map(([id]) => [file, ROWS, id]) : [];
  remove(replaced, `Took ${count(pasted.length, "row")}.`, changes);
}

async function read(table, body, file = null) {
  if (state.reading) return;
  state.reading = true;
  try {
    const { known, shown } = table;
    takeRows(table, await post(`${page.root}rows`, { known, shown, file }, body));
    closeDialog();
  } catch (failure) {
    update(state, { error: failure.message });
  }
  state.reading = false;
}

/** `table` has its `file`, the `known` headings, and the columns `shown`, in their order. */
export function openPasting(table, text = "") {
  Object.assign(state, { text, replace: false, error: "" });
  const oninput = ({ target }) => update(state, { text: target.value, error: "" });
  const content = () => [
    h(
      "p.hint",
      `Copy rows from a spreadsheet, best with their headings. Without headings they fill: ${table.shown.map(label).join(", ")}.`,
      table.key && ` A row changes the ${table.key} of its name, if there is one.`,
    ),
    h("textarea.code", { rows: 10, wrap: "off", "aria-label": "Rows", value: state.text, oninput }),
    h("div", { role: "alert" }, state.error && h("p.notice.problem", state.error)),
    h(
      "div.spread",
      h(
        "label.row",
        checkbox(state.replace, (replace) => update(state, { replace })),
        "Replace all present rows",
      ),
      h(
        "div.row",
        fileButton("Open a file", ".csv,.tsv,.txt,.xlsx", ([file]) => read(table, file, file.name)),
        button("button.small", closeDialog, "Cancel"),
        button("button.small.primary", () => read(table, state.text), "Take the rows"),
      ),
    ),
  ];
  openDialog("Paste rows", content, "wide");
}

export const pasteButton = (table) =>
  action("button.small", () => openPasting(table), "Paste rows");
