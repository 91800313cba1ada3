/** The study's objects, and their categories as nested boxes. */

import { draft } from "./draft.js";
import { picture } from "./fields.js";
import { OBJECTS } from "./trees.js";
import { h } from "./view.js";

/** From the widest down. */
export const LEVELS = ["superordinate", "basic", "subordinate"];
export const OBJECT_COLUMNS = ["object", "set", ...[...LEVELS].reverse(), "rated_as", "image"];

export const objects = () => draft.rows(OBJECTS).map(([id, cells]) => ({ ...cells, id }));

export const isExample = (item) => item.set?.toLowerCase() === "training";

export const tileContent = (item) => [
  picture(item.image),
  h("span.name", item.object ?? "(no name)"),
  isExample(item) && h("span.mark", "Example"),
];

/**
 * The items in a box for each category. `tile(item)` draws one. `box(place, level, members,
 * content)` draws a category, where `place` has its name and those of the categories around it.
 */
export function taxonomy(items, tile, box, place = {}, depth = 0) {
  const level = LEVELS[depth];
  if (!level) return items.map(tile);
  const categories = new Map([[undefined, []]]);
  for (const item of items) {
    const key = item[level]?.toLowerCase();
    categories
      .set(key, categories.get(key) ?? [])
      .get(key)
      .push(item);
  }
  const [loose, ...named] = categories.values();
  const boxes = named.map((members) => {
    const inner = { ...place, [level]: members[0][level] };
    return box(inner, level, members, taxonomy(members, tile, box, inner, depth + 1));
  });
  return [boxes, taxonomy(loose, tile, box, place, depth + 1)];
}

export const categoryBox = (place, level, heading, content, props = {}) =>
  h(
    `div.category.${level}`,
    { key: `${level}/${place[level]}`, role: "group", "aria-label": place[level], ...props },
    h("div.heading", heading),
    h("div.members", content),
  );

const STEPS = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };

/** Left and right go to the neighbouring tile, and up and down to the neighbouring box. */
export function arrowKeys(event) {
  const [step, from] = [STEPS[event.key], event.target];
  if (!step || !from.matches(".tile")) return;
  event.preventDefault();
  const tiles = [...event.currentTarget.querySelectorAll(".tile")];
  if (step < 0) tiles.reverse();
  const leavesBox = /Up|Down/.test(event.key);
  const onward = tiles.slice(tiles.indexOf(from) + 1);
  onward.find((tile) => !leavesBox || tile.parentElement !== from.parentElement)?.focus();
}
