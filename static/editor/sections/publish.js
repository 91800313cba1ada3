/** What publishing would change, the study's versions, and the archive. */

import { checks } from "../checks.js";
import { draft, page, readOnly, save, source } from "../draft.js";
import { action, card } from "../fields.js";
import { confirm, tellFailure } from "../overlays.js";
import { address, get, post } from "../server.js";
import { isUploading } from "../uploads.js";
import { button, count, h, update } from "../view.js";

const MARKS = { kept: "span", removed: "del", added: "ins" };
const state = { review: null, askedAt: null, working: false };

async function fetchReview() {
  state.askedAt = draft.revision;
  await get("review").then((review) => update(state, { review }), tellFailure);
}

async function act(name, query = {}) {
  if (state.working) return;
  update(state, { working: true });
  try {
    const { location: next } = await post(name, query);
    if (next) return location.assign(next);
  } catch (failure) {
    tellFailure(failure);
  }
  await save();
  await fetchReview();
  update(state, { working: false });
}

const difference = ({ file, place, pieces }) =>
  h(
    "div.difference",
    h("dt", place || file, place && h("span.hint", file)),
    h(
      "dd.lines",
      { dir: "auto" },
      pieces.map(([fate, text]) => h(MARKS[fate], text)),
    ),
  );

function obstacle({ obstacle: refusal }) {
  if (draft.held.length) return "Settle the conflicts above first.";
  if (checks.mistakes)
    return `Mend ${count(checks.mistakes, "mistake")} first. The list leads to each.`;
  return refusal;
}

function meaning({ publication, consequences, current, archived, link }) {
  if (publication.is_current) return ["Participants already get the study as it is here."];
  const back = `This is the same as version ${publication.number}, which newcomers will get again.`;
  return [
    !current && ["The study opens at once, at ", h("strong", link), "."],
    !publication.is_new && back,
    current &&
      !consequences.length &&
      "Nobody has taken part yet, so everyone will get this version.",
    ...consequences,
    archived && "The study is archived, so it takes nobody until you take it out of the archive.",
  ].filter(Boolean);
}

function publishing(review) {
  const { publication, differences, current, revision } = review;
  const isReady = revision === draft.revision && !draft.unsaved && !isUploading() && !state.working;
  const [stop, queries] = [obstacle(review), checks.problems.length - checks.mistakes];
  const isNews = publication && (!publication.is_current || differences.length > 0);
  const discard = () =>
    confirm(
      "Discard the changes?",
      `The draft goes back to version ${current}, for everyone who edits it.`,
      "Discard them",
      () => act("discard", { revision }),
    );
  return [
    current &&
      card(
        `Changes since version ${current}`,
        null,
        differences.length
          ? h("dl.differences", differences.map(difference))
          : h("p.hint", "The draft has no changes."),
      ),
    card(
      "What publishing means",
      null,
      stop
        ? h("p.notice.problem", stop)
        : h(
            "ul.meaning",
            meaning(review).map((line) => h("li", line)),
          ),
      !stop &&
        queries > 0 &&
        h(
          "p.notice.warning",
          `The checks have ${count(queries, "query", "queries")}. Publish if that is all meant.`,
        ),
      !current &&
        h("p.hint", "Are the consent and debrief texts the ones that your ethics board approved?"),
      h(
        "div.row",
        !stop &&
          isNews &&
          button(
            "button.primary",
            () => act("publish", { revision }),
            `Publish version ${publication.number}`,
            { disabled: !isReady },
          ),
        differences.length > 0 && button("button.small.quiet.last", discard, "Discard the changes"),
      ),
    ),
  ];
}

function version({ number, design, made }, { current, versions }) {
  const otherDesign = design !== versions.find((each) => each.number === current).design;
  const text = [
    `Newcomers will get version ${number}. Everyone who has begun keeps their version.`,
    otherDesign
      ? " Its design differs, so it is balanced and counted towards the target on its own."
      : "",
  ];
  const restore = () =>
    confirm(`Restore version ${number}?`, text, "Restore it", () =>
      act("restore", { version: number }),
    );
  const named = (verb) => ({ "aria-label": `${verb} version ${number}` });
  const name = decodeURIComponent(location.pathname.split("/").at(-2));
  return h(
    "tr",
    h(
      "th",
      { scope: "row" },
      `Version ${number} `,
      number === current && h("span.badge.open", "Current"),
    ),
    h("td", made),
    h("td", design),
    h(
      "td",
      h(
        "div.row.end",
        number !== current && action("button.small", restore, "Restore", named("Restore")),
        h(
          "a.button.small",
          { href: address(page.root, { copy: `${name}/${number}` }), ...named("Copy") },
          "Copy",
        ),
        h(
          "a.button.small",
          {
            href: address("folder.zip", { version: number }),
            download: true,
            ...named("Download"),
          },
          "Download",
        ),
      ),
    ),
  );
}

function history(review) {
  const headings = ["Version", "Published (UTC)", "Design"].map((text) =>
    h("th", { scope: "col" }, text),
  );
  return card(
    "Versions",
    "Each downloads as the folder that blick serve takes.",
    h(
      "table",
      h(
        "thead",
        h("tr", headings, h("th", { scope: "col" }, h("span.visually-hidden", "Actions"))),
      ),
      h(
        "tbody",
        review.versions.map((each) => version(each, review)),
      ),
    ),
  );
}

function housekeeping({ current, archived }) {
  const archive = () =>
    confirm(
      "Archive the study?",
      "It takes no newcomers. People who have begun can finish, and all data is kept.",
      "Archive it",
      () => act("archive"),
    );
  const erase = () =>
    confirm(
      "Delete the draft?",
      "Its texts and pictures go too. This cannot be undone.",
      "Delete it",
      () => act("delete"),
    );
  return h(
    "div.row",
    !readOnly &&
      h(
        "a.button.small",
        { href: address("folder.zip", source), download: true },
        "Download the draft",
      ),
    !current && button("button.small", erase, "Delete the draft"),
    current && !archived && button("button.small", archive, "Archive the study"),
    archived &&
      button("button.small", () => act("archive", { undo: "" }), "Take it out of the archive"),
  );
}

export const publish = {
  title: readOnly ? "Versions" : "Publish",
  owns: () => false,
  enter: () => Object.assign(state, { review: null, askedAt: null }),
  view() {
    if (state.askedAt !== draft.revision && !draft.unsaved) fetchReview();
    const { review } = state;
    if (!review) return h("p.empty", "Looking the study over…");
    return [
      !readOnly && publishing(review),
      review.current && history(review),
      housekeeping(review),
    ];
  },
};
