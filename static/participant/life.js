// Tells the server that someone who is slow over a step has not left, so that they keep their slot.

import { postOnce } from "./network.js";

const SIGN_EVERY_MS = 60_000;
// Someone who has walked away from an open page must not hold a slot for ever.
const SIGNS_UNATTENDED = 5;
const ACTIVITY = ["pointerdown", "pointermove", "keydown", "input", "scroll"];

/** Shows a sign of life now, as after a reload or on coming back to the tab. */
export function signOfLife(token) {
  postOnce("responses", token, { responses: [] }).catch(() => {});
}

/** Shows one every minute until `signal`, while the page is in view and not long unattended. */
export function showLife(token, signal) {
  let signs = 0;
  const stir = () => {
    if (signs > SIGNS_UNATTENDED) signOfLife(token);
    signs = 0;
  };
  const timer = setInterval(() => {
    if (document.hidden) signs = Infinity;
    else if (++signs <= SIGNS_UNATTENDED) signOfLife(token);
  }, SIGN_EVERY_MS);
  const options = { signal, capture: true, passive: true };
  for (const name of ACTIVITY) addEventListener(name, stir, options);
  addEventListener("visibilitychange", () => document.hidden || stir(), options);
  signal.addEventListener("abort", () => clearInterval(timer));
}
