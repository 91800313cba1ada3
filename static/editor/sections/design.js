/** The factors, and the settings of the task itself. */

import { draft, readOnly, set } from "../draft.js";
import { card, iconAction, idOf, notesAt, smallForm } from "../fields.js";
import { fields, resolve, schemaOf, setting } from "../forms.js";
import { closeDialog, openDialog, remove, tell } from "../overlays.js";
import { columnName, renameFactor, renameLevel } from "../renaming.js";
import { factors, levelFolder, ownFactors } from "../scope.js";
import { ROWS, SETTINGS, TRIALS, asList, partsOf, same } from "../trees.js";
import { button, h, label } from "../view.js";

const TABLES = { pictures: ["factors", "trials", "ratings"], sentences: ["sentences"] };
export const DESIGN_KEYS = Object.values(TABLES).flat();

const pathOf = (factor) => [SETTINGS, "factors", factor];
const levelsIn = (text) => [...new Set(partsOf(text, ","))];
const filesUnder = (folder) => draft.realFilesIn(folder).map((path) => [path]);

function removeFactor(name) {
  const column = name.toLowerCase();
  const cells = draft.rows(TRIALS).map(([id]) => [TRIALS, ROWS, id, column]);
  const paths = [pathOf(name), [TRIALS, "columns", column], ...cells];
  remove([...paths, ...filesUnder(`conditions/${name}/`)], `Removed the factor ${name}.`);
}

/** A name that asks for another when it is clicked. */
function renamable(kind, old, rename) {
  const title = `Rename the ${kind} ${old}`;
  const submit = ({ name }) => {
    closeDialog();
    rename(name.trim().normalize());
  };
  const content = () => [
    h("p.hint", "Its trials, texts and rules follow. Data from earlier versions keep the old name."),
    smallForm(
      submit,
      h("label.field", "New name", input("name", old)),
      button("button.small", closeDialog, "Cancel"),
      h("button.button.small.primary", "Rename"),
    ),
  ];
  const ask = () => openDialog(title, content);
  return readOnly ? old : button("plain.renamable", ask, old, { title, "aria-label": title });
}

function ownFactor([name, levels]) {
  const path = pathOf(name);
  const removeLevel = (level) => () => {
    const others = levels.filter((each) => each !== level);
    remove(filesUnder(levelFolder(name, level)), `Removed the level ${level}.`, [[path, others]]);
  };
  const add = ({ level }) => set(path, levelsIn(`${levels},${level}`));
  return h(
    "div.factor",
    { key: name, id: idOf(path), tabindex: -1 },
    h(
      "div.row",
      renamable("factor", name, (now) => renameFactor(name, now)),
      levels.map((level) =>
        h(
          "span.chip.on",
          renamable("level", level, (now) => renameLevel(name, level, now)),
          iconAction("×", `Remove the level ${level}`, removeLevel(level)),
        ),
      ),
      smallForm(
        add,
        h("input", { name: "level", required: true, "aria-label": `A new level of ${name}` }),
        h("button.button.small", "Add a level"),
      ),
      iconAction("×", `Remove the factor ${name}`, () => removeFactor(name)),
    ),
    notesAt(path),
  );
}

function addFactor({ name, levels }) {
  const key = columnName(name) || "factor";
  if (schemaOf("factors").properties[key] || factors().some(([known]) => known === key)) {
    tell(`There is a factor called ${key} already.`, { isProblem: true });
    return false;
  }
  set(pathOf(key), levelsIn(levels));
}

const input = (name, placeholder) =>
  h("input", { name, placeholder, required: true, pattern: ".*\\S.*", autocomplete: "off" });

const own = () =>
  card(
    "Your own conditions",
    [
      "Each participant gets one level of each factor. Give a level its own rows under ",
      h("a", { href: "#trials" }, "Trials"),
      ", or its own ",
      h("a", { href: "#texts" }, "texts"),
      " or ",
      h("a", { href: "#settings" }, "settings"),
      ".",
    ],
    ownFactors().map(ownFactor),
    smallForm(
      addFactor,
      h("label.field", "Factor", input("name", "e.g. teacher")),
      h("label.field", "Levels, with commas between them", input("levels", "e.g. expert, novice")),
      h("button.button.small", "Add the factor"),
    ),
  );

/** With a table of its own, a study shows what it takes over only while that is still set. */
function acts(file, table, key) {
  const isDerivedOnly = draft.declared.derivedOnly[table]?.includes(key);
  const [given, usual] = [
    draft.get(file, table, key),
    resolve(schemaOf(table).properties[key]).default,
  ];
  const isSet = given != null && !same(asList(given), asList(usual));
  const isInTable = draft.get(TRIALS, "columns", key);
  return !isDerivedOnly || !draft.get(TRIALS) || isSet || isInTable;
}

export function tableCard(key, file = SETTINGS) {
  const [schema, wanted] = [schemaOf(key), (inner) => acts(file, key, inner)];
  return card(label(key), schema.description, fields(schema, [file, key], wanted));
}

export const design = {
  title: "Design",
  owns: ([file, key]) => file === SETTINGS && DESIGN_KEYS.includes(key),
  view() {
    const task = setting("task");
    // A table of the other task is shown while it holds settings, so that they can be undone.
    const shown = (key) => TABLES[task]?.includes(key) || draft.get(SETTINGS, key);
    return [shown("factors") && own(), DESIGN_KEYS.filter(shown).map((key) => tableCard(key))];
  },
};
