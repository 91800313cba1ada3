// One person's visit: consent, enrolling or resuming, and every way of leaving.

import { setNotice, setPreview, setProgress, setTools } from "./frame.js";
import { forgetToken, linkToken, makeToken, ownToken, params } from "./identity.js";
import { Refusal, post } from "./network.js";
import { Outbox, tokensWithUnsent } from "./outbox.js";
import { run } from "./run.js";
import { Scene } from "./scene.js";
import { askConsent, showFault, showOutcome, showWaiting } from "./screens.js";
import { fragileKeys } from "./storage.js";
import { page, useVersion } from "./study.js";
import { text } from "./texts.js";

const TURNED_AWAY = ["paused", "closed", "full", "duplicate", "no_id"];
const outboxes = new Map();

function outboxOf(token) {
  if (!outboxes.has(token)) outboxes.set(token, new Outbox(token));
  return outboxes.get(token);
}

export async function visit() {
  useVersion({});
  clearFrame();
  setPreview(false);
  const token = linkToken() ?? ownToken();
  sendEarlierRuns(token);
  if (linkToken() !== null && !/^[0-9a-f]{32}$/.test(token)) return showOutcome("bad_link");
  if (token) await join(outboxOf(token), false);
  else await welcome();
}

/** `unknown` is the outbox of a token that this browser holds and the server does not know. */
async function welcome(unknown) {
  clearFrame();
  if (page.state !== "open") return showOutcome(page.state);
  if (!(await askConsent())) return leave("declined");
  // Another tab may have enrolled meanwhile. But answers to a lost plan must not join a new one.
  const spent = unknown?.lastAnswerTime && unknown.token === ownToken();
  await join(outboxOf((!spent && ownToken()) || makeToken()), true);
}

async function join(outbox, consent) {
  if (outbox.isWithdrawing) return withdraw(outbox);
  const offerTools = () =>
    setTools({ next_participant: nextParticipantTool(), withdraw: () => withdraw(outbox) });
  const refused = (refusal) => endWith(refusal, outbox);
  outbox.on = { withdrawing: () => withdraw(outbox) };
  offerTools();
  // Read before asking: another tab may deliver these while the server's reply is on its way.
  const queued = outbox.unsent.map(({ step }) => step);
  try {
    const session = await enrol(outbox.token, consent);
    useVersion(session);
    offerTools();
    setPreview(session.preview);
    setNotice("storage", fragileKeys().length ? text("general.no_storage") : null);
    outbox.on.refused = refused;
    await run({ ...session, saved: [...session.saved, ...queued] }, outbox, () =>
      enrol(outbox.token, false).catch((refusal) => new Promise(() => refused(refusal))),
    );
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (error.code === "no_consent" && linkToken() === null) await welcome(outbox);
    else refused(error);
  }
}

function enrol(token, consent) {
  const scene = new Scene();
  const explain = showWaiting(scene, "connecting", text("general.connecting"));
  const device = {
    width: innerWidth,
    height: innerHeight,
    touch: navigator.maxTouchPoints > 0,
    automated: Boolean(navigator.webdriver),
  };
  const path = `studies/${encodeURIComponent(page.study)}/participants`;
  const onTrouble = () => explain(text("general.no_connection"));
  return post(path, token, { consent, params, device }, { onTrouble, signal: scene.signal });
}

function endWith(refusal, outbox) {
  outbox.on = {};
  if (refusal.code === "gone") {
    outbox.erase();
    leave("withdrawn");
  } else if (TURNED_AWAY.includes(refusal.code)) {
    forgetToken();
    leave(refusal.code);
  } else if (linkToken() !== null && ["no_consent", "other_study"].includes(refusal.code)) {
    leave("bad_link");
  } else {
    showFault(refusal);
  }
}

function withdraw(outbox) {
  outbox.on = {};
  clearFrame();
  setTools({ next_participant: nextParticipantTool() });
  const scene = new Scene();
  const [title, explanation] = [text("withdraw.working_title"), text("withdraw.working_text")];
  const explain = showWaiting(scene, "withdrawing", title, explanation);
  const done = outbox.withdraw(() => explain(text("general.no_connection")));
  scene.until(done).then(() => leave("withdrawn"), showFault);
}

function leave(outcome) {
  clearFrame();
  setTools({ next_participant: nextParticipantTool() });
  showOutcome(outcome);
}

function clearFrame() {
  setTools({});
  setProgress(null);
  for (const notice of ["again", "unsent", "storage"]) setNotice(notice, null);
}

const nextParticipantTool = () => page.shared_device && nextParticipant;

function nextParticipant() {
  forgetToken();
  for (const outbox of outboxes.values()) outbox.on = {};
  // Loading the page again brings the latest consent text, but only a working link allows it.
  if (navigator.onLine && !tokensWithUnsent().size) location.reload();
  else visit().catch(showFault);
}

/** Goes on sending for everyone else who has used this browser. */
function sendEarlierRuns(currentToken) {
  const earlier = [...tokensWithUnsent()].filter((token) => token !== currentToken).map(outboxOf);
  const changed = () => {
    const stuck = earlier.filter((outbox) => outbox.inTrouble);
    const count = stuck.reduce((sum, outbox) => sum + outbox.unsent.length, 0);
    setNotice("earlier", count ? text("next_participant.unsent", { count }) : null);
  };
  const rejected = () => setNotice("refused", text("next_participant.refused"));
  for (const outbox of earlier) {
    outbox.on = { changed, rejected };
    if (outbox.isWithdrawing) outbox.withdraw().catch(console.error);
    else outbox.send();
  }
  changed();
}
