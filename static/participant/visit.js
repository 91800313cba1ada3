// One person's visit: consent, enrolling or resuming, and every way of leaving.

import { earlierPeople, outboxOf, sendEarlierRuns } from "./earlier.js";
import { clearFrame, confirmAction, setNotice, setPreview, setTools } from "./frame.js";
import * as identity from "./identity.js";
import { signOfLife } from "./life.js";
import { Refusal, post } from "./network.js";
import { Scene } from "./scene.js";
import { askConsent, askId, showFault, showOutcome, showWaiting } from "./screens.js";
import { fragileKeys } from "./storage.js";
import { page, refreshPage, study, studyPath, useVersion } from "./study.js";
import { text } from "./texts.js";

const TURNED_AWAY = ["paused", "closed", "full", "duplicate", "no_id"];
const ASK_AGAIN_MS = 10_000;
// A hold lapses after 3 minutes of silence, and the last sign of life can be a moment old.
const TIMES_TO_ASK = 20;
let joined = null;

addEventListener("recordingfailed", () => {
  setNotice("recording", text("general.no_recording"));
  joined?.flag("unplayed_recording");
});

export async function visit() {
  const token = identity.linkToken() ?? identity.deviceToken();
  const parameter =
    identity.linkToken() === null && page.shared_device && identity.blankIdParameter();
  startAfresh(parameter ? null : token);
  if (parameter) {
    identity.setId(parameter, await askId());
    return visitAgain();
  }
  if (identity.linkToken() !== null && !/^[0-9a-f]{32}$/.test(token)) return leave("bad_link");
  if (token) return join(outboxOf(token), false);
  // The link's id and session are those of a run that began in another browser.
  if (page.state === "resume") return join(outboxOf(identity.makeToken()), false);
  return welcome();
}

function startAfresh(token) {
  joined = null;
  useVersion({});
  clearFrame();
  setPreview(false);
  sendEarlierRuns(token);
}

/** Never by loading the page again, which without a server would end on the browser's error. */
async function visitAgain(notice = null) {
  startAfresh(null);
  const scene = new Scene();
  showWaiting(scene, "connecting", text("general.connecting"));
  // Without a server, enrolling will tell what holds.
  if (!(await scene.until(refreshPage()))) page.state = "open";
  visit().catch(showFault);
  setNotice("changed", notice && text(notice));
}

/** `unknown` is the outbox of a token that this browser holds and the server does not know. */
async function welcome(unknown) {
  clearFrame();
  if (TURNED_AWAY.includes(page.state)) return turnAway(page.state);
  // Answers to a plan that the server has lost must not join a new one.
  const spent = unknown?.lastAnswerTime && unknown.token;
  const agreed = await askConsent();
  // Another tab may have agreed meanwhile.
  const token = identity.deviceToken() !== spent && identity.deviceToken();
  if (agreed) return join(outboxOf(token || identity.makeToken()), true);
  if (!token) return decline();
  return (await confirmAction("withdraw"))
    ? withdraw(outboxOf(token))
    : join(outboxOf(token), false);
}

/** Says that nothing is stored, unless this id has begun in another browser meanwhile. */
async function decline() {
  if (identity.idParameter()) await new Scene().until(refreshPage());
  return ["resume", "duplicate"].includes(page.state) ? visit() : leave("declined");
}

async function join(outbox, consent) {
  if (outbox.isWithdrawing) return withdraw(outbox);
  const offerTools = (shared) =>
    setTools({ next_participant: shared && nextParticipant, withdraw: () => withdraw(outbox) });
  const refused = (refusal) => endWith(refusal, outbox);
  outbox.on = { withdrawing: () => withdraw(outbox) };
  clearFrame();
  // A token that has yet to join a run from another browser could not delete that run.
  if (page.state !== "resume") offerTools(page.shared_device);
  // Read before asking: another tab may deliver these while the server's reply is on its way.
  const queued = outbox.unsent;
  try {
    const { session, run } = await enrol(outbox.token, consent);
    joined = outbox;
    outbox.isUnderWay = page.shared_device;
    if (!consent && !session.completion) signOfLife(outbox.token);
    useVersion(session);
    offerTools(study.shared_device);
    setPreview(session.preview);
    setNotice("storage", fragileKeys().length ? text("general.no_storage") : null);
    outbox.on.refused = refused;
    await run(session, outbox, {
      queued,
      askServer: () =>
        enrol(outbox.token, false).then(
          (again) => again.session,
          (refusal) => new Promise(() => refused(refusal)),
        ),
      onFinished() {
        outbox.isUnderWay = false;
        offerTools(isShared());
      },
    });
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (error.code === "no_consent" && identity.linkToken() === null) await welcome(outbox);
    else refused(error);
  }
}

async function enrol(token, consent) {
  const scene = new Scene();
  const explain = showWaiting(scene, "connecting", text("general.connecting"));
  const body = {
    consent,
    version: page.version,
    params: identity.params(),
    device: {
      width: innerWidth,
      height: innerHeight,
      touch: navigator.maxTouchPoints > 0,
      automated: Boolean(navigator.webdriver),
    },
    ...earlierPeople(token, page.shared_device),
  };
  const onTrouble = () => explain(text("general.no_connection"));
  const reply = post(`${studyPath}/participants`, token, body, { onTrouble, signal: scene.signal });
  const [session, { run }] = await scene.until(Promise.all([reply, import("./run.js")]));
  return { session, run };
}

function endWith(refusal, outbox) {
  outbox.on = {};
  if (refusal.code === "gone") {
    outbox.erase();
    if (outbox.hasWithdrawn) return leave("withdrawn");
    identity.forgetToken();
    leave("deleted", { retry: () => visitAgain() });
  } else if (refusal.code === "outdated") {
    identity.forgetToken();
    visitAgain("consent.changed");
  } else if (TURNED_AWAY.includes(refusal.code)) {
    identity.forgetToken();
    turnAway(refusal.code, { isNews: true });
  } else if (
    identity.linkToken() !== null &&
    ["no_consent", "other_study"].includes(refusal.code)
  ) {
    leave("bad_link");
  } else {
    showFault(refusal);
  }
}

function withdraw(outbox) {
  outbox.on = {};
  offerOnlyNextParticipant();
  const scene = new Scene();
  const [title, explanation] = [text("withdraw.working_title"), text("withdraw.working_text")];
  const explain = showWaiting(scene, "withdrawing", title, explanation);
  const done = outbox.withdraw(() => explain(text("general.no_connection")));
  scene.until(done).then(() => leave("withdrawn"), showFault);
}

function leave(outcome, options) {
  offerOnlyNextParticipant();
  return showOutcome(outcome, options);
}

/** A service's replacement can come before the hold of the one who gave up has lapsed. */
async function turnAway(state, { isNews = false } = {}) {
  if (state === "full" && isNews) await new Scene().until(refreshPage());
  if (state !== "full" || !page.may_reopen) return leave(state);
  const scene = leave("full", { note: text("outcomes.full_for_now") });
  for (let times = 0; times < TIMES_TO_ASK && page.may_reopen; times++) {
    await scene.wait(ASK_AGAIN_MS);
    if ((await scene.until(refreshPage())) && page.state !== "full") return visit();
  }
  leave("full");
}

// Once someone is done, a device that has become shared since they began must not stay theirs.
const isShared = () => study.shared_device || page.shared_device;

function offerOnlyNextParticipant() {
  clearFrame();
  setTools({ next_participant: isShared() && nextParticipant });
}

function nextParticipant() {
  joined?.dropDrafts();
  identity.clearForNextPerson();
  visitAgain();
}
