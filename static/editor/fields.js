/** The controls that every section is made of. */

import { hasMistake, inPageTerms, problemNotes, problemsAt } from "./checks.js";
import { fileAddress, readOnly } from "./draft.js";
import { pathKey } from "./trees.js";
import { button, h, redraw } from "./view.js";

export const idOf = (path) => `at-${pathKey(path)}`;

/** The attributes that tie a control to its place, its hint and its problems. */
export const tiedTo = (path, hasHint = false) => ({
  id: idOf(path),
  "aria-invalid": hasMistake(path) || null,
  "aria-describedby":
    [hasHint && `hint-${idOf(path)}`, problemsAt(path).length && `notes-${idOf(path)}`]
      .filter(Boolean)
      .join(" ") || null,
});

export const notesAt = (path) => problemNotes(problemsAt(path), `notes-${idOf(path)}`);

/** Descriptions mark names as Markdown does. */
const withCode = (text) => text.split("`").map((part, at) => (at % 2 ? h("code", part) : part));

export const hintAt = (path, text) =>
  text && h("p.hint", { id: `hint-${idOf(path)}` }, withCode(inPageTerms(text)));

/** `parse` turns what is typed into a value, and `format` a value into text. */
export function textBox(value, change, { parse, format, lines, ...props } = {}) {
  const show = format ?? ((each) => String(each ?? ""));
  const oninput = ({ target }) => {
    const typed = target.value.replaceAll("\0", "");
    const meant = parse ? parse(typed) : typed;
    target.meant = show(meant);
    change(meant);
  };
  const common = { value: show(value), oninput, onblur: redraw, readonly: readOnly, dir: "auto" };
  return h(lines ? "textarea" : "input", { ...common, rows: lines, autocomplete: "off", ...props });
}

/** A table's cell is stored without space around it, and not at all if it is empty. */
export const parseCell = (text) => text.trim().normalize() || null;

/** `options` has `[value, text]` pairs. A value that is none of them is still shown. */
export function select(value, options, change, props = {}) {
  const known = options.some(([each]) => String(each) === String(value));
  return h(
    "select",
    { value, onchange: ({ target }) => change(target.value), disabled: readOnly, ...props },
    [...options, ...(known ? [] : [[value, value]])].map(([each, text]) =>
      h("option", { value: String(each) }, text),
    ),
  );
}

export const checkbox = (checked, change, props = {}) =>
  h("input", {
    type: "checkbox",
    checked,
    disabled: readOnly,
    onchange: ({ target }) => change(target.checked),
    ...props,
  });

/** A button that changes the draft, and so is absent from a read-only study. */
export const action = (...description) => !readOnly && button(...description);

export const iconAction = (symbol, name, onclick, props = {}) =>
  action("icon", onclick, symbol, { "aria-label": name, title: name, ...props });

export function picture(path, alt = "") {
  const src = fileAddress(path);
  if (!src) return h("span.missing", { title: alt || path }, "?");
  return h("img", { loading: "lazy", draggable: "false", alt, title: alt || null, src });
}

export const card = (title, about, ...content) =>
  h(
    "section.card.stack",
    { key: title, tabindex: -1 },
    h("header", h("h2", title), about && h("p.hint", about)),
    content,
  );

/** A form whose named inputs are handed to `submit`, and then emptied. */
export const smallForm = (submit, ...content) =>
  !readOnly &&
  h(
    "form.inline",
    {
      onsubmit(event) {
        event.preventDefault();
        if (submit(Object.fromEntries(new FormData(event.target))) !== false) event.target.reset();
      },
    },
    content,
  );
