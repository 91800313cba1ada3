// The puppet, and pages of text with the puppet beside them.

import { button, el, icon } from "../dom.js";
import { source, withSources } from "../media.js";
import { screen } from "../scene.js";
import { study } from "../study.js";
import { text } from "../texts.js";

export function puppet() {
  if (!study.puppet) return null;
  const image = el("img", {
    src: source(study.puppet),
    alt: text("labels.puppet"),
    draggable: "false",
  });
  return el("div", { class: "puppet" }, image);
}

export const bubble = (...content) => el("div", { class: "bubble" }, content);

/** The puppet with its speech bubbles. */
export const speech = (...bubbles) =>
  el("div", { class: "speech" }, puppet(), el("div", { class: "bubbles" }, bubbles));

/** One of the study's Markdown pages. The server has rendered it, with raw HTML escaped. */
export function prose(html) {
  const node = el("div", { class: "prose" });
  node.innerHTML = withSources(html);
  // Following a link in this tab would take the participant out of the study.
  for (const link of node.querySelectorAll("a"))
    Object.assign(link, { target: "_blank", rel: "noreferrer" });
  // A table that is too wide even when squeezed scrolls by itself, by keyboard too.
  for (const table of node.querySelectorAll("table")) {
    const scroller = el("div", { class: "table", tabindex: 0 });
    table.replaceWith(scroller);
    scroller.append(table);
  }
  if (!node.querySelector("h1")) node.prepend(el("h1", {}, study.title));
  return node;
}

export function sheet(name, content, actions = []) {
  const footer = actions.length > 0 && el("div", { class: "actions" }, actions);
  const isLong = ["consent", "questionnaire", "finished"].includes(name);
  return screen(
    name,
    isLong ? "sheet long" : "sheet",
    puppet(),
    el("div", { class: "card" }, content, footer),
  );
}

/** The screen's main button, which Enter presses too. A child gets a large symbol for the words. */
export function onward(label, onclick, symbol = "arrow") {
  const node = study.for_children
    ? button(
        "continue",
        "big-button go",
        onclick,
        icon(symbol),
        el("span", { class: "visually-hidden" }, label),
      )
    : button("continue", "button primary", onclick, label, icon(symbol));
  node.dataset.default = "";
  return node;
}

export const counter = (step) => el("p", { class: "counter" }, text("general.position", step));
