/** The items of a sentences study. */

import { card } from "../fields.js";
import { setting } from "../forms.js";
import { editableTable, showRow, textCell } from "../table.js";
import { partsOf } from "../trees.js";

const ITEMS = "items.csv";
const COLUMNS = {
  item: "The item's name in the data.",
  sentences: "One on each line, with ___ where the new word goes.",
  probes: "The words that the new one is compared with, one on each line.",
  author: "Who wrote the item.",
};

const AS_LINES = {
  lines: 6,
  parse: (text) => partsOf(text.normalize(), "\n").join(" | ") || null,
  format: (cell) => partsOf(cell ?? "", "|").join("\n"),
};

function cell(path, name) {
  const options = { sentences: { ...AS_LINES, class: "longest" }, probes: AS_LINES };
  return textCell(path, name, options[path.at(-1)]);
}

export const items = {
  title: "Items",
  applies: () => setting("task") === "sentences",
  owns: ([file]) => file === ITEMS,
  reveal: showRow,
  view: () =>
    card(
      "Items",
      "Write each sentence and each probe on a line of its own, with ___ where the new word goes.",
      editableTable({
        file: ITEMS,
        noun: "item",
        about: COLUMNS,
        fixed: Object.keys(COLUMNS),
        cell,
      }),
    ),
};
