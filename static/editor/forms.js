/** Forms made from the schema that validates `study.toml`. */

import { draft, set } from "./draft.js";
import {
  action,
  checkbox,
  hintAt,
  idOf,
  notesAt,
  picture,
  select,
  textBox,
  tiedTo,
} from "./fields.js";
import { inherited, isOverridden, mayDiffer, undoOverride } from "./scope.js";
import { SETTINGS, asList, isTable, partsOf } from "./trees.js";
import { pictureButton } from "./uploads.js";
import { h, label } from "./view.js";

/** Follows references, and takes an optional value for the value itself. */
export function resolve({ $ref, anyOf, ...schema }) {
  const inner = $ref
    ? draft.declared.schema.$defs[$ref.split("/").pop()]
    : anyOf?.find(({ type }) => type !== "null");
  return inner ? { ...resolve(inner), ...schema } : schema;
}

export const schemaOf = (key) => resolve(draft.declared.schema.properties[key]);

/** A setting as it takes effect for everyone. */
export function setting(...keys) {
  const schema = keys.reduce((each, key) => resolve(each.properties[key]), draft.declared.schema);
  return draft.get(SETTINGS, ...keys) ?? schema.default;
}

/** What is no number is stored as it was typed, and the checks then name it. */
const parseNumber = (text) => {
  if (!text.trim()) return null;
  return Math.abs(Number(text)) <= Number.MAX_SAFE_INTEGER ? Number(text) : text;
};

function listBox(schema, value, change, props) {
  const item = resolve(schema.items);
  if (item.type === "integer" || item.type === "number") {
    const parse = (text) => partsOf(text, /[\s,]/).map(parseNumber);
    return textBox(value, change, { ...props, parse, format: (each) => asList(each).join(", ") });
  }
  // A group of one is written bare where the schema's groups are that short, as words are.
  const group = (parts) => (parts.length === 1 && item.maxItems <= 2 ? parts[0] : parts);
  const parseLine = (line) => (item.type === "array" ? group(partsOf(line, ",")) : line);
  return textBox(value, change, {
    ...props,
    lines: Math.max(2, Math.min(6, asList(value).length + 1)),
    parse: (text) => partsOf(text, "\n").map(parseLine),
    format: (list) =>
      asList(list)
        .map((line) => asList(line).join(", "))
        .join("\n"),
  });
}

function listHint(schema) {
  const { type } = resolve(schema.items);
  if (type === "array") return "One on each line, with commas within a line.";
  return type === "string" ? "One on each line." : "With commas between them.";
}

function pictureBox(value, change, { id }) {
  return h(
    "div.row",
    value && h("span.thumb.large", picture(value, value)),
    pictureButton(value ? "Replace" : "Upload", change, { id }),
    value ? action("button.small.quiet", () => change(""), "Remove") : h("span.hint", "None"),
  );
}

function control(schema, value, change, props) {
  if (schema.format === "picture") return pictureBox(value, change, props);
  if (schema.enum)
    return select(
      value,
      schema.enum.map((each) => [each, each]),
      change,
      props,
    );
  if (schema.type === "boolean") return checkbox(value === true, change, props);
  if (schema.type === "array") return listBox(schema, value, change, props);
  if (schema.type === "string") return textBox(value, change, props);
  const numeric = { class: "short", parse: parseNumber, placeholder: schema.default };
  return textBox(value, change, { ...props, ...numeric });
}

/** One of several levels, or more than one. */
function levels(schema, path, value) {
  const [all, chosen] = [resolve(schema.items).enum, asList(value)];
  const toggle = (level) => (on) => {
    const now = all.filter((each) => (each === level ? on : chosen.includes(each)));
    set(path, now.length === 1 ? now[0] : now);
  };
  return h(
    "fieldset.setting",
    { ...tiedTo(path, true), "aria-invalid": null, tabindex: -1 },
    h("legend", label(path.at(-1))),
    h(
      "div.row",
      all.map((level) => h("label.chip", checkbox(chosen.includes(level), toggle(level)), level)),
    ),
    notesAt(path),
    hintAt(path, schema.description),
  );
}

function field(declared, path) {
  const [schema, name] = [resolve(declared), label(path.at(-1))];
  if (schema.properties) {
    const about = schema.description && hintAt(path, schema.description);
    return h("fieldset.group", { key: name }, h("legend", name), about, fields(schema, path));
  }
  const isNumber = schema.type === "integer" || schema.type === "number";
  const value = inherited(path) ?? (isNumber ? null : schema.default);
  if (schema.type === "array" && resolve(schema.items).enum) return levels(schema, path, value);
  const hint = [schema.description, schema.type === "array" && listHint(schema)].filter(Boolean);
  return h(
    "div.setting",
    { key: name, class: schema.type === "boolean" && "boolean" },
    h("label", { for: idOf(path) }, name),
    control(schema, value, (now) => set(path, now), tiedTo(path, hint.length > 0)),
    notesAt(path),
    hintAt(path, hint.join(" ")),
    isOverridden(path) && undoOverride(path),
  );
}

/** A key that blick does not know, from an uploaded file. */
export const unknown = (path) =>
  h(
    "div.setting",
    h("strong", path.at(-1)),
    notesAt(path),
    h(
      "div",
      action("button.small", () => set(path, null), "Remove it", { id: idOf(path) }),
    ),
  );

/** The fields of a table whose keys `wanted` accepts, and any keys that it should not have. */
export function fields(schema, path, wanted = () => true) {
  const given = isTable(draft.get(...path)) ? Object.keys(draft.get(...path)) : [];
  const strange = given.filter((key) => !schema.properties[key] && !schema.additionalProperties);
  return h(
    "div.settings",
    { id: idOf(path), tabindex: -1 },
    notesAt(path),
    Object.entries(schema.properties)
      .filter(([key]) => wanted(key) && mayDiffer([...path, key]))
      .map(([key, each]) => field(each, [...path, key])),
    strange.map((key) => unknown([...path, key])),
  );
}
