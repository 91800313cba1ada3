/** Adding, moving and removing the rows of a table or of the questionnaire. */

import { draft, set } from "./draft.js";
import { iconAction } from "./fields.js";
import { remove } from "./overlays.js";
import { ROWS, newId } from "./trees.js";
import { h } from "./view.js";

/** At the end, or before the row of this id. Gives the new row's path. */
export function addRow(table, cells, before = "") {
  const path = [...table, ROWS, newId()];
  set(path, cells, { before });
  return path;
}

/** `ids` are the table's rows, and `name` is what this one is called, such as "row 3". */
export function rowActions(table, ids, index, name) {
  const path = [...table, ROWS, ids[index]];
  const move = (symbol, way, possible, before) =>
    iconAction(
      symbol,
      `Move ${name} ${way}`,
      () => possible && set(path, null, { moves: true, before }),
      {
        "aria-disabled": !possible,
      },
    );
  const copy = () => addRow(table, draft.get(...path), ids[index + 1]);
  return h(
    "div.row-actions",
    move("↑", "up", index > 0, ids[index - 1]),
    move("↓", "down", index < ids.length - 1, ids[index + 2] ?? ""),
    iconAction("+", `Duplicate ${name}`, copy),
    iconAction("×", `Remove ${name}`, () => remove([path], `Removed ${name}.`)),
  );
}
