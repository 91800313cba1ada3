/** A cell that lists objects: shown as pictures, and filled by picking them. */

import { draft, readOnly, set } from "./draft.js";
import { parseCell, picture, textBox, tiedTo } from "./fields.js";
import { arrowKeys, categoryBox, objects, taxonomy, tileContent } from "./objects.js";
import { closeDialog, openDialog } from "./overlays.js";
import { partsOf } from "./trees.js";
import { button, h, label } from "./view.js";

const THUMBNAILS = 5;
const EMPTY = { objects: "All test objects" };
export const OBJECT_LISTS = [
  ...["examples", "negative_examples", "contrast_examples", "unnamed_examples"],
  ...["objects", "candidates", "correct"],
];

const namesIn = (cell) => partsOf(cell ?? "", "|");

export const imagesByName = () => new Map(objects().map(({ object, image }) => [object, image]));

/** An entry that names no object, such as "all dog", is shown in words. */
const entry = (name, images) =>
  images.has(name) ? h("span.thumb", picture(images.get(name), name)) : h("span.badge", name);

export function thumbnails(cell, column, images) {
  const names = namesIn(cell);
  const shown = names.length > THUMBNAILS ? names.slice(0, THUMBNAILS - 1) : names;
  return [
    shown.map((name) => entry(name, images)),
    shown.length < names.length && h("span.hint", `+${names.length - shown.length}`),
    !names.length && EMPTY[column] && h("span.hint", EMPTY[column]),
  ];
}

export function objectsCell(path, name, images) {
  const [cell, column] = [draft.get(...path), path.at(-1)];
  const content = thumbnails(cell, column, images);
  if (readOnly) return h("div.thumbs", content);
  const { id, "aria-invalid": invalid } = tiedTo(path);
  return button(
    "thumbs",
    () => openDialog(label(name), () => picker(path), "wide"),
    cell || EMPTY[column] ? content : h("span.hint", "Pick…"),
    { id, class: invalid && "faulty", "aria-label": `${name}: ${cell ?? EMPTY[column] ?? "pick"}` },
  );
}

function picker(path) {
  const [names, column, images] = [namesIn(draft.get(...path)), path.at(-1), imagesByName()];
  const change = (list) => set(path, list.join("|") || null);
  // Only examples can be shown twice.
  const pick = (name) =>
    change(
      names.includes(name) && column !== "examples"
        ? names.filter((each) => each !== name)
        : [...names, name],
    );
  const tile = (item) =>
    button("tile", () => pick(item.object), tileContent(item), {
      key: item.id,
      "aria-pressed": names.includes(item.object),
    });
  const box = (place, level, members, content) => {
    const addAll = () => change([...new Set([...names, ...members.map(({ object }) => object)])]);
    const heading = button("plain", addAll, place[level], { title: `Add every ${place[level]}` });
    return categoryBox(place, level, heading, content);
  };
  const picked = (name, at) =>
    button("picked", () => change(names.filter((_, index) => index !== at)), entry(name, images), {
      "aria-label": `Take out ${name}`,
    });
  return [
    h("p.hint", draft.declared.columns[column]),
    h(
      "div.thumbs.chosen",
      { tabindex: -1 },
      names.length
        ? names.map(picked)
        : h("span.hint", "Click pictures below, in the order that you want."),
    ),
    h(
      "div.members.scrolling",
      { onkeydown: arrowKeys },
      taxonomy(
        objects().filter(({ object }) => object),
        tile,
        box,
      ),
    ),
    h(
      "div.inline",
      h(
        "label.field",
        "Or type their names, joined by |",
        textBox(draft.get(...path), (now) => set(path, now), { parse: parseCell }),
      ),
      button("button.small.primary", closeDialog, "Done"),
    ),
  ];
}
