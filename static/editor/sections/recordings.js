/** The lab's own spoken prompts. */

import { checks, problemNotes } from "../checks.js";
import { draft, fileAddress, readOnly, set } from "../draft.js";
import { card, iconAction, idOf, select } from "../fields.js";
import { setting } from "../forms.js";
import { remove } from "../overlays.js";
import { forEveryone, inScope, scopeChooser, showScopeOf } from "../scope.js";
import { fileButton, stemOf, upload } from "../uploads.js";
import { h } from "../view.js";

const ENDINGS = ".mp3,.m4a,.wav";

const nameOf = (path) =>
  path
    .split("/")
    .pop()
    .replace(/\.\w+$/, "");

/** A prompt has one recording, so this one replaces any other. */
function keep(folder, name, like, content) {
  const path = folder + name + (/\.(mp3|m4a|wav)$/i.exec(like)?.[0] ?? ".mp3").toLowerCase();
  for (const other of draft.realFilesIn(folder))
    if (nameOf(other) === name && other !== path) set([other], null);
  set([path], content);
}

function add(files) {
  const folder = inScope("recordings/");
  upload(files, (file, content) => keep(folder, stemOf(file), file.name, content), {
    recording: "",
  });
}

function recording(folder, path, missing) {
  const name = nameOf(path);
  const rename = (now) => {
    keep(folder, now, path, draft.get(path));
    set([path], null);
  };
  const isOwn = ({ path: [file] }) =>
    [path, folder + name].some((each) => each.toLowerCase() === file);
  return h(
    "div.recording",
    { id: idOf([path]), tabindex: -1 },
    select(
      name,
      missing.map((each) => [each, each]),
      rename,
      { "aria-label": `The prompt of ${name}` },
    ),
    h("audio", { controls: true, preload: "none", src: fileAddress(path), "aria-label": name }),
    iconAction("×", `Remove ${name}`, () => remove([[path]], `Removed ${name}.`)),
    problemNotes(checks.problems.filter(isOwn)),
  );
}

export const recordings = {
  title: "Recordings",
  owns: ([file]) => forEveryone(file).startsWith("recordings/"),
  takeFiles: add,
  reveal: showScopeOf,
  view() {
    const folder = inScope("recordings/");
    const present = draft.realFilesIn(folder);
    const missing = (checks.design?.recordings ?? []).filter(
      (name) => !present.some((path) => nameOf(path) === name),
    );
    return [
      scopeChooser(),
      card(
        "Recordings",
        "A recording is played for the prompt that it is named after, and the browser's voice speaks " +
          "the others. Save them as MP3, M4A or WAV, of at most 2 MB each.",
        !setting("presentation", "speech") &&
          h(
            "p.notice.warning",
            "Nothing is spoken until Speech is turned on under ",
            h("a", { href: "#settings" }, "Settings"),
            ".",
          ),
        !readOnly &&
          h(
            "div.tray",
            h(
              "div.row",
              fileButton("Add recordings", ENDINGS, add, { multiple: true, id: "add-recordings" }),
              h("span.hint", "or drop them here"),
            ),
          ),
        present.map((path) => recording(folder, path, missing)),
        missing.length > 0 &&
          h(
            "details",
            h("summary", `Prompts without a recording (${missing.length})`),
            h("p.hint", missing.join(", ")),
          ),
      ),
    ];
  },
};
