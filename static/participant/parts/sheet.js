// The puppet, and pages of text with the puppet beside them.

import { button, el, icon } from "../dom.js";
import { source } from "../media.js";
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

/** The puppet with a speech bubble. */
export const speech = (...bubble) =>
  el("div", { class: "speech" }, puppet(), el("div", { class: "bubble" }, ...bubble));

/** One of the study's Markdown pages. The server has rendered it, with raw HTML escaped. */
export function prose(html) {
  const node = el("div", { class: "prose" });
  node.innerHTML = html;
  // Following a link in this tab would take the participant out of the study.
  for (const link of node.querySelectorAll("a"))
    Object.assign(link, { target: "_blank", rel: "noreferrer" });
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
