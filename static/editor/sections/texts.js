/** The pages that participants read, each beside its preview. */

import { checks } from "../checks.js";
import { draft, fileAddress, set } from "../draft.js";
import { action, idOf, notesAt, textBox, tiedTo } from "../fields.js";
import { setting } from "../forms.js";
import { remove } from "../overlays.js";
import {
  forEveryone,
  inScope,
  inherited,
  isForLevel,
  isOverridden,
  scopeChooser,
  showScopeOf,
  undoOverride,
} from "../scope.js";
import { inLanguage, isLeft, isTranslation, original } from "../translation.js";
import { TRIALS } from "../trees.js";
import { pictureButton } from "../uploads.js";
import { button, count, h, label, update } from "../view.js";
import { TEXTS, shortTexts, shortTextsLeft, showAllShortTexts } from "./short_texts.js";

const BEFORE_TASK = { consent: "Consent", story: "Story" };
const PICTURE_PAGES = {
  familiarization: "First look",
  trials: "Instructions",
  ratings: "Ratings",
  break: "Break",
};
const CONSENT = "texts/consent.md";
const state = { file: CONSENT };

/** Each page's title by its file, in the order in which participants meet them. */
function pages() {
  const blocks = draft
    .rows(TRIALS)
    .flatMap(([, { block }]) => (block ? [block.split("/")[0], block] : []));
  const named = {
    ...BEFORE_TASK,
    ...(setting("task") === "sentences" ? {} : PICTURE_PAGES),
    ...Object.fromEntries(blocks.map((block) => [`blocks/${block}`, `Before ${block}`])),
    debrief: "Debrief",
  };
  const found = new Map(
    Object.entries(named).map(([page, title]) => [`texts/${page}.md`.toLowerCase(), title]),
  );
  for (const file of draft.files().map(forEveryone)) {
    if (/^texts\/.+\.md$/.test(file) && !found.has(file)) found.set(file, label(file.slice(6, -3)));
  }
  // People consent before they have a condition.
  if (isForLevel()) found.delete(CONSENT);
  return found;
}

function preview(file) {
  const shown = draft.get(file) == null ? forEveryone(file) : file;
  const html = draft.get(shown) ? (draft.pages[shown.toLowerCase()] ?? "") : "";
  const pathOf = (content) => draft.files().find((path) => draft.get(path) === content);
  // The server escapes the lab's own markup, as it does for participants.
  const innerHTML = html
    .replace(
      /<img data-file="(\w+)"/g,
      (_, content) => `<img src="${fileAddress(pathOf(content))}"`,
    )
    .replace(/<(\/?)h[1-6]>/g, (_, closing) => (closing ? "</p>" : '<p class="headline">'))
    .replaceAll("<a href=", '<a target="_blank" rel="noreferrer" href=');
  return h(
    "div.pane",
    h("h2", "Preview"),
    h("div.paper", h("div.page", { ...inLanguage(), innerHTML })),
  );
}

function page(file, title) {
  const path = [inScope(file)];
  const isOptional = !draft.declared.english[file];
  const text = inherited(path) ?? "";
  const change = (now) => set(path, now || (isOptional ? null : ""));
  const addPicture = (picture) =>
    change(`${(inherited(path) ?? "").trimEnd()}\n\n![](${picture})\n`);
  const english = isTranslation() && original(path);
  return h(
    "section.card.stack",
    { key: path[0], "aria-label": title },
    h(
      "div.panes",
      english && h("div.pane", h("h2", "Original"), h("p.original.lines", { lang: "en" }, english)),
      h(
        "div.pane",
        h("h2", h("label", { for: idOf(path) }, title)),
        textBox(text, change, {
          ...tiedTo(path),
          ...inLanguage(),
          lines: 18,
          placeholder: isOptional && "Leave this empty, and no page is shown.",
        }),
        notesAt(path),
        h(
          "div.spread",
          h("span.hint", "# Heading, **bold**, *italic*, - list, [link](https://…)"),
          pictureButton("Add a picture", addPicture),
          isOptional &&
            draft.get(...path) &&
            action("button.small", () => remove([path], "Removed the page."), "Remove"),
        ),
        isOverridden(path) && undoOverride(path),
      ),
      preview(path[0]),
    ),
  );
}

function chooser(titles) {
  const isPageLeft = (file) => isLeft([inScope(file)], inherited([inScope(file)]));
  const left = (file) => (file === TEXTS ? shortTextsLeft().length : Number(isPageLeft(file)));
  const isFaulty = (file) =>
    checks.problems.some(
      ({ path, kind }) => kind === "mistake" && path[0] === inScope(file).toLowerCase(),
    );
  const choice = ([file, title]) =>
    button(
      "chip",
      () => update(state, { file }),
      [
        title,
        left(file) > 0 && h("span.badge.flag", file === TEXTS ? `${left(file)} left` : "to do"),
        isFaulty(file) && h("span.badge.closed", "mistake"),
      ],
      { key: file, "aria-pressed": file === state.file },
    );
  const [pagesLeft, textsLeft] = [[...titles.keys()].filter(isPageLeft).length, left(TEXTS)];
  const progress =
    pagesLeft + textsLeft
      ? `Left to translate: ${count(pagesLeft, "page")} and ${count(textsLeft, "short text")}.`
      : "Every page and short text is translated.";
  return [
    h("div.row", { key: "pages" }, [...titles, [TEXTS, "Buttons and prompts"]].map(choice)),
    isTranslation() && h("p.hint", progress),
  ];
}

export const texts = {
  title: "Texts",
  owns: ([file]) => /^texts(\.toml$|\/)/.test(forEveryone(file)),
  reveal(path) {
    showScopeOf(path);
    showAllShortTexts();
    state.file = forEveryone(path[0]);
  },
  view() {
    const titles = pages();
    if (state.file !== TEXTS && !titles.has(state.file)) [state.file] = titles.keys();
    return [
      scopeChooser(),
      chooser(titles),
      state.file === TEXTS ? shortTexts() : page(state.file, titles.get(state.file)),
    ];
  },
};
