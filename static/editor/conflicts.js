/** Changes that met someone else's in the same field. Both are shown until one is chosen. */

import { draft, settle } from "./draft.js";
import { describe } from "./places.js";
import { isTable } from "./trees.js";
import { button, count, h } from "./view.js";

const SHOWN = 3;

function inWords(value) {
  if (value == null) return "(removed)";
  if (Array.isArray(value)) return value.join(", ");
  if (!isTable(value)) return String(value) || "(empty)";
  return Object.entries(value)
    .map(([key, each]) => `${key}: ${inWords(each)}`)
    .join("\n");
}

function side(title, value, verb, choose) {
  const isFile = /^[0-9a-f]{64}$/.test(value);
  return h(
    "div.pane",
    h("h3", title),
    h("p.original.lines", { dir: "auto", tabindex: 0 }, isFile ? "(a file)" : inWords(value)),
    h("div", button("button.small", choose, verb)),
  );
}

function conflict(held) {
  const { path, now, refusal } = held;
  const why = refusal
    ? `This change could not be saved. ${refusal}`
    : "Someone else changed this at the same time. Choose one, or first merge theirs into your field below.";
  return h(
    "section.card.stack.conflict",
    { key: path.join("/") },
    h("header", h("h2", describe(path)), h("p", { role: "alert" }, why)),
    h(
      "div.panes",
      side("Yours", now, refusal ? "Try again" : "Keep mine", () => settle(held, true)),
      side(
        refusal ? "Saved" : "Theirs",
        draft.getSaved(...path),
        refusal ? "Keep this" : "Keep theirs",
        () => settle(held, false),
      ),
    ),
  );
}

export function conflicts() {
  const { held } = draft;
  const settleAll = (keepMine) => () => held.forEach((each) => settle(each, keepMine));
  return [
    held.slice(0, SHOWN).map(conflict),
    held.length > SHOWN &&
      h(
        "p.notice.warning.row",
        `There are ${count(held.length, "conflict")} in all.`,
        button("button.small", settleAll(true), "Keep all mine"),
        button("button.small", settleAll(false), "Keep all theirs"),
      ),
  ];
}
