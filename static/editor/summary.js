/** What stays in view: the checks, the design, and the way to a preview. */

import { checks, sentence } from "./checks.js";
import { draft, save, source } from "./draft.js";
import { select } from "./fields.js";
import { tellFailure } from "./overlays.js";
import { describe, goTo } from "./places.js";
import { post } from "./server.js";
import { button, count, h, label, update } from "./view.js";

const PROBLEMS_SHOWN = 40;
const preview = { slot: 0, phase: "" };

async function openPreview() {
  // A browser lets a tab open only during the click.
  const tab = open("", "_blank");
  try {
    if (!(await save())) throw draft.failure;
    const reply = await post("preview", {
      ...source,
      slot: preview.slot,
      phase: preview.phase || null,
    });
    (tab ?? window).location = new URL(reply.location, location);
  } catch (failure) {
    tab?.close();
    tellFailure(failure);
  }
}

function previewing({ conditions, phases }) {
  if (preview.slot >= conditions.length) preview.slot = 0;
  if (!phases[preview.slot].includes(preview.phase)) preview.phase = "";
  const menu = (name, key, options) =>
    h(
      "label.field",
      name,
      select(preview[key], options, (now) => update(preview, { [key]: now }), { disabled: false }),
    );
  return h(
    "div.inline.previewing",
    conditions.length > 1 &&
      menu(
        "Condition",
        "slot",
        conditions.map((name, slot) => [slot, name]),
      ),
    menu("From", "phase", [
      ["", "The start"],
      ...phases[preview.slot].map((phase) => [phase, label(phase)]),
    ]),
    button("button.small", openPreview, "Preview", { disabled: checks.mistakes > 0 }),
  );
}

const figures = ({ conditions, minutes, people }) => [
  [conditions.length, conditions.length === 1 ? "condition" : "conditions"],
  [minutes, minutes === "1" ? "minute" : "minutes"],
  [people.toLocaleString("en"), "people for balance"],
];

/** On a narrow screen the summary lies below the section, and this stays in view instead. */
export function brief() {
  const pairs = checks.design ? figures(checks.design) : [];
  return button("brief.hint", () => document.getElementById("summary").focus(), [
    verdict(),
    pairs.map((pair) => pair.join(" ")).join(" · "),
    h("u", "Checks and preview"),
  ]);
}

function designCard(design) {
  return h(
    "section.card.stack",
    { key: "design" },
    h("h2", "The design"),
    h(
      "div.numbers",
      { class: checks.mistakes > 0 && "outdated" },
      figures(design).map(([number, text]) =>
        h("p", h("strong", number), " ", h("span.hint", text)),
      ),
    ),
    checks.mistakes > 0 && h("p.hint", "As it was before the mistakes."),
    h("details", h("summary", "In words"), h("p.hint", design.method)),
    previewing(design),
  );
}

function verdict() {
  const queries = checks.problems.filter(({ kind }) => kind === "query").length;
  if (checks.revision == null) return h("span.badge", "Checking…");
  return [
    checks.mistakes
      ? h("span.badge.closed", count(checks.mistakes, "mistake"))
      : h("span.badge.open", "No mistakes"),
    queries > 0 && h("span.badge.flag", count(queries, "query", "queries")),
  ];
}

const problem = (each) =>
  h(
    "li",
    button(`finding.${each.kind}`, () => goTo(each.path), [
      h("strong", describe(each.path)),
      sentence(each),
    ]),
  );

export function summary() {
  return h(
    "aside.summary",
    { id: "summary", tabindex: -1, "aria-label": "Summary" },
    checks.design && designCard(checks.design),
    h(
      "section.card.stack.findings",
      { id: "checks", "data-current": checks.isCurrent },
      h("div.spread", h("h2", "Checks"), h("span.row", { role: "status" }, verdict())),
      checks.problems.length > 0 && h("ul", checks.problems.slice(0, PROBLEMS_SHOWN).map(problem)),
    ),
  );
}
