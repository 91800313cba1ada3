// localStorage for this study, one small entry per fact so that two tabs never overwrite each
// other. What the browser refuses to store is held in memory, and the run goes on.

const prefix = `blick:${location.pathname}:`;
const memory = new Map();

function tryStorage(use, otherwise) {
  try {
    return use(localStorage);
  } catch {
    return otherwise;
  }
}

export function read(key) {
  if (memory.has(key)) return memory.get(key);
  return tryStorage((storage) => JSON.parse(storage.getItem(prefix + key)), null);
}

/** Returns whether the value will outlive this page. */
export function write(key, value) {
  const kept = tryStorage((storage) => {
    storage.setItem(prefix + key, JSON.stringify(value));
    return true;
  }, false);
  if (kept) memory.delete(key);
  else memory.set(key, value);
  return kept;
}

export function remove(key) {
  memory.delete(key);
  tryStorage((storage) => storage.removeItem(prefix + key));
}

export function keys(start) {
  const stored = tryStorage(Object.keys, [])
    .filter((key) => key.startsWith(prefix))
    .map((key) => key.slice(prefix.length));
  return [...new Set([...stored, ...memory.keys()])].filter((key) => key.startsWith(start));
}

/** The keys that would be lost with this page. */
export const fragileKeys = () => [...memory.keys()];

/** Calls back with each key and value that another tab writes. */
export function watch(callback, signal) {
  const listener = ({ key, newValue }) => {
    if (key?.startsWith(prefix) && newValue)
      callback(key.slice(prefix.length), JSON.parse(newValue));
  };
  addEventListener("storage", listener, { signal });
}
