/** The editor's sections, and the way from a field's path to the field. */

import { draft } from "./draft.js";
import { idOf } from "./fields.js";
import { design } from "./sections/design.js";
import { items } from "./sections/items.js";
import { pictures } from "./sections/pictures.js";
import { publish } from "./sections/publish.js";
import { questions } from "./sections/questions.js";
import { recordings } from "./sections/recordings.js";
import { settings } from "./sections/settings.js";
import { texts } from "./sections/texts.js";
import { trials } from "./sections/trials.js";
import { OBJECTS, ROWS, rowOf } from "./trees.js";
import { label, redraw } from "./view.js";

// A field belongs to the first section that owns it.
const ALL = { pictures, items, design, trials, texts, questions, recordings, settings, publish };

export const sections = () => Object.entries(ALL).filter(([, each]) => each.applies?.() ?? true);

export const currentSection = () =>
  sections().find(([name]) => location.hash === `#${name}`) ?? sections()[0];

export const ownerOf = ([file, ...keys]) =>
  sections().find(([, section]) => section.owns([file.toLowerCase(), ...keys]));

export async function goTo(path) {
  const [name, section] = ownerOf(path) ?? ["design", design];
  section.reveal?.(path);
  history.pushState(null, "", `#${name}`);
  await redraw();
  const nearest = path.map((_, cut) =>
    document.getElementById(idOf(path.slice(0, path.length - cut))),
  );
  const element = nearest.find(Boolean) ?? document.getElementById("section");
  element.focus({ preventScroll: true });
  element.scrollIntoView({ block: element.offsetHeight > innerHeight / 2 ? "start" : "center" });
}

/** A field's place in words, such as "Trials › row 3 › Examples". */
export function describe(path) {
  const [file, ...keys] = path;
  const row = rowOf(path);
  const number = row && draft.rows(...row.slice(0, -2)).findIndex(([id]) => id === row.at(-1)) + 1;
  const rowName =
    (file === OBJECTS && row && draft.get(...row, "object")) ||
    (number ? `row ${number}` : "a row");
  const within = row
    ? [rowName, ...path.slice(row.length).map(label)]
    : keys.filter((key) => key && key !== ROWS).map(label);
  const level = /^conditions\/([^/]+)\/([^/]+)/.exec(file)?.slice(1).join(": ");
  const name = /\.(toml|csv)$/.test(file) ? null : file.split("/").pop().replace(/\.md$/, "");
  return (
    [ownerOf(path)?.[1].title, level, name, ...within].filter(Boolean).join(" › ") || "The study"
  );
}
