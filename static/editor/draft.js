/** The study that is being edited: what the server holds, with this page's changes on top. */

import { Outbox } from "./outbox.js";
import { get, pause, post } from "./server.js";
import { ROWS, isWithin, put, rowOf, same, valueAt } from "./trees.js";
import { redraw } from "./view.js";

const TYPING_MS = 300;
const LOOK_MS = 3000;

export const page = document.getElementById("editor").dataset;
export const readOnly = Boolean(page.version);
/** Names what is shown, in a call to the server. */
export const source = { version: page.version || null, key: page.key || null };

const outbox = new Outbox(page.key || "none");
let [saved, shown] = [{}, {}];

export const draft = {
  revision: -1,
  /** The settings' schema, the trials' columns and the English texts. */
  declared: null,
  /** The real path of each file. */
  paths: [],
  /** Each page's HTML. */
  pages: {},
  originals: {},
  /** Who else changed the draft while this page was open. */
  colleague: null,
  /** Why the server cannot be reached, while it cannot. */
  failure: null,

  get held() {
    return outbox.held;
  },
  get unsaved() {
    return outbox.pending.length;
  },
  get: (...path) => valueAt(shown, path),
  getSaved: (...path) => valueAt(saved, path),
  /** Each `[id, cells]` of a table. */
  rows: (...path) => Object.entries(valueAt(shown, [...path, ROWS]) ?? {}),
  files: () => Object.keys(shown).filter((path) => shown[path] != null),
  /** The files in a folder, each in the letter case that the server has it in. */
  realFilesIn(folder) {
    const real = new Map(draft.paths.map((path) => [path.toLowerCase(), path]));
    const within = draft.files().filter((path) => path.startsWith(folder.toLowerCase()));
    return within.sort().map((path) => real.get(path) ?? path);
  },
};

/** `placing` is `{before: id}` for a new row, with `moves: true` for one that is there. */
export function set(path, now, placing = {}) {
  const was = structuredClone(valueAt(shown, path));
  if (readOnly || (same(was, now) && !placing.moves)) return;
  const change = { path, was, now: structuredClone(now ?? null), ...placing };
  put(shown, change);
  const held = outbox.held.find((each) => isWithin(path, each.path));
  if (held) held.now = structuredClone(valueAt(shown, held.path));
  else outbox.add(change);
  changed();
}

/** Ends a conflict, with this page's value or with the server's. */
export function settle(held, keepMine) {
  outbox.held = outbox.held.filter((each) => each !== held);
  if (keepMine) outbox.add({ path: held.path, was: valueAt(saved, held.path), now: held.now });
  overlay();
  changed();
}

let [typing, keeping] = [null, null];

function changed() {
  keeping ??= Promise.resolve().then(() => {
    keeping = null;
    outbox.keep();
  });
  typing ??= setTimeout(() => {
    typing = null;
    save();
  }, TYPING_MS);
  redraw();
}

function overlay() {
  shown = structuredClone(saved);
  for (const change of [...outbox.held, ...outbox.pending]) put(shown, change);
}

function take(state) {
  const files = Object.entries(state.files).map(([path, content]) => [path.toLowerCase(), content]);
  const documents = state.names.map((name) => [name, state.documents[name] ?? saved[name]]);
  saved = Object.fromEntries([...files, ...documents]);
  if (draft.revision >= 0 && state.editor !== page.account) draft.colleague = state.editor;
  Object.assign(draft.pages, state.pages);
  draft.originals = state.originals ?? draft.originals;
  draft.paths = Object.keys(state.files);
  draft.revision = state.revision;
}

/** Keeps a change back, with all that was typed in its field since. */
function hold(change, refusal = null) {
  const row = rowOf(change.path);
  const path = row && !refusal && !valueAt(saved, row) ? row : change.path;
  const outside = (each) => !isWithin(each.path, path);
  outbox.pending = outbox.pending.filter(outside);
  outbox.held = [...outbox.held.filter(outside), { path, now: valueAt(shown, path), refusal }];
}

async function exchange() {
  const query = () => ({ ...source, since: draft.revision });
  if (!outbox.pending.length) {
    const state = await get("state", query());
    if (state) {
      take(state);
      overlay();
    }
  }
  // What is typed from now on waits for its own turn, and is not sent letter by letter.
  const due = new Set(outbox.pending);
  let most = Infinity;
  while (due.has(outbox.pending[0])) {
    const batch = outbox.batch(most);
    outbox.keep();
    try {
      const state = await post("changes", query(), JSON.stringify(batch, wellFormed));
      outbox.pending.splice(0, batch.length);
      take(state);
      state.conflicts.forEach((place) => hold(batch[place]));
    } catch (failure) {
      if (![413, 422].includes(failure.status)) throw failure;
      // Only the change at fault is kept back.
      most = Math.ceil(batch.length / 2);
      if (batch.length === 1) hold(batch[0], failure.message);
    }
    outbox.keep();
    overlay();
    redraw();
  }
}

const wellFormed = (_, value) =>
  typeof value === "string" ? value.replace(/\p{Surrogate}/gu, "\ufffd") : value;

let exchanges = Promise.resolve();
const listeners = [];

export const whenSaved = (listener) => listeners.push(listener);

/** Sends what is waiting, or else fetches others' changes. Resolves to whether that worked. */
export function save() {
  exchanges = exchanges.then(async () => {
    const before = [draft.revision, draft.failure, draft.unsaved];
    draft.failure = await exchange().then(
      () => null,
      (failure) => failure,
    );
    if (!draft.failure) listeners.forEach((listener) => listener());
    if (!same(before, [draft.revision, draft.failure, draft.unsaved])) redraw();
    return !draft.failure;
  });
  return exchanges;
}

export async function open() {
  const [declared, state] = await Promise.all([
    get(`${page.root}declarations`),
    get("state", source),
  ]);
  draft.declared = declared;
  take(state);
  overlay();
  addEventListener("beforeunload", (event) => outbox.isEmpty || event.preventDefault());
  addEventListener("online", save);
  keepInStep();
}

async function keepInStep() {
  do {
    if (!document.hidden || draft.unsaved) await save();
    await pause(LOOK_MS);
  } while (!readOnly);
}

/** Where a picture or recording of the study can be fetched, if it is there. */
export function fileAddress(path) {
  const content = path && draft.get(path.replaceAll("\\", "/").replace(/^\.\//, ""));
  if (typeof content !== "string") return null;
  const ending = /\.(svg|mp3|m4a|wav)$/i.exec(path)?.[1].toLowerCase() ?? "webp";
  return `${page.root}files/${content}.${ending}`;
}
