/** Whose texts and settings are being edited: everyone's, or those of one level of a factor. */

import { draft, set } from "./draft.js";
import { action, select } from "./fields.js";
import { SETTINGS, asList, isTable } from "./trees.js";
import { h, update } from "./view.js";

const LEVEL_FOLDER = /^conditions\/[^/]+\/[^/]+\//i;
const scope = { folder: "" };

export const levelFolder = (factor, level) => `conditions/${factor}/${level}/`;

export const forEveryone = (file) => file.replace(LEVEL_FOLDER, "");

/** The levels of each factor that the settings name. */
export function factors() {
  const given = draft.get(SETTINGS, "factors");
  const entries = Object.entries(isTable(given) ? given : {});
  return entries.map(([name, levels]) => [name, asList(levels).map(String)]);
}

export function ownFactors() {
  const builtIn = draft.declared.schema.$defs.Factors.properties;
  return factors().filter(([name]) => !builtIn[name]);
}

function folders() {
  const varied = factors().filter(([, levels]) => levels.length > 1);
  const declared = [...varied, ...ownFactors()].flatMap(([name, levels]) =>
    levels.map((level) => levelFolder(name, level)),
  );
  const present = draft.files().flatMap((path) => LEVEL_FOLDER.exec(path) ?? []);
  return new Map([...present, ...declared].map((folder) => [folder.toLowerCase(), folder]));
}

const currentFolder = () => folders().get(scope.folder) ?? "";

export const inScope = (file) => currentFolder() + file;

export const isForLevel = () => Boolean(currentFolder());

export const showScopeOf = ([file]) => (scope.folder = LEVEL_FOLDER.exec(file)?.[0] ?? "");

/** A level has everyone's value, until it is given its own. */
export const inherited = ([file, ...keys]) =>
  draft.get(file, ...keys) ?? draft.get(forEveryone(file), ...keys);

export const isOverridden = (path) => LEVEL_FOLDER.test(path[0]) && draft.get(...path) != null;

/** False for a level's copy of a setting that is the same for all, unless it has one to undo. */
export const mayDiffer = (path) =>
  !LEVEL_FOLDER.test(path[0]) ||
  isOverridden(path) ||
  !draft.declared.sameForAll.includes(path.slice(1).join("."));

const isEmpty = (tree) => isTable(tree) && Object.values(tree).every(isEmpty);

export function undoOverride(path) {
  const undo = () => {
    set(path, null);
    if (isEmpty(draft.get(path[0]))) set([path[0]], null);
  };
  return h(
    "p.row.override",
    h("span.badge.preview", "Differs in this condition"),
    action("button.small.quiet", undo, "Use everyone's"),
  );
}

export function scopeChooser() {
  const named = (folder) => folder.split("/").slice(1, 3).join(": ");
  const options = [...folders()].map(([key, folder]) => [key, named(folder)]);
  const choose = (folder) => update(scope, { folder });
  const props = { id: "scope", disabled: false };
  return (
    options.length > 0 &&
    h(
      "div.row.scope",
      h("label", { for: "scope" }, "As seen by"),
      select(currentFolder().toLowerCase(), [["", "Everyone"], ...options], choose, props),
      isForLevel() && h("span.hint", "What you change here differs for this condition alone."),
    )
  );
}
