// The bar above every screen: notices, progress, and the ways out.

import { button } from "./dom.js";
import { confirmed } from "./parts/dialog.js";
import { study } from "./study.js";
import { text } from "./texts.js";

const byId = (id) => document.getElementById(id);

// Only one notice fits, so the most pressing comes first.
const notices = { again: null, unsent: null, refused: null, earlier: null, storage: null };

export function setNotice(name, words) {
  notices[name] = words;
  const shown = Object.values(notices).find(Boolean) ?? "";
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

/** Offers the actions, each named after its section of texts.toml, and asks before taking one. */
export function setTools(actions) {
  const tools = Object.entries(actions).filter(([, act]) => act);
  byId("tools").replaceChildren(
    ...tools.map(([name, act]) => {
      const question = {
        title: text(`${name}.title`),
        body: text(`${name}.text`),
        confirm: text(`${name}.confirm`),
        grave: name === "withdraw",
        adultsOnly: study.for_children,
      };
      const press = async () => (await confirmed(document.body, question)) && act();
      return button(name, "button quiet small", press, text(`${name}.button`));
    }),
  );
}
