/** The English beside a translation, and what is still to be translated. */

import { draft } from "./draft.js";
import { setting } from "./forms.js";
import { forEveryone } from "./scope.js";
import { valueAt } from "./trees.js";

export const isTranslation = () => !/^en(-|$)/i.test(setting("language"));

/** The attributes of an element that holds the study's own words. */
export const inLanguage = () => ({ dir: setting("direction"), lang: setting("language") });

/** The study's own text from when its language was changed, or else the built-in one. */
export function original([file, ...keys]) {
  const paths = [file, forEveryone(file)].map((each) => [each, ...keys]);
  const found = [draft.originals, draft.declared.english].flatMap((texts) =>
    paths.map((path) => valueAt(texts, path)),
  );
  return found.find((text) => text != null) ?? null;
}

const paragraphs = (text) =>
  (typeof text === "string" ? [text] : Object.values(text ?? {}))
    .flatMap((each) => String(each).split("\n"))
    .map((line) => line.trim())
    .filter((line) => /\p{L}{2}/u.test(line.replace(/\{\w*\}|!\[.*?\]\(.*?\)/g, "")));

export function isLeft(path, text) {
  const english = paragraphs(original(path));
  return isTranslation() && paragraphs(text).some((line) => english.includes(line));
}

export function pluralForms() {
  try {
    const forms = new Intl.PluralRules(setting("language")).resolvedOptions().pluralCategories;
    return ["zero", "one", "two", "few", "many", "other"].filter((form) => forms.includes(form));
  } catch {
    // A language tag that is still being typed.
    return ["one", "other"];
  }
}
