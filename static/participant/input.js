// Keeps input that was meant for one screen from answering the next.

// Nobody sees a screen and answers it in less: a press that comes sooner began before it.
const LOOK_MS = 200;
const DOUBLE_CLICK_MS = 500;
const DOUBLE_CLICK_PX = 32;

const main = document.querySelector("main");
let screen = 0;
let opening = null;
let openSince = Infinity;
let lastClick = null;
let lastKeyScreen = null;
let lastInputTime = 0;
let onKey = null;

/** When the participant last clicked or pressed a key. */
export const inputTime = () => lastInputTime;

/** Something else is now under the pointer, such as a dialog. */
export function viewChanged() {
  screen++;
}

export function closeInput() {
  viewChanged();
  clearTimeout(opening);
  delete main.dataset.ready;
  openSince = Infinity;
  onKey = null;
}

/** Call when the screen has just been painted. */
export function openInput(keyHandler) {
  const open = () => {
    main.dataset.ready = "";
    openSince = performance.now();
    onKey = keyHandler;
  };
  // Before the page's first press there is no second one to guard against.
  if (lastInputTime) opening = setTimeout(open, LOOK_MS);
  else open();
}

// Safari can stamp a key, and so the click that it makes, with 0. Only a pointer's stamp is used.
const timeOf = (event) => (event.detail ? event.timeStamp : performance.now());

function isSecondClick(event) {
  if (!lastClick || lastClick.screen === screen || event.detail === 0) return false;
  const distance = Math.hypot(event.clientX - lastClick.x, event.clientY - lastClick.y);
  // Touch screens do not all count clicks, and people can set a slower double click than ours.
  const soon = event.timeStamp - lastClick.time < DOUBLE_CLICK_MS || event.detail === 2;
  return soon && distance < DOUBLE_CLICK_PX;
}

function filterClick(event) {
  const early = timeOf(event) < openSince && event.target.closest("main");
  if (early || isSecondClick(event)) {
    event.preventDefault();
    event.stopImmediatePropagation();
    return;
  }
  lastInputTime = timeOf(event);
  // A click made with the keyboard has no place.
  if (event.detail)
    lastClick = { screen, time: event.timeStamp, x: event.clientX, y: event.clientY };
}

function filterKey(event) {
  if (event.repeat) {
    if (event.key === "Enter" || lastKeyScreen !== screen) event.preventDefault();
    return;
  }
  lastKeyScreen = screen;
  if (event.ctrlKey || event.metaKey || event.altKey || !onKey) return;
  if (document.querySelector("dialog[open]")) return;
  lastInputTime = performance.now();
  onKey(event);
}

// The next screen can have focused its text box before the key that answered the last has typed.
function filterTyping(event) {
  if (openSince === Infinity && event.target.closest("main")) event.preventDefault();
}

export function guardInput() {
  addEventListener("beforeinput", filterTyping, { capture: true });
  addEventListener("click", filterClick, { capture: true });
  addEventListener("keydown", filterKey, { capture: true });
}

/** Enter and the space bar press the screen's main button, unless a control has the focus. */
export function pressDefault(event) {
  if (event.key !== "Enter" && event.key !== " ") return;
  const button = main.querySelector("[data-default]");
  if (!button || event.target.closest("button, a, input, textarea, summary")) return;
  event.preventDefault();
  button.click();
}
