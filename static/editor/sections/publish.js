/** What publishing would change, and what that means for the people already in. */

import { checks } from "../checks.js";
import { draft, readOnly, save } from "../draft.js";
import { card } from "../fields.js";
import { confirm, tellFailure } from "../overlays.js";
import { get, post } from "../server.js";
import { isUploading } from "../uploads.js";
import { button, count, h, update } from "../view.js";
import { housekeeping, versionList } from "./versions.js";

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

const difference = ({ path, summary, pieces }, describe) =>
  h(
    "div.difference",
    h("dt", path.length ? describe(path) : "Files", summary && h("span.hint", summary)),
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

function publishing(review, describe) {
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
          ? h(
              "dl.differences",
              differences.map((each) => difference(each, describe)),
            )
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

export const publish = {
  title: readOnly ? "Versions" : "Publish",
  owns: () => false,
  enter: () => Object.assign(state, { review: null, askedAt: null }),
  view(describe) {
    if (state.askedAt !== draft.revision && !draft.unsaved) fetchReview();
    const { review } = state;
    if (!review) return h("p.empty", "Looking the study over…");
    return [
      !readOnly && publishing(review, describe),
      review.current && versionList(review, act),
      housekeeping(review, act),
    ];
  },
};
