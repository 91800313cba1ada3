// Reading what a participant types.

import { el } from "../dom.js";
import { decimalMark, text } from "../texts.js";

// On a shared device, the browser must not offer the last participant's answers.
export const PLAIN_FORM = { novalidate: true, autocomplete: "off" };

export const submitButton = () =>
  el("button", { class: "button primary", "data-action": "submit" }, text("general.continue"));

/** Without null characters and halves of surrogate pairs, which no database stores. */
export const typedIn = (box) => box.value.replace(/[\0\p{Surrogate}]/gu, "").trim();

export function lengthProblem(typed, limit) {
  const count = [...typed].length - limit;
  return count > 0 ? text("questionnaire.too_long", { count, max: limit }) : "";
}

/** Unicode lists each script's digits together, from 0 to 9. */
function latinDigit(digit) {
  let below = 0;
  while (/\p{Nd}/u.test(String.fromCodePoint(digit.codePointAt(0) - below - 1))) below++;
  return below % 10;
}

/** Takes "3.5", "3,5", ".5", "+20", "−3" and any script's digits. Anything else is NaN. */
export function parseNumber(typed) {
  const plain = typed
    .replace(/\p{Nd}/gu, latinDigit)
    .replace(/\p{No}/gu, "?") // Normalising would turn 2² into 22.
    .normalize("NFKC")
    .replace(/\p{Cf}/gu, "")
    .replace(/^[−\p{Pd}]/u, "-");
  const [, sign, whole, mark, part] = plain.match(/^([+-]?) *(\d{0,14})(?:([.,٫])(\d*))?$/) ?? [];
  // In English, "1,000" could be one or a thousand, and so could "1.000" in German.
  const couldGroup = mark === (decimalMark() === "," ? "." : ",");
  const isAmbiguous = couldGroup && /^[1-9]\d{0,2}$/.test(whole) && part.length === 3;
  return (whole || part) && !isAmbiguous ? Number(`${sign}0${whole}.${part ?? ""}`) : NaN;
}
