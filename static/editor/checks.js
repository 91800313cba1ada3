/** What `blick check` says of the draft, asked again after each saved change. */

import { draft, source, whenSaved } from "./draft.js";
import { get } from "./server.js";
import { pathKey } from "./trees.js";
import { h, update } from "./view.js";

export const checks = {
  revision: null,
  mistakes: 0,
  problems: [],
  /** That of the latest draft without mistakes. */
  design: null,
  /** While files are arriving, a check would be out of date at once. */
  postponed: false,

  get isCurrent() {
    return checks.revision === draft.revision && !draft.unsaved;
  },
};

let [running, byField] = [false, new Map()];

/** Without a connection, the check is asked for again. One that failed waits for a change. */
function unchecked({ status, message }) {
  const problem = {
    path: [""],
    kind: "mistake",
    message: `The checks could not be run. ${message}`,
  };
  return [422, 500, 504].includes(status) && { mistakes: 1, problems: [problem] };
}

export async function check() {
  if (running || checks.postponed || draft.unsaved || checks.revision === draft.revision) return;
  running = true;
  const { revision } = draft;
  const found = await get("checks", source).catch(unchecked);
  running = false;
  if (!found) return;
  byField = new Map();
  for (const problem of found.problems) {
    const key = pathKey(problem.path);
    byField.set(key, [...(byField.get(key) ?? []), problem]);
  }
  update(checks, { ...found, revision, design: found.design ?? checks.design });
  check();
}

whenSaved(check);

export const problemsAt = (path) => byField.get(pathKey(path)) ?? [];

export const hasMistake = (path) => problemsAt(path).some(({ kind }) => kind === "mistake");

/** The checks and the settings' descriptions speak of a folder's files, which no page shows. */
export const inPageTerms = (text) =>
  text
    .replace(/\b(?:(a|no) )?trials\.csv/g, (_, article) => `${article ?? "the"} trial table`)
    .replaceAll("objects.csv", "the picture list")
    .replaceAll("training object", "example picture");

export const sentence = ({ message }) =>
  inPageTerms(message).replace(/^[a-z](?=[a-z]* )/, (c) => c.toUpperCase());

export const problemNotes = (problems, id = null) =>
  problems.length > 0 &&
  h(
    "div.notes",
    { id },
    problems.map((problem) => h(`p.note.${problem.kind}`, sentence(problem))),
  );
