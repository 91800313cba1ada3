// A participant's answers that the server has not yet confirmed. An answer is stored before the
// next step appears, and leaves storage only when the server lists it as saved.

import { showLife } from "./life.js";
import { Refusal, post, postOnce } from "./network.js";
import * as storage from "./storage.js";

// Small enough for the 64 kB that a closing page may still send.
const BATCH_SIZE = 200;

/** The tokens for which this browser has something left to send. */
export function tokensWithUnsent() {
  const keys = [...storage.keys("answer:"), ...storage.keys("withdrawn:")];
  return new Set(keys.map((key) => key.split(":")[1]));
}

/** The tokens that have begun at this shared device and not finished, the latest first. */
export function unfinishedTokens() {
  const keys = storage.keys("begun:").sort((a, b) => storage.read(b) - storage.read(a));
  return keys.map((key) => key.split(":")[1]);
}

addEventListener("beforeunload", (event) => {
  if (storage.fragileKeys().some((key) => /^(answer|withdrawn):/.test(key))) event.preventDefault();
});

export class Outbox {
  /** Any of: changed(), answered(response), rejected(step, reason), refused(refusal), withdrawing(). */
  on = {};
  completion = null;
  inTrouble = false;
  #sending = null;
  #flagged = new Set();
  #closed = new AbortController();

  constructor(token) {
    this.token = token;
    const { signal } = this.#closed;
    addEventListener("pagehide", () => this.#sendWhileClosing(), { signal });
    storage.watch((key, value) => {
      if (key.startsWith(this.#key("answer"))) this.on.answered?.(value);
      if (key === this.#key("withdrawn")) this.on.withdrawing?.();
    }, signal);
  }

  #key(kind, step = "") {
    return `${kind}:${this.token}:${step}`;
  }

  get unsent() {
    const responses = storage.keys(this.#key("answer")).map(storage.read);
    return responses.filter(Boolean).sort((a, b) => a.step - b.step);
  }

  get lastAnswerTime() {
    return storage.read(this.#key("last"));
  }

  get isWithdrawing() {
    return storage.read(this.#key("withdrawn")) !== null;
  }

  /** Whether it was in this browser that the participant withdrew. */
  get hasWithdrawn() {
    return storage.read(this.#key("left")) !== null;
  }

  /** A shared device notes who is under way, to tell the server later that they have left. */
  set isUnderWay(isUnderWay) {
    if (isUnderWay) storage.write(this.#key("begun"), Date.now());
    else storage.remove(this.#key("begun"));
  }

  showLife(signal) {
    showLife(this.token, signal);
  }

  flag(flag) {
    if (this.#flagged.has(flag)) return;
    this.#flagged.add(flag);
    post("flags", this.token, { flag }, { signal: this.#closed.signal }).catch(() => {});
  }

  dropDrafts() {
    storage.keys(this.#key("draft")).forEach(storage.remove);
  }

  /** A half-given answer, which outlasts a reload. */
  draft(step) {
    const key = this.#key("draft", step);
    return { read: () => storage.read(key), write: (value) => storage.write(key, value) };
  }

  add(response) {
    const key = this.#key("answer", response.step);
    // The first answer stands, here as on the server.
    if (!storage.read(key)) storage.write(key, response);
    storage.write(this.#key("last"), Date.now());
    storage.remove(this.#key("rejected", response.step));
    storage.remove(this.#key("draft", response.step));
    this.send();
    this.on.changed?.();
  }

  /** Resolves to true when nothing is left to send, or to false if the server refuses the token. */
  send() {
    this.#sending ??= this.#sendAll();
    return this.#sending;
  }

  async #sendAll() {
    await null; // Lets `send` note this promise before it can end.
    try {
      let size = BATCH_SIZE;
      for (let batch; (batch = this.unsent.slice(0, size)).length;) {
        if (!(await this.#sendBatch(batch))) size = Math.ceil(batch.length / 2);
      }
      return true;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (error.code === "gone") this.erase();
      this.on.refused?.(error);
      return false;
    } finally {
      this.#sending = null;
      this.#setTrouble(false);
    }
  }

  /** Returns false if the batch must be split to find an answer that spoils it. */
  async #sendBatch(responses) {
    let reply;
    try {
      const options = { signal: this.#closed.signal, onTrouble: () => this.#setTrouble(true) };
      reply = await post("responses", this.token, { responses }, options);
    } catch (error) {
      if (error.code !== "bad_request" && error.code !== "too_large") throw error;
      if (responses.length > 1) return false;
      reply = { saved: [], rejected: [{ step: responses[0].step, error: error.message }] };
    }
    this.completion = reply.completion ?? this.completion;
    for (const response of responses) {
      if (!reply.saved.includes(response.step)) {
        const reason = reply.rejected.find(({ step }) => step === response.step)?.error;
        storage.write(this.#key("rejected", response.step), { ...response, reason });
        this.on.rejected?.(response.step, reason);
      }
      storage.remove(this.#key("answer", response.step));
    }
    this.#setTrouble(false);
    return true;
  }

  // Nobody reads the reply, so the answers also stay in storage until the next visit.
  #sendWhileClosing() {
    const responses = this.unsent.slice(0, BATCH_SIZE);
    if (!responses.length) return;
    postOnce("responses", this.token, { responses }, { keepalive: true }).catch(() => {});
  }

  #setTrouble(inTrouble) {
    this.inTrouble = inTrouble;
    this.on.changed?.();
  }

  /** Stops sending and drops all that this browser holds of the participant's answers. */
  erase() {
    this.#closed.abort();
    for (const kind of ["answer", "rejected", "draft", "last", "begun"]) {
      storage.keys(this.#key(kind)).forEach(storage.remove);
    }
  }

  /** The wish is stored first, so that a later visit carries it out if this one cannot. */
  async withdraw(onTrouble) {
    storage.write(this.#key("left"), true);
    storage.write(this.#key("withdrawn"), true);
    this.erase();
    try {
      await post("withdraw", this.token, {}, { onTrouble });
    } catch (error) {
      if (error.code !== "gone" && error.code !== "unknown_token") throw error;
    }
    storage.remove(this.#key("withdrawn"));
  }
}
