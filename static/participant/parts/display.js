// A trial whose objects all stay on the screen, each in its place, where the puppet marks them.

import { el } from "../dom.js";
import { newWord } from "../texts.js";
import { board } from "./board.js";
import { captionOf, evidenceOf } from "./evidence.js";
import { mark } from "./pictures.js";
import { speech } from "./sheet.js";

// Seeing them all at once is the point, so they may be smaller than in a grid that can scroll.
const SMALLEST_TILE_PX = 44;

export function markInPlace(tile, group) {
  if (tile.dataset.role) return;
  const { role, word } = group;
  const isNamed = role === "example" || role === "contrast";
  mark(tile, { role, symbol: role === "negative" && "cross", tag: isNamed && newWord(word) });
  if (!isNamed) tile.append(el("span", { class: "visually-hidden" }, captionOf(group)));
}

export function markEvidence(step, { tiles }) {
  for (const group of evidenceOf(step))
    for (const object of group.objects) markInPlace(tiles.get(object), group);
}

/** `choices` is a grid of the step's `display`. */
export const displayBoard = (name, step, { bubble, choices, footer }) =>
  board(
    name,
    { lesson: speech(bubble), choices, footer },
    { classes: "display", sizes: [SMALLEST_TILE_PX], columns: step.display_columns },
  );
