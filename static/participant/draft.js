// The preview of a study that is not published. The page holds the run, and nothing is saved.

import { setPreview } from "./frame.js";
import { askConsent, showOutcome } from "./screens.js";
import { page, useVersion } from "./study.js";

const nowhere = {
  on: {},
  unsent: [],
  add() {},
  send() {},
  showLife() {},
  draft: () => ({ read: () => null, write() {} }),
};

export async function previewDraft({ session, completion }) {
  useVersion({});
  setPreview(true);
  if (page.state === "open" && !(await askConsent())) return showOutcome("declined");
  useVersion(session);
  const { run } = await import("./run.js");
  await run({ ...session, completion }, nowhere, {});
}
