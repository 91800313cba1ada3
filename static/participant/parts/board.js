// The puppet on one side, and a grid of pictures on the other.

import { el } from "../dom.js";
import { fitted, pageScrolls, shrinkUntil } from "../fitting.js";
import { screen } from "../scene.js";

const GAP_PX = 10;
const SMALLEST_TILE_PX = 72;
const CLEAR_TILE_PX = 96;
const LARGEST_TILE_PX = 188;
// The share of an upright screen that may stay in view while the grid scrolls under it.
const PINNED_SHARE = 0.45;

/** The number of columns that gives `count` square tiles the largest size within the box. */
function bestFit(count, { width, height }, fixedColumns) {
  let best = { score: -Infinity };
  for (let columns = fixedColumns ?? 1; columns <= (fixedColumns ?? count); columns++) {
    const rows = Math.ceil(count / columns);
    const size =
      Math.min((width + GAP_PX) / columns, (height + GAP_PX) / rows, LARGEST_TILE_PX + GAP_PX) -
      GAP_PX;
    // A ragged last row makes its pictures stand out, so it must gain much size, or needed size.
    const score = count % columns || size < CLEAR_TILE_PX ? 0.78 * size : size;
    if (score >= best.score) best = { columns, size, score };
  }
  return best;
}

/** Everything within the window if the tiles can have one of the `sizes`; else the page scrolls. */
function fit(node, sizes, fixedColumns) {
  const [area, lesson] = [node.querySelector(".grid-area"), node.querySelector(".lesson")];
  const count = area.firstChild.childElementCount;
  const holdsTilesOf = (least) => {
    const { columns, size } = bestFit(count, area.getBoundingClientRect(), fixedColumns);
    node.style.setProperty("--columns", columns);
    node.style.setProperty("--tile", `${Math.floor(size)}px`);
    return size >= least && !pageScrolls();
  };
  node.classList.remove("scrolling", "pinned");
  if (sizes.some((least) => shrinkUntil(node, () => holdsTilesOf(least)))) return;

  node.classList.add("scrolling");
  node.style.setProperty("--columns", fixedColumns ?? "auto-fill");
  const isAbove = lesson.offsetWidth > node.offsetWidth / 2;
  const room = innerHeight * (isAbove ? PINNED_SHARE : 1);
  const canBePinned = shrinkUntil(node, () => lesson.offsetHeight <= room);
  node.classList.toggle("pinned", canBePinned);
  node.style.setProperty("--pinned", `${isAbove && canBePinned ? lesson.offsetHeight : 0}px`);
}

export function board(
  name,
  { lesson, question, choices, footer = [] },
  { classes = "", sizes = [CLEAR_TILE_PX, SMALLEST_TILE_PX], columns } = {},
) {
  const node = screen(
    name,
    `board ${classes}`,
    el("div", { class: "lesson" }, lesson),
    question && el("div", { class: "question" }, question),
    el("div", { class: "grid-area" }, choices.node),
    el("div", { class: "board-footer" }, footer),
  );
  return fitted(node, () => fit(node, sizes, columns));
}
