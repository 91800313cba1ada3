/** What can be done with the selected pictures. */

import { draft, readOnly, set } from "../draft.js";
import { action, idOf, parseCell, select as menu } from "../fields.js";
import { LEVELS, isExample } from "../objects.js";
import { remove } from "../overlays.js";
import { renameObject } from "../renaming.js";
import { OBJECTS, ROWS } from "../trees.js";
import { pictureButton } from "../uploads.js";
import { button, count, h, redraw } from "../view.js";

const EXAMPLES = { superordinate: "animal", basic: "dog", subordinate: "dalmatian" };

export const selected = new Set();
// What has been typed into the bar, and not yet applied.
let typed = {};

export function select(ids, on, { alone = false } = {}) {
  if (alone) selected.clear();
  for (const id of ids) selected[on ? "add" : "delete"](id);
  if (!selected.size || "object" in typed) typed = {};
  return redraw();
}

const cell = (id, column) => [OBJECTS, ROWS, id, column];

/** The control that was used goes with the selection, so the last picture takes the focus. */
async function release(ids) {
  await select(ids, false);
  document.getElementById(idOf([OBJECTS, ROWS, ids.at(-1)]))?.focus({ preventScroll: true });
}

const clear = () => release([...selected]);

export function moveTo(place, ids) {
  for (const id of ids) for (const level of LEVELS) set(cell(id, level), place[level]);
  release(ids);
}

function apply(chosen, items) {
  if ("object" in typed && !renameObject(chosen[0], parseCell(typed.object))) return;
  const place = {};
  for (const level of LEVELS.filter((each) => each in typed)) {
    place[level] = parseCell(typed[level]);
    // A category that is there already brings the ones around it.
    const known = place[level] && items.find((item) => item[level] === place[level]);
    for (const wider of known ? LEVELS.slice(0, LEVELS.indexOf(level)) : []) {
      if (!(wider in typed)) place[wider] = known[wider];
    }
  }
  for (const { id } of chosen) for (const level in place) set(cell(id, level), place[level]);
  clear();
}

/** The files that only these objects use. */
function ownFiles(chosen, items) {
  const texts = draft.files().filter((path) => /\.(toml|md)$/.test(path));
  const others = items.filter((item) => !chosen.includes(item));
  const used = JSON.stringify([others, texts.map((path) => draft.get(path))]).toLowerCase();
  const images = new Set(chosen.map(({ image }) => image).filter(Boolean));
  return [...images].filter((image) => !used.includes(image.toLowerCase())).map((image) => [image]);
}

function removeAll(chosen, items) {
  const names = new Set(chosen.map(({ object }) => object));
  const ratedAs = items.filter((item) => !selected.has(item.id) && names.has(item.rated_as));
  const paths = [
    ...ratedAs.map(({ id }) => cell(id, "rated_as")),
    ...chosen.map(({ id }) => [OBJECTS, ROWS, id]),
    ...ownFiles(chosen, items),
  ];
  remove(paths, `Removed ${count(chosen.length, "picture")}.`);
  clear();
}

function input(name, column, chosen, items) {
  const values = new Set(chosen.map((item) => item[column] ?? ""));
  const known = column in EXAMPLES ? [...new Set(items.map((item) => item[column]))] : [];
  return h(
    "label.field",
    { key: column },
    name,
    h("input", {
      name: column,
      list: `known-${column}`,
      autocomplete: "off",
      readonly: readOnly,
      placeholder: values.size > 1 ? "(several)" : EXAMPLES[column] && `e.g. ${EXAMPLES[column]}`,
      value: typed[column] ?? (values.size > 1 ? "" : [...values][0]),
      oninput: ({ target }) => (typed[column] = target.value),
    }),
    h(
      "datalist",
      { id: `known-${column}` },
      known.filter(Boolean).map((value) => h("option", { value })),
    ),
  );
}

function single(item, items) {
  const others = items.filter((other) => other !== item).map(({ object }) => [object, object]);
  const replace = (image) =>
    image !== item.image &&
    remove(ownFiles([item], items), "Replaced the picture.", [[cell(item.id, "image"), image]]);
  return [
    pictureButton("Replace", replace),
    h(
      "label.row.hint",
      { title: "A look-alike that is rated in this object's place, to save time" },
      "Rated as",
      menu(item.rated_as ?? "", [["", "itself"], ...others], (now) =>
        set(cell(item.id, "rated_as"), now || null),
      ),
    ),
  ];
}

export function selectionBar(items, notes) {
  const chosen = items.filter(({ id }) => selected.has(id));
  if (chosen.length < selected.size)
    select(
      chosen.map(({ id }) => id),
      true,
      { alone: true },
    );
  if (!chosen.length) return null;
  const use = (name, value) =>
    button("option", () => chosen.forEach(({ id }) => set(cell(id, "set"), value)), name, {
      "aria-pressed": chosen.every((item) => isExample(item) === (value === "training")),
      disabled: readOnly,
    });
  const onsubmit = (event) => {
    event.preventDefault();
    apply(chosen, items);
  };
  return h(
    "section.card.selection",
    { id: "selection", "aria-label": "The selected pictures" },
    h(
      "div.row",
      h("strong", `${chosen.length} selected`),
      h("div.switch", use("Example", "training"), use("Test object", "test")),
      chosen.length === 1 && single(chosen[0], items),
      action("button.small", () => removeAll(chosen, items), "Remove"),
      button("icon.last", clear, "×", { "aria-label": "Select none", title: "Select none" }),
    ),
    h(
      "form.inline",
      { onsubmit },
      chosen.length === 1 && input("Name", "object", chosen, items),
      input("Domain (superordinate)", "superordinate", chosen, items),
      input("Kind (basic)", "basic", chosen, items),
      input("Subkind (subordinate)", "subordinate", chosen, items),
      !readOnly && h("button.button.small.primary", "Apply"),
    ),
    notes,
  );
}
