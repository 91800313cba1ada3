import { button, el } from "../dom.js";
import { numeral, text } from "../texts.js";

/** The names of a scale's ends, with the ids ID-low and ID-high. */
export const ends = (id, low, high) =>
  el(
    "div",
    { class: "ends" },
    el("span", { id: `${id}-low` }, low),
    el("span", { id: `${id}-high` }, high),
  );

/** Buttons from 1 to `top`. The ends are named by `own`, or else by a section of texts.toml. */
export function scale(top, section, answer, own = {}) {
  const points = Array.from({ length: top }, (_, index) => {
    const value = index + 1;
    const point = button("rate", "point", () => answer(value), numeral(value));
    point.value = value;
    if (value === 1 || value === top)
      point.setAttribute("aria-describedby", value === 1 ? "point-low" : "point-high");
    return point;
  });
  return el(
    "div",
    { class: "scale" },
    el("div", { class: "points", role: "group", "aria-label": text("labels.scale") }, points),
    ends("point", own.low ?? text(`${section}.low`), own.high ?? text(`${section}.high`)),
    el("p", { class: "hint keys" }, text("rate.keys", { scale: top })),
  );
}

export function pressDigit(event) {
  // On French or Arabic keyboards, the keys of the top row type something other than 1 to 9.
  const digit = /^\d$/.test(event.key) ? event.key : event.code.match(/^Digit(\d)$/)?.[1];
  document.querySelector(`.point[value="${digit}"]`)?.click();
}
