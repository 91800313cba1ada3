// Examples on one side, and a grid of pictures to select from on the other.

import { el, icon } from "../dom.js";
import { picture, thumbnails } from "../media.js";
import { screen } from "../scene.js";
import { study } from "../study.js";
import { text } from "../texts.js";

const GAP_PX = 10;
const SMALLEST_TILE_PX = 72;
const CLEAR_TILE_PX = 96;
const LARGEST_TILE_PX = 188;

export const frame = (object, alt) => el("div", { class: "frame" }, picture(object, alt));

export function exampleRow(examples) {
  const frames = examples.map((object, index) =>
    frame(object, text("labels.example", { number: index + 1 })),
  );
  return el(
    "div",
    { class: "examples", role: "group", "aria-label": text("labels.examples") },
    frames,
  );
}

/** The number of columns that gives `count` square tiles the largest size within the box. */
function bestFit(count, { width, height }) {
  let best = { columns: 1, size: -Infinity, score: -Infinity };
  for (let columns = 1; columns <= count; columns++) {
    const rows = Math.ceil(count / columns);
    const size =
      Math.min((width + GAP_PX) / columns, (height + GAP_PX) / rows, LARGEST_TILE_PX + GAP_PX) -
      GAP_PX;
    // A ragged last row makes its pictures stand out, so it must gain much size, or needed size.
    const score = count % columns || size < CLEAR_TILE_PX ? 0.78 * size : size;
    if (score >= best.score) best = { columns, size, score };
  }
  if (best.size >= SMALLEST_TILE_PX) return best;
  return {
    columns: Math.floor((width + GAP_PX) / (SMALLEST_TILE_PX + GAP_PX)),
    size: SMALLEST_TILE_PX,
  };
}

const fitter = new ResizeObserver((entries) => {
  for (const { target, contentRect } of entries) {
    const { columns, size } = bestFit(target.firstChild.childElementCount, contentRect);
    target.style.setProperty("--columns", columns);
    target.style.setProperty("--tile", `${Math.floor(size)}px`);
  }
});

function moveFocus(event) {
  const tiles = [...event.currentTarget.children];
  const index = tiles.indexOf(event.target);
  const columns = tiles.filter((tile) => tile.offsetTop === tiles[0].offsetTop).length;
  const right = study.direction === "rtl" ? -1 : 1;
  const moves = { ArrowRight: right, ArrowLeft: -right, ArrowDown: columns, ArrowUp: -columns };
  const ends = { Home: 0, End: tiles.length - 1 };
  const target = tiles[ends[event.key] ?? index + moves[event.key]];
  if (!target) return;
  event.preventDefault();
  target.focus();
}

/** A grid of picture buttons. `onPress(object, tile)` is called for each press. */
export function grid(objects, onPress) {
  const tiles = thumbnails(objects).map((canvas, index) => {
    canvas.setAttribute("aria-label", text("labels.picture", { number: index + 1 }));
    const onclick = () => onPress(objects[index], tile);
    const tile = el("button", { type: "button", class: "tile", onclick }, canvas);
    return tile;
  });
  const attributes = {
    class: "grid",
    role: "group",
    "aria-label": text("labels.choices"),
    onkeydown: moveFocus,
  };
  const area = el("div", { class: "grid-area" }, el("div", attributes, tiles));
  fitter.disconnect();
  fitter.observe(area);
  return area;
}

/** A grid whose pictures toggle. `onChange` gets the selected objects in the order of clicking. */
export function selectionGrid(objects, onChange, limit = Infinity) {
  const selected = new Map();
  const area = grid(objects, (object, tile) => {
    if (!selected.delete(object)) selected.set(object, tile);
    if (selected.size > limit) {
      const [[oldest, oldestTile]] = selected;
      selected.delete(oldest);
      oldestTile.setAttribute("aria-pressed", false);
    }
    tile.setAttribute("aria-pressed", selected.has(object));
    onChange([...selected.keys()]);
  });
  for (const tile of area.querySelectorAll(".tile")) {
    tile.setAttribute("aria-pressed", false);
    tile.append(el("span", { class: "badge" }, icon("tick")));
  }
  return area;
}

export function board(name, { lesson, question, choices, footer = [] }) {
  return screen(
    name,
    "board",
    el("div", { class: "lesson" }, lesson),
    el("div", { class: "question" }, question),
    choices,
    el("div", { class: "board-footer" }, footer),
  );
}
