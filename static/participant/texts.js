// The study's texts.toml, by "section.key".

import { el } from "./dom.js";
import { page, study } from "./study.js";

const formats = new Map();

function format() {
  if (!formats.has(study.language)) {
    const [language] = study.language.split("-");
    formats.set(study.language, {
      plurals: new Intl.PluralRules(language),
      numbers: new Intl.NumberFormat(language, { useGrouping: false }),
    });
  }
  return formats.get(study.language);
}

export const numeral = (number) => format().numbers.format(number);

export const decimalMark = () =>
  format()
    .numbers.formatToParts(0.5)
    .find(({ type }) => type === "decimal").value;

function template(key, count = 0) {
  const [section, name] = key.split(".");
  // A run can outlast an upgrade that adds a text.
  const forms = study.texts[section]?.[name] ?? page.texts[section][name];
  if (typeof forms === "string") return forms;
  return forms[format().plurals.select(count)] ?? forms.other;
}

function filled(wording, values, markWord) {
  return wording.split(/\{(\w+)\}/).map((part, index) => {
    if (index % 2 === 0) return part;
    const value = values[part] ?? `{${part}}`;
    if (typeof value === "number") return numeral(value);
    const [isWord, ofContrast] = part.match(/^(contrast_)?(?:word|plural)$/) ?? [];
    return isWord ? markWord(value, ofContrast && "contrast") : value;
  });
}

export const newWord = (word, role) => el("bdi", { class: "word", "data-role": role }, word);

/** The text as a string. */
export const text = (key, values = {}) =>
  filled(template(key, values.count), values, String).join("");

/** The text as nodes, with the new word standing out. */
export const rich = (key, values = {}) => line(key, values).nodes;

const lineOf = (wording, values, recordings) => ({
  nodes: filled(wording, values, newWord),
  words: filled(wording, values, String).join(""),
  recordings,
});

/** A text to show and to say, with the names that its recording may have. */
export function line(key, values = {}) {
  const name = key.replace(".", "-");
  return lineOf(template(key, values.count), values, [`${name}-${values.word}`, name]);
}

/** A step's question: in the lab's own wording if the step has one, else the text of this key. */
export function questionOf(step, key) {
  if (!step.prompt) return line(key, step);
  // Each word that it says is part of the name, so that no recording says another than is shown.
  const said = [
    /\{(word|plural)\}/.test(step.prompt) && step.word,
    step.prompt.includes("{contrast_") && step.contrast_word,
  ];
  return lineOf(step.prompt, step, [[step.prompt_name, ...said].filter(Boolean).join("-")]);
}
