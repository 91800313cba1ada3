/** A study's versions, its archive, and the draft as a whole. `act(name, query)` calls the server. */

import { page, readOnly, source } from "../draft.js";
import { action, card } from "../fields.js";
import { confirm } from "../overlays.js";
import { address } from "../server.js";
import { button, h } from "../view.js";

function version({ number, design, made }, { current, versions }, act) {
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

export function versionList(review, act) {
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
        review.versions.map((each) => version(each, review, act)),
      ),
    ),
  );
}

export function housekeeping({ current, archived }, act) {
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
