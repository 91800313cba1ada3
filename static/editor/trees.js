/** A study as one tree: each file, then the keys to a field in it. */

export const ROWS = "#rows";
export const SETTINGS = "study.toml";
export const OBJECTS = "objects.csv";
export const TRIALS = "trials.csv";

export const isTable = (value) => value?.constructor === Object;

/** Files' names are free of letter case. */
const keysOf = ([file, ...keys]) => [file.toLowerCase(), ...keys];

export const pathKey = (path) => keysOf(path).map(encodeURIComponent).join("/");

export const isWithin = (path, outer) => `${pathKey(path)}/`.startsWith(`${pathKey(outer)}/`);

const child = (tree, key) => (isTable(tree) && Object.hasOwn(tree, key) ? tree[key] : null);

export const valueAt = (tree, path) => keysOf(path).reduce(child, tree);

/** Carries out a change, as the server does. */
export function put(tree, { path, now, before, moves }) {
  const keys = keysOf(path);
  const value = moves ? valueAt(tree, path) : structuredClone(now);
  const last = keys.pop();
  if (keys.includes("__proto__") || last === "__proto__") return;
  for (const key of keys) tree = isTable(child(tree, key)) ? tree[key] : (tree[key] = {});
  if (value == null || before != null) delete tree[last];
  if (value == null) return;
  const rows = Object.keys(tree);
  tree[last] = value;
  for (const row of rows.includes(before) ? rows.slice(rows.indexOf(before)) : []) {
    const later = tree[row];
    delete tree[row];
    tree[row] = later;
  }
}

export const same = (one, other) => JSON.stringify(one ?? null) === JSON.stringify(other ?? null);

/** The path of the row that a field lies in, if any. */
export const rowOf = (path) => (path.includes(ROWS) ? path.slice(0, path.indexOf(ROWS) + 2) : null);

export const newId = () => `r${crypto.getRandomValues(new BigUint64Array(1))[0].toString(36)}`;

/** A list of one may be written without its brackets. */
export const asList = (value) => (value == null ? [] : [value].flat());

export const partsOf = (text, separator) =>
  text
    .split(separator)
    .map((part) => part.trim())
    .filter(Boolean);
