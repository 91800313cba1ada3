/** Giving an object, a factor or a level another name, wherever the study uses the old one. */

import { draft } from "./draft.js";
import { objects } from "./objects.js";
import { tell, undoably } from "./overlays.js";
import { OBJECT_LISTS } from "./picker.js";
import { factors, forEveryone, levelFolder } from "./scope.js";
import { OBJECTS, ROWS, SETTINGS, TRIALS, asList } from "./trees.js";

const RULE = /^\s*([^=!<>]+?)\s*([=!<>]+)\s*(.*?)\s*$/;
// Names that the server would refuse as a folder or a column, after the old one had gone.
const NO_LEVEL = /^[ .]|[ .]$|[^\p{L}\p{N}_ .-]|.{41}/u;
const NO_FACTOR = /^$|[^a-z0-9_]|.{41}/;

const alike = (one, other) => one.toLowerCase() === other.toLowerCase();

function refuse(why) {
  tell(why, { isProblem: true });
  return false;
}

function carryOut(old, name, changes) {
  undoably(`Renamed ${old} to ${name}.`, changes);
  return true;
}

const inCells = (file, columns, renamed) =>
  draft.rows(file).flatMap(([id, cells]) =>
    columns
      .filter((column) => cells[column])
      .map((column) => {
        const parts = cells[column].split("|").map((part) => renamed(part.trim()) ?? part);
        return [[file, ROWS, id, column], parts.join("|")];
      }),
  );

const inList = (path, renamed) =>
  draft.get(...path) ? [[path, asList(draft.get(...path)).map(renamed)]] : [];

/** `renamed(column, operator, value)` gives the new text of an exclusion rule, if it has one. */
const inRules = (factor, renamed) =>
  inList([SETTINGS, "exclude"], (rule) => {
    const [, column, operator, value] = RULE.exec(rule) ?? [];
    return (column && alike(column, factor) && renamed(column, operator, value)) || rule;
  });

const movedFiles = (from, to) =>
  alike(from, to)
    ? []
    : draft.realFilesIn(from).flatMap((path) => [
        [[to + path.slice(from.length)], draft.get(path)],
        [[path], null],
      ]);

/** The value goes to the new key, which takes the old one's place among the others. */
const movedKey = (parent, old, name) =>
  draft.get(...parent, old) == null
    ? []
    : [
        [[...parent, name], draft.get(...parent, old), { before: old }],
        [[...parent, old], null],
      ];

/** Each of these gives whether the name was accepted. */
export function renameObject({ id, object: old }, name) {
  if (!name || name === old) return true;
  if (name.includes("|") || objects().some(({ object }) => object === name)) {
    return refuse("An object needs a name of its own, without |.");
  }
  const renamed = (each) => (each === old ? name : null);
  const renamedSet = (set) => asList(set).map((each) => renamed(each) ?? each);
  const settings = draft.files().filter((file) => forEveryone(file) === SETTINGS);
  return carryOut(old ?? "the picture", name, [
    [[OBJECTS, ROWS, id, "object"], name],
    ...inCells(OBJECTS, ["rated_as"], renamed),
    ...inCells(TRIALS, OBJECT_LISTS, renamed),
    ...settings.flatMap((file) => inList([file, "trials", "listed"], renamedSet)),
  ]);
}

export function renameLevel(factor, old, name) {
  if (name === old) return true;
  const [, levels] = factors().find(([each]) => each === factor) ?? [factor, []];
  if (!levels.includes(old)) return refuse(`Someone has just changed the level ${old}.`);
  if (NO_LEVEL.test(name)) return refuse("Use up to 40 letters, digits, spaces, - and _.");
  if (levels.some((level) => level !== old && alike(level, name))) {
    return refuse(`There is a level called ${name} already.`);
  }
  const renamed = (each) => (alike(each, old) ? name : null);
  return carryOut(old, name, [
    [[SETTINGS, "factors", factor], levels.map((level) => renamed(level) ?? level)],
    ...inCells(TRIALS, [factor.toLowerCase()], renamed),
    ...inRules(factor, (column, operator, value) => renamed(value) && column + operator + name),
    ...movedFiles(levelFolder(factor, old), levelFolder(factor, name)),
  ]);
}

/** What was typed, as a column can be called. */
export const columnName = (typed) =>
  typed
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu)
    ?.join("_") ?? "";

export function renameFactor(old, typed) {
  const [name, column] = [columnName(typed), old.toLowerCase()];
  if (name === old) return true;
  const { columns, schema } = draft.declared;
  const taken = [columns, schema.$defs.Factors.properties, draft.get(TRIALS, "columns") ?? {}]
    .flatMap(Object.keys)
    .concat(factors().map(([each]) => each));
  if (NO_FACTOR.test(name)) return refuse("Use up to 40 letters from a to z, digits and _.");
  if (name !== column && taken.includes(name)) {
    return refuse("A factor needs a name that no other factor or column of the trials has.");
  }
  const table = [[TRIALS, "columns"], ...draft.rows(TRIALS).map(([id]) => [TRIALS, ROWS, id])];
  return carryOut(old, name, [
    ...movedKey([SETTINGS, "factors"], old, name),
    ...(name === column ? [] : table.flatMap((parent) => movedKey(parent, column, name))),
    ...inRules(old, (_, operator, value) => name + operator + value),
    ...movedFiles(`conditions/${old}/`, `conditions/${name}/`),
  ]);
}
