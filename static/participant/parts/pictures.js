// Pictures, alone and in grids, and the marks on them.

import { el, icon } from "../dom.js";
import { picture, thumbnails } from "../media.js";
import { study } from "../study.js";
import { text } from "../texts.js";

export const frame = (object, alt) => el("div", { class: "frame" }, picture(object, alt));

/** The one large picture that a step is about. */
export const single = (step) =>
  el("div", { class: "single" }, frame(step.objects[0], text("labels.picture", step)));

/** Gives a picture the ring of a role, a symbol in its corner and a tag at its foot, as asked. */
export function mark(node, { role, symbol, tag }) {
  if (role) node.dataset.role = role;
  if (symbol) node.append(el("span", { class: "badge" }, icon(symbol)));
  if (tag) node.append(el("span", { class: "tag" }, tag));
  return node;
}

function moveFocus(event) {
  const tiles = [...event.currentTarget.children];
  const columns = tiles.filter((tile) => tile.offsetTop === tiles[0].offsetTop).length;
  const right = study.direction === "rtl" ? -1 : 1;
  const here = tiles.indexOf(event.target);
  const moves = {
    ArrowRight: [here, right],
    ArrowLeft: [here, -right],
    ArrowDown: [here, columns],
    ArrowUp: [here, -columns],
    Home: [-1, 1],
    End: [tiles.length, -1],
  };
  if (!moves[event.key]) return;
  let [index, stride] = moves[event.key];
  do index += stride;
  while (tiles[index] && !tiles[index].matches("button"));
  if (!tiles[index]) return;
  event.preventDefault();
  tiles[index].focus();
}

/**
 * A grid of pictures: its `node`, and its `tiles` by object. Those `offered` are buttons, which
 * call `onPress(object)`.
 */
export function grid(objects, offered = [], onPress = null) {
  const tiles = new Map(
    thumbnails(objects).map((canvas, index) => {
      const object = objects[index];
      canvas.setAttribute("aria-label", text("labels.picture", { number: index + 1 }));
      const tile = offered.includes(object)
        ? el("button", { type: "button", class: "tile", onclick: () => onPress(object) }, canvas)
        : el("div", { class: "tile" }, canvas);
      return [object, tile];
    }),
  );
  const attributes = {
    class: "grid",
    role: "group",
    "aria-label": text(offered.length ? "labels.choices" : "labels.pictures"),
    onkeydown: moveFocus,
  };
  return { node: el("div", attributes, [...tiles.values()]), tiles };
}

/** A grid whose buttons toggle. `onChange` gets the selected objects in the order of clicking. */
export function selectionGrid(objects, onChange, { offered = objects, limit = Infinity } = {}) {
  let selected = [];
  const showSelection = () => {
    for (const object of offered)
      choices.tiles.get(object).setAttribute("aria-pressed", selected.includes(object));
    onChange(selected);
  };
  const choices = grid(objects, offered, (object) => {
    const others = selected.filter((each) => each !== object);
    // Past the limit, the newest takes the place of the oldest.
    selected = selected.includes(object) ? others : [...others, object].slice(-limit);
    showSelection();
  });
  for (const object of offered) mark(choices.tiles.get(object), { symbol: "tick" });
  showSelection();
  return choices;
}
