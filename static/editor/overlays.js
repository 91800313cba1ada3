/** What appears above the page: one dialog, and one passing message. */

import { draft, set } from "./draft.js";
import { ROWS } from "./trees.js";
import { button, h, redraw, update } from "./view.js";

const MESSAGE_MS = 15_000;
const shown = { dialog: null, message: null };

const element = () => document.getElementById("dialog");

/** `content` is called at every redraw. */
export async function openDialog(title, content, kind = "") {
  await update(shown, { dialog: { title, content, kind } });
  element().showModal();
}

export const closeDialog = () => element().close();

export function confirm(title, text, verb, action) {
  const go = () => {
    closeDialog();
    action();
  };
  openDialog(title, () => [
    h("p", text),
    h(
      "div.row.end",
      button("button.small", closeDialog, "Cancel"),
      button("button.small.primary", go, verb),
    ),
  ]);
}

export function tell(text, { isProblem = false, undo = null } = {}) {
  const message = { text, isProblem, undo };
  update(shown, { message });
  if (isProblem) return;
  setTimeout(() => shown.message === message && update(shown, { message: null }), MESSAGE_MS);
}

export const tellFailure = (failure) => tell(failure.message, { isProblem: true });

/** Makes each change, given as the arguments of `set`, and offers to undo them all. */
export function undoably(text, changes) {
  const restorations = changes.map(([path, now, placing]) => {
    const isOrdered = [ROWS, "columns"].includes(path.at(-2));
    const keys = isOrdered && !now ? Object.keys(draft.get(...path.slice(0, -1)) ?? {}) : null;
    const back = keys ? { before: keys[keys.indexOf(path.at(-1)) + 1] ?? "" } : {};
    const restoration = [path, draft.get(...path), back];
    set(path, now, placing);
    return restoration;
  });
  tell(text, { undo: () => restorations.reverse().forEach((each) => set(...each)) });
}

/** Removes fields, rows or files, and makes the changes of `also` with that. */
export const remove = (paths, text, also = []) =>
  undoably(text, [...paths.map((path) => [path, null]), ...also]);

function message({ text, isProblem, undo }) {
  const dismiss = (action) => () => {
    action?.();
    shown.message = null;
    redraw();
  };
  return h(
    "div.toast",
    { class: isProblem && "problem" },
    h("span.lines", text),
    undo && button("button.small", dismiss(undo), "Undo"),
    button("icon", dismiss(null), "×", { "aria-label": "Dismiss" }),
  );
}

export function overlays() {
  const { dialog } = shown;
  const onclose = () => element().open || update(shown, { dialog: null });
  return [
    h("div.toasts", { key: "toasts", role: "status" }, shown.message && message(shown.message)),
    h(
      "dialog.card",
      { id: "dialog", class: dialog?.kind, "aria-labelledby": "dialog-title", onclose },
      h("h2", { id: "dialog-title" }, dialog?.title ?? "Dialog"),
      dialog?.content(),
    ),
  ];
}
