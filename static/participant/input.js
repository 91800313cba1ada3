// Keeps input that was meant for one screen from answering the next.

const DOUBLE_CLICK_MS = 500;
const DOUBLE_CLICK_PX = 32;

let screen = 0;
let openSince = Infinity;
let lastClick = null;
let lastInputTime = 0;
let onKey = null;

/** When the participant last clicked or pressed a key, by the event's own clock. */
export const inputTime = () => lastInputTime;

/** Something else is now under the pointer, such as a dialog. */
export function viewChanged() {
  screen++;
}

export function closeInput() {
  viewChanged();
  openSince = Infinity;
  onKey = null;
}

export function openInput(paintTime, keyHandler) {
  openSince = paintTime;
  onKey = keyHandler;
}

function isSecondClick(event) {
  if (!lastClick || lastClick.screen === screen || event.detail === 0) return false;
  const distance = Math.hypot(event.clientX - lastClick.x, event.clientY - lastClick.y);
  // Touch screens do not all count clicks, and people can set a slower double click than ours.
  const soon = event.timeStamp - lastClick.time < DOUBLE_CLICK_MS || event.detail === 2;
  return soon && distance < DOUBLE_CLICK_PX;
}

function filterClick(event) {
  const early = event.timeStamp < openSince && event.target.closest("main");
  if (early || isSecondClick(event)) {
    event.preventDefault();
    event.stopImmediatePropagation();
    return;
  }
  lastInputTime = event.timeStamp;
  // A click made with the keyboard has no place.
  if (event.detail)
    lastClick = { screen, time: event.timeStamp, x: event.clientX, y: event.clientY };
}

function filterKey(event) {
  if (event.repeat) {
    if (event.key === "Enter") event.preventDefault();
    return;
  }
  if (event.ctrlKey || event.metaKey || event.altKey || event.timeStamp < openSince) return;
  if (document.querySelector("dialog[open]")) return;
  lastInputTime = event.timeStamp;
  onKey?.(event);
}

export function guardInput() {
  addEventListener("click", filterClick, { capture: true });
  addEventListener("keydown", filterKey, { capture: true });
}

/** Enter and the space bar press the screen's main button, unless a control has the focus. */
export function pressDefault(event) {
  if (event.key !== "Enter" && event.key !== " ") return;
  const main = document.querySelector("main [data-default]");
  if (!main || event.target.closest("button, a, input, textarea, summary")) return;
  event.preventDefault();
  main.click();
}
