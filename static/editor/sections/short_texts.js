/** Every other word that participants read: `texts.toml`. */

import { draft, set } from "../draft.js";
import { checkbox, idOf, notesAt, textBox, tiedTo } from "../fields.js";
import { setting, unknown } from "../forms.js";
import { inScope, inherited, isOverridden, undoOverride } from "../scope.js";
import { inLanguage, isLeft, isTranslation, original, pluralForms } from "../translation.js";
import { asList, isTable, pathKey, valueAt } from "../trees.js";
import { h, label, update } from "../view.js";

export const TEXTS = "texts.toml";
const SAMPLES = { count: 3, number: 2, total: 12, scale: 9, min: 1, max: 9, service: "Prolific" };
// `only` is fixed when a filter is set, so that a text does not vanish while it is being changed.
const state = { search: "", leftOnly: false, only: null };

const english = () => draft.declared.english[TEXTS];
const textAt = (path) =>
  inherited(path) ?? valueAt(draft.declared.english, [TEXTS, ...path.slice(1)]);
const formsOf = (text) => (isTable(text) ? text : { other: String(text ?? "") });

function paths() {
  const file = inScope(TEXTS);
  return Object.entries(english()).flatMap(([section, texts]) =>
    Object.keys(texts).map((key) => [file, section, key]),
  );
}

export const shortTextsLeft = () =>
  isTranslation() ? paths().filter((path) => isLeft(path, textAt(path))) : [];

export const showAllShortTexts = () =>
  Object.assign(state, { search: "", leftOnly: false, only: null });

function filter(changes) {
  const { search, leftOnly } = { ...state, ...changes };
  const matches = (path) =>
    JSON.stringify([path.slice(1), textAt(path), original(path)])
      .toLowerCase()
      .includes(search.toLowerCase());
  const only = (leftOnly ? shortTextsLeft() : paths()).filter(matches);
  update(state, { search, leftOnly, only: new Set(only.map((path) => pathKey(path.slice(1)))) });
}

/** As a participant might read it. */
function filled(text) {
  const [word = "fep", own] = asList(asList(setting("words"))[0]);
  const plural = own ?? String(setting("plural")).replace("{word}", word);
  const samples = { ...SAMPLES, word, plural, contrast_word: "dax", contrast_plural: "daxes" };
  return formsOf(text).other?.replace(/\{(\w+)\}/g, (whole, name) => samples[name] ?? whole);
}

function inputs(path) {
  const text = textAt(path);
  const props = { ...tiedTo(path), ...inLanguage(), lines: 1 };
  if (!isTable(english()[path[1]][path[2]]) && !isTable(text)) {
    return textBox(text, (now) => set(path, now), props);
  }
  const forms = formsOf(text);
  const change = (form) => (now) => {
    const entries = Object.entries({ ...forms, [form]: now });
    set(path, Object.fromEntries(entries.filter(([name, each]) => each || name === "other")));
  };
  return [...new Set([...pluralForms(), ...Object.keys(forms)])].map((form) =>
    h(
      "label.form",
      h("span.hint", form),
      textBox(forms[form], change(form), {
        ...props,
        id: form === "other" ? props.id : null,
        placeholder: forms.other,
        "aria-label": `${label(path[2])}, ${form}`,
      }),
    ),
  );
}

function shortText(path) {
  const [text, hint] = [textAt(path), draft.declared.hints[path.slice(1).join(".")]];
  const shown = h("p.sample", inLanguage(), filled(text));
  const before = h(
    "p.original.lines",
    { lang: "en" },
    Object.values(formsOf(original(path))).join("\n"),
  );
  const isPlain = formsOf(text).other === filled(text);
  const own = h(
    "div",
    inputs(path),
    notesAt(path),
    isTranslation() && !isPlain && shown,
    isOverridden(path) && undoOverride(path),
  );
  return h(
    "div.short-text",
    { key: path[2] },
    h(
      "div",
      h("label", { for: idOf(path) }, label(path[2])),
      isLeft(path, text) && h("span.badge.flag", "to do"),
      hint && h("p.hint", hint),
    ),
    isTranslation() ? [before, own] : [own, shown],
  );
}

/** The sections and keys of an uploaded file that blick does not know. */
function strangers(file) {
  return Object.entries(draft.get(file) ?? {}).flatMap(([section, texts]) => {
    if (!english()[section] || !isTable(texts)) return [[file, section]];
    const keys = Object.keys(texts).filter((key) => !(key in english()[section]));
    return keys.map((key) => [file, section, key]);
  });
}

export function shortTexts() {
  const file = inScope(TEXTS);
  const shown = paths().filter((path) => state.only?.has(pathKey(path.slice(1))) ?? true);
  const section = (name) => {
    const [own, hint] = [shown.filter((path) => path[1] === name), draft.declared.hints[name]];
    const heading = h("header", h("h2", label(name)), hint && h("p.hint", hint));
    const props = { id: idOf([file, name]), tabindex: -1 };
    return own.length > 0 && h("section.card", props, heading, own.map(shortText));
  };
  const oninput = ({ target }) => filter({ search: target.value });
  const leftOnly = checkbox(state.leftOnly, (on) => filter({ leftOnly: on }), { disabled: false });
  return [
    h(
      "div.row",
      { key: "filter" },
      h("input", {
        type: "search",
        placeholder: "Find a text",
        "aria-label": "Find a text",
        value: state.search,
        oninput,
      }),
      isTranslation() && h("label.row", leftOnly, "Only what is left to translate"),
      h("span.hint", "Names in {braces} are filled in."),
    ),
    notesAt([file]),
    strangers(file).map(unknown),
    Object.keys(english()).map(section),
    !shown.length && h("p.empty", "No text matches."),
  ];
}
