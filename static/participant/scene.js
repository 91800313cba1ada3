// A scene is one use of the screen: a step, the consent page, an ending. Starting one ends the
// last, whose promises then never settle, so an interrupted step simply stops where it was.

import { el } from "./dom.js";
import { refit } from "./fitting.js";
import { closeInput, inputTime, openInput, pressDefault } from "./input.js";
import { awayMs, whenAway, whenInSight } from "./sight.js";
import { hush } from "./voice.js";

const main = document.querySelector("main");
let current = null;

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
  #awayAtStart = null;
  #ended = new AbortController();
  #showings = 0;

  /**
   * `draft` keeps a half-given answer across a reload, with `read()` and `write(value)`.
   * `valueOf(step)` is the answer that this run gave to an earlier step.
   */
  constructor(step = null, { draft, valueOf } = {}) {
    this.step = step;
    this.draft = draft;
    this.answerTo = valueOf;
    this.signal = this.#ended.signal;
    if (current) current.#ended.abort();
    current = this;
    closeInput();
    hush();
    delete main.dataset.painted;
  }

  get awayMs() {
    return this.#awayAtStart === null ? 0 : awayMs() - this.#awayAtStart;
  }

  /** The promise's result, unless the scene has ended by then. */
  async until(promise) {
    const result = await promise;
    return current === this ? result : new Promise(() => {});
  }

  wait(ms) {
    return this.until(new Promise((resolve) => setTimeout(resolve, ms)));
  }

  /**
   * Plays a timed display: a generator that yields what it waits for. If the participant loses
   * sight of it, it stops there and then, and the result is false.
   */
  async play(display) {
    const lost = whenAway().then(() => false);
    for (const beat of display) {
      if (!(await this.until(Promise.race([lost, beat.then(() => true)])))) return false;
    }
    return true;
  }

  /** Resolves once the screen is painted. Only after that does it take input. */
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
    refit();
    const heading = node.querySelector("h1");
    heading.tabIndex = -1;
    (node.querySelector("[data-focus]") ?? heading).focus({ preventScroll: true });
    this.#paintTime = await this.until(nextPaint());
    if (showing !== this.#showings) return;
    this.#awayAtStart ??= awayMs();
    this.firstPaintDate ??= Date.now();
    main.dataset.painted = "";
    openInput(onKey);
  }

  /**
   * Shows what `build(answer)` returns, and resolves to the value passed to `answer`.
   * `onKey` and `onPaint` are optional. `onPaint` waits while a dialog covers the screen.
   */
  async ask(build, { onKey, onPaint } = {}) {
    let node;
    const answered = new Promise((answer) => (node = build(answer)));
    await this.show(node, onKey);
    this.until(whenInSight()).then(onPaint);
    return this.answer(answered);
  }

  /** Waits for an answer to the screen now shown, and times it. */
  async answer(answered) {
    const value = await this.until(answered);
    this.responseTime = Math.max(0, inputTime() - this.#paintTime);
    return value;
  }
}
