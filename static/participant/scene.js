// A scene is one use of the screen: a step, the consent page, an ending. Starting one ends the
// last, whose promises then never settle, so an interrupted step simply stops where it was.

import { el } from "./dom.js";
import { closeInput, inputTime, openInput, pressDefault } from "./input.js";
import { hush } from "./voice.js";

const main = document.querySelector("main");
let current = null;
let hiddenSince = document.hidden ? performance.now() : null;
let hiddenBefore = 0;

document.addEventListener("visibilitychange", () => {
  if (hiddenSince !== null) hiddenBefore += performance.now() - hiddenSince;
  hiddenSince = document.hidden ? performance.now() : null;
});

const hiddenMs = () => hiddenBefore + (hiddenSince === null ? 0 : performance.now() - hiddenSince);

// A message posted in an animation frame arrives just after that frame is painted.
function nextPaint() {
  return new Promise((resolve) => {
    requestAnimationFrame(() => {
      const channel = new MessageChannel();
      channel.port1.onmessage = () => resolve(performance.now());
      channel.port2.postMessage(null);
    });
  });
}

export const screen = (name, classes, ...children) =>
  el("section", { class: `screen ${classes}`, "data-screen": name }, ...children);

export class Scene {
  /** Milliseconds from the paint of the last question to its answer. */
  responseTime = 0;
  firstPaintDate = null;
  #paintTime = 0;
  #hiddenAtStart = null;
  #ended = new AbortController();
  #showings = 0;

  constructor(step = null) {
    this.step = step;
    this.signal = this.#ended.signal;
    if (current) current.#ended.abort();
    current = this;
    closeInput();
    hush();
    delete main.dataset.painted;
  }

  get awayMs() {
    return hiddenMs() - (this.#hiddenAtStart ?? hiddenMs());
  }

  /** The promise's result, unless the scene has ended by then. */
  async until(promise) {
    const result = await promise;
    return current === this ? result : new Promise(() => {});
  }

  wait(ms) {
    return this.until(new Promise((resolve) => setTimeout(resolve, ms)));
  }

  /** Resolves once the screen is painted. Only from then on does it take input. */
  async show(node, onKey = pressDefault) {
    if (current !== this) return this.until();
    const showing = ++this.#showings;
    closeInput();
    delete main.dataset.painted;
    const late = [...node.querySelectorAll("img[data-object]")].filter((image) => !image.complete);
    if (late.length) await this.until(Promise.all(late.map((image) => image.decode())));
    if (this.step !== null) node.dataset.step = this.step;
    main.replaceChildren(node);
    scrollTo(0, 0);
    const heading = node.querySelector("h1");
    heading.tabIndex = -1;
    heading.focus({ preventScroll: true });
    this.#paintTime = await this.until(nextPaint());
    if (showing !== this.#showings) return;
    this.#hiddenAtStart ??= hiddenMs();
    this.firstPaintDate ??= Date.now();
    main.dataset.painted = "";
    openInput(this.#paintTime, onKey);
  }

  /**
   * Shows what `build(answer)` returns, and resolves to the value passed to `answer`.
   * `onKey` and `onPaint` are optional.
   */
  async ask(build, { onKey, onPaint } = {}) {
    let node;
    const answered = new Promise((answer) => (node = build(answer)));
    await this.show(node, onKey);
    onPaint?.();
    return this.answer(answered);
  }

  /** Waits for an answer to the screen now shown, and times it. */
  async answer(answered) {
    const value = await this.until(answered);
    this.responseTime = Math.max(0, inputTime() - this.#paintTime);
    return value;
  }
}
