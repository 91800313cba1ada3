// The bar above every screen: notices, progress, and the ways out.

import { button } from "./dom.js";
import { confirmed } from "./parts/dialog.js";
import { study } from "./study.js";
import { text } from "./texts.js";

const byId = (id) => document.getElementById(id);

// Only one notice fits, so the most pressing comes first.
const NOTICES = ["changed", "again", "unsent", "refused", "earlier", "recording", "storage"];
const OF_EARLIER_RUNS = ["refused", "earlier"];
const notices = {};

export function setNotice(name, words) {
  notices[name] = words;
  const shown = NOTICES.map((each) => notices[each]).find(Boolean) ?? "";
  if (byId("notice").textContent !== shown) byId("notice").textContent = shown;
}

export function setPreview(isPreview) {
  byId("preview").hidden = !isPreview;
  byId("preview").textContent = isPreview ? text("general.preview") : "";
}

/** A fraction, or null for no progress bar. */
export function setProgress(fraction) {
  byId("progress").hidden = fraction === null;
  byId("progress").value = fraction ?? 0;
  byId("progress").setAttribute("aria-label", text("labels.progress"));
}

/** Asks whether to take an action, which is named after its section of texts.toml. */
export const confirmAction = (name) =>
  confirmed(document.body, {
    title: text(`${name}.title`),
    body: text(`${name}.text`),
    confirm: text(`${name}.confirm`),
    grave: name === "withdraw",
    adultsOnly: study.for_children,
  });

/** Offers the actions, and asks before taking one. */
export function setTools(actions) {
  const tools = Object.entries(actions).filter(([, act]) => act);
  byId("tools").replaceChildren(
    ...tools.map(([name, act]) => {
      const press = async () => (await confirmAction(name)) && act();
      return button(name, "button quiet small", press, text(`${name}.button`));
    }),
  );
}

/** Takes away all that belongs to one person's run. */
export function clearFrame() {
  setTools({});
  setProgress(null);
  for (const name of NOTICES) if (!OF_EARLIER_RUNS.includes(name)) setNotice(name, null);
}
