/** The editor's frame. */

import { check, checks } from "./checks.js";
import { conflicts } from "./conflicts.js";
import { draft, open, readOnly } from "./draft.js";
import { overlays } from "./overlays.js";
import { currentSection, describe, ownerOf, sections } from "./places.js";
import { brief, summary } from "./summary.js";
import { dropping, isUploading, uploadProgress } from "./uploads.js";
import { count, h, mount, redraw } from "./view.js";

function saving() {
  if (readOnly) return null;
  if (draft.held.length)
    return h(
      "a.unsaved",
      { href: location.hash, onclick: () => scrollTo(0, 0) },
      count(draft.held.length, "conflict"),
    );
  if (isUploading()) return uploadProgress();
  if (draft.unsaved) return draft.failure ? h("span.unsaved", "Not saved yet") : "Saving…";
  return h(
    "span.saved",
    { title: draft.colleague && `${draft.colleague} is editing too` },
    "Saved",
    draft.colleague && ` · with ${draft.colleague}`,
  );
}

function trouble({ message, status }) {
  const kept = draft.unsaved ? " Your changes are kept in this browser." : "";
  const onward = [401, 410].includes(status) ? "" : " You can carry on: the editor keeps trying.";
  return h("p.notice.problem", { key: "trouble", role: "alert" }, message + kept + onward);
}

function toolbar(current) {
  const owners = checks.problems
    .filter(({ kind }) => kind === "mistake")
    .map(({ path }) => ownerOf(path)?.[0]);
  const link = ([name, { title }]) => {
    const mistakes = owners.filter((owner) => owner === name).length;
    return h(
      "a",
      {
        key: name,
        href: `#${name}`,
        class: name,
        "aria-current": (name === current && "true") || null,
      },
      title,
      mistakes > 0 && h("span.badge.closed", mistakes, h("span.visually-hidden", " to mend")),
    );
  };
  return h(
    "div.toolbar",
    h("nav", { "aria-label": "Parts of the study" }, sections().map(link)),
    brief(),
    h("span.saving", { id: "saving" }, saving()),
  );
}

function frame() {
  const [name, section] = currentSection();
  return [
    toolbar(name),
    draft.failure && trouble(draft.failure),
    h(
      "div.workspace",
      section.takeFiles ? dropping(section.takeFiles) : {},
      h(
        "div.stack",
        { id: "section", tabindex: -1 },
        conflicts(),
        h("div.stack", { key: name }, section.view(describe)),
      ),
      summary(),
    ),
    ...overlays(),
  ];
}

const root = document.getElementById("editor");
try {
  await open();
  mount(root, frame);
  check();
  addEventListener("hashchange", () => {
    currentSection()[1].enter?.();
    redraw();
    scrollTo(0, Math.min(scrollY, root.offsetTop));
  });
} catch (failure) {
  root.firstElementChild.textContent = `The study could not be opened. ${failure.message}`;
}
