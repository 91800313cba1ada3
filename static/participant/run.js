// Takes an enrolled participant through the steps that have no answer yet, to the end screen.

import { setNotice, setProgress } from "./frame.js";
import { loadKinds } from "./kinds.js";
import { prepare } from "./media.js";
import { Scene } from "./scene.js";
import { showFault, showFinished, showOutcome, showWaiting } from "./screens.js";
import { text } from "./texts.js";

/**
 * `queued` are the answers that were unsent when the session was asked for, and `askServer()`
 * resolves to the session as the server has it now.
 */
export async function run(session, outbox, { queued = [], askServer, onFinished }) {
  const kinds = await new Scene().until(loadKinds(session.steps));
  const steps = kinds.numbered(session.steps);
  // Later steps may build on an earlier answer, such as the examples that a learner picked.
  const values = { ...session.recalled };
  const unsent = [...queued, ...outbox.unsent];
  for (const { step, value } of unsent) values[step] ??= value;
  const rejections = new Map();
  let answered = new Set([...session.saved, ...unsent.map(({ step }) => step)]);
  let gapSince = outbox.lastAnswerTime;
  let shown = null;
  let explainSaving = null;

  Object.assign(outbox.on, {
    changed: reportUnsent,
    answered({ step, value }) {
      values[step] = value;
      answered.add(step);
      gapSince = null;
      if (step === shown) next();
    },
    rejected(step, reason) {
      answered.delete(step);
      rejections.set(step, [...(rejections.get(step) ?? []), reason]);
    },
  });
  outbox.completion = session.completion;
  outbox.send();
  steps.filter(({ step }) => !answered.has(step)).forEach(prepare);
  next();

  function reportUnsent() {
    const count = outbox.unsent.length;
    const notable = count && outbox.inTrouble && !explainSaving;
    setNotice("unsent", notable ? text("general.unsent", { count }) : null);
    const words = count ? text("saving.text", { count }) : text("saving.confirming");
    explainSaving?.(outbox.inTrouble ? `${words} ${text("saving.retrying")}` : words);
  }

  function next() {
    advance().catch(showFault);
  }

  async function advance() {
    const step = steps.find((each) => !answered.has(each.step));
    const reasons = rejections.get(step?.step) ?? [];
    shown = step?.step;
    explainSaving = null;
    setProgress(step?.progress ?? 1);
    setNotice("again", reasons.length === 1 ? text("saving.again") : null);
    if (!step) return finish();
    if (reasons.length > 1) {
      // Asking a third time without a word would be a loop with no way out.
      const retry = () => rejections.set(step.step, reasons.slice(-1)) && next();
      return showOutcome("error", { detail: reasons.at(-1), retry });
    }
    const response = await respond(step);
    values[step.step] = response.value;
    outbox.add(response);
    answered.add(step.step);
    next();
  }

  async function respond(step) {
    const scene = new Scene(step.step, {
      draft: outbox.draft(step.step),
      valueOf: (number) => values[number],
    });
    outbox.showLife(scene.signal);
    await mediaReady(step, scene);
    const value = await kinds.perform(step, scene);
    const response = { step: step.step, value, rt_ms: Math.round(scene.responseTime) };
    if (scene.awayMs) response.away_ms = Math.round(scene.awayMs);
    if (gapSince) response.gap_ms = Math.max(0, scene.firstPaintDate - gapSince);
    gapSince = null;
    return response;
  }

  async function finish() {
    if (!outbox.completion) {
      const scene = new Scene();
      explainSaving = showWaiting(scene, "saving", text("saving.title"));
      reportUnsent();
      if (!(await scene.until(outbox.send()))) return;
    }
    if (outbox.completion) {
      onFinished?.();
      return showFinished(outbox.completion);
    }
    if (answered.size < steps.length) return next();
    // Another tab got the last reply, or the server lacks steps that it once had. It knows which.
    const { saved, completion } = await askServer();
    answered = new Set(saved);
    outbox.completion = completion;
    if (!completion && answered.size >= steps.length) throw new Error("the run is not complete");
    next();
  }
}

async function mediaReady(step, scene) {
  const missing = prepare(step);
  if (!missing.length) return;
  const explain = showWaiting(scene, "loading", text("general.loading"));
  const slow = setTimeout(() => explain(text("general.no_connection")), 15_000);
  await scene.until(Promise.all(missing));
  clearTimeout(slow);
}
