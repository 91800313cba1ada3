/** Every setting that no other section shows, so that a new one needs no work here. */

import { problemNotes, problemsAt } from "../checks.js";
import { draft } from "../draft.js";
import { card, iconAction } from "../fields.js";
import { fields, schemaOf } from "../forms.js";
import { objects } from "../objects.js";
import { remove } from "../overlays.js";
import {
  forEveryone,
  inScope,
  isForLevel,
  mayDiffer,
  scopeChooser,
  showScopeOf,
} from "../scope.js";
import { SETTINGS } from "../trees.js";
import { h } from "../view.js";
import { DESIGN_KEYS, tableCard } from "./design.js";

const EDITED_ELSEWHERE =
  /^((study|texts)\.toml|(objects|trials|items)\.\w+|(texts|recordings)\/.*)$/;

/** Such as a zip's notes, a condition's own files, or a picture that is no object's. */
function otherFiles() {
  const images = new Set(objects().map(({ image }) => image?.toLowerCase()));
  const paths = draft.files().filter((path) => !EDITED_ELSEWHERE.test(path) && !images.has(path));
  const file = (path) =>
    h(
      "li",
      { key: path },
      h(
        "div.spread",
        path,
        iconAction("×", `Remove ${path}`, () => remove([[path]], `Removed ${path}.`)),
      ),
      problemNotes(problemsAt([path])),
    );
  const about = "They go with the study's folder when you download it.";
  return paths.length > 0 && card("Other files", about, h("ul.files", paths.map(file)));
}

export const settings = {
  title: "Settings",
  owns: ([file]) => forEveryone(file) === SETTINGS || !EDITED_ELSEWHERE.test(file),
  reveal: showScopeOf,
  view() {
    const { schema } = draft.declared;
    const file = inScope(SETTINGS);
    const here = (key) =>
      key !== "questions" && (isForLevel() ? mayDiffer([file, key]) : !DESIGN_KEYS.includes(key));
    const isTable = (key) => Boolean(schemaOf(key).properties);
    return [
      scopeChooser(),
      card(
        "General",
        null,
        fields(schema, [file], (key) => here(key) && !isTable(key)),
      ),
      Object.keys(schema.properties)
        .filter((key) => here(key) && isTable(key))
        .map((key) => tableCard(key, file)),
      !isForLevel() && otherFiles(),
    ];
  },
};
