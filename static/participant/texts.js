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

function template(key, count = 0) {
  const [section, name] = key.split(".");
  // A run can outlast an upgrade that adds a text.
  const forms = study.texts[section]?.[name] ?? page.texts[section][name];
  if (typeof forms === "string") return forms;
  return forms[format().plurals.select(count)] ?? forms.other;
}

function filled(key, values, markWord) {
  return template(key, values.count)
    .split(/\{(\w+)\}/)
    .map((part, index) => {
      if (index % 2 === 0) return part;
      const value = values[part] ?? `{${part}}`;
      if (typeof value === "number") return numeral(value);
      return part === "word" || part === "plural" ? markWord(value) : value;
    });
}

export const newWord = (word) => el("bdi", { class: "word" }, word);

/** The text as a string. */
export const text = (key, values = {}) => filled(key, values, String).join("");

/** The text as nodes, with the new word standing out. */
export const rich = (key, values = {}) => filled(key, values, newWord);
