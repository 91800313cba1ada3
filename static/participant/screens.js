// The screens before and after the steps.

import { button, el, icon } from "./dom.js";
import { idParameter } from "./identity.js";
import { persist } from "./network.js";
import { prose, puppet, sheet } from "./parts/sheet.js";
import { PLAIN_FORM, submitButton, typedIn } from "./parts/typing.js";
import { Scene, screen } from "./scene.js";
import { page, study } from "./study.js";
import { text } from "./texts.js";
import { say } from "./voice.js";

// A plain link that was pasted into a service gives the service away by its id's name.
const SERVICES = [
  { key: "prolific", id: "PROLIFIC_PID", service: "Prolific", advice: "return_submission" },
  { key: "connect", id: "participantId", service: "Connect", advice: "return_submission" },
  { key: "sona", id: "survey_code", service: "SONA", advice: "cancel_sign_up" },
];
const ENDS_SUBMISSION = ["withdrawn", "paused", "closed", "declined", "full"];
const RETRY_LABELS = { error: "retry", paused: "retry", deleted: "start_again" };

export function askConsent() {
  const agree = text(study.for_children ? "consent.agree_for_child" : "consent.agree");
  return new Scene().ask((answer) =>
    sheet("consent", prose(page.consent), [
      button("agree", "button primary", () => answer(true), agree),
      button("decline", "button", () => answer(false), text("consent.decline")),
    ]),
  );
}

export function askId() {
  const box = el("input", { type: "text", id: "next-id", maxlength: 500, autocapitalize: "off" });
  const label = el("label", { for: box.id }, text("next_participant.id_label"));
  const build = (answer) => {
    const onsubmit = (event) => {
      event.preventDefault();
      if (typedIn(box)) answer(typedIn(box));
      else box.focus();
    };
    const form = el(
      "form",
      { ...PLAIN_FORM, onsubmit },
      el("div", { class: "prose" }, el("h1", {}, text("next_participant.id_title"))),
      el("div", { class: "field" }, label, box),
      el("div", { class: "actions" }, submitButton()),
    );
    return sheet("next_id", form);
  };
  return new Scene().ask(build, { onPaint: () => box.focus() });
}

/** Shows that something is under way. Returns a function that changes the explanation. */
export function showWaiting(scene, name, title, explanation = "") {
  const status = el("p", { role: "status" }, explanation);
  const dots = el("div", { class: "dots" }, el("i"), el("i"), el("i"));
  scene.show(screen(name, "waiting", dots, el("h1", {}, title), status));
  return (words) => status.textContent !== words && (status.textContent = words);
}

/** The code and the way back to the recruiting site, if the study has either. */
function claim({ code, url } = {}, label) {
  if (!code && !url) return null;
  const copy = async ({ currentTarget }) => {
    // If the browser refuses, the code is at least selected for copying by hand.
    getSelection().selectAllChildren(document.querySelector(".code"));
    const copied = await navigator.clipboard.writeText(code).then(
      () => true,
      () => false,
    );
    if (copied) currentTarget.textContent = text("finished.copied");
  };
  // The study may stand in a survey's frame, where the service's page would not open.
  const wayOut = { href: url, rel: "noreferrer", target: "_top" };
  return el(
    "div",
    { class: "claim" },
    code && el("p", {}, el("span", {}, label), el("strong", { class: "code", dir: "ltr" }, code)),
    code && navigator.clipboard && button("copy", "button small", copy, text("finished.copy")),
    url && el("a", { class: "button primary", ...wayOut }, text("finished.return")),
  );
}

/** What to do at the recruiting service, for someone who leaves without a code. */
function submissionAdvice() {
  const from = SERVICES.find(({ key, id }) =>
    study.service === "link" ? id === idParameter() : key === study.service,
  );
  return from && el("p", {}, text(`outcomes.${from.advice}`, from));
}

/** Waits for the server first: without it a reload would end on the browser's error page. */
async function reload() {
  const scene = new Scene();
  const explain = showWaiting(scene, "connecting", text("general.connecting"));
  const reach = async (signal) => {
    if (!(await fetch(location.href, { signal })).ok) throw new Error("not now");
  };
  const onTrouble = () => explain(text("general.no_connection"));
  await persist(reach, { onTrouble, signal: scene.signal });
  location.reload();
}

/** `name` is that of a title and text under [outcomes] in texts.toml. Returns its scene. */
export function showOutcome(name, { note, detail, retry = reload } = {}) {
  const wayBack = claim(page.outcomes[name], text("outcomes.code"));
  const content = el(
    "div",
    { class: "prose" },
    el("h1", {}, text(`outcomes.${name}_title`)),
    el("p", {}, note ?? text(`outcomes.${name}_text`)),
    detail &&
      el("p", { class: "detail", lang: "en", dir: "ltr" }, detail.message ?? String(detail)),
    wayBack ?? (ENDS_SUBMISSION.includes(name) && submissionAdvice()),
  );
  const label = RETRY_LABELS[name];
  const actions = label
    ? [button("retry", "button primary", retry, text(`outcomes.${label}`))]
    : [];
  const scene = new Scene();
  scene.show(sheet(name, content, actions));
  return scene;
}

/** A fault must not leave someone before a dead screen. Trying again resumes the run. */
export function showFault(error) {
  console.error(error);
  showOutcome("error", { detail: error });
}

export async function showFinished(completion) {
  const debrief = prose(completion.debrief);
  const words = [text("finished.saved"), !completion.url && text("finished.close")];
  const saved = el("p", { class: "saved" }, icon("tick"), words.filter(Boolean).join(" "));
  const receipt = el("div", {}, saved, claim(completion, text("finished.code")));
  if (!study.for_children) {
    debrief.querySelector("h1").after(receipt);
    return new Scene().show(sheet("finished", debrief));
  }
  const stars = Array.from({ length: 6 }, () => el("i"));
  await new Scene().show(
    screen(
      "finished",
      "farewell",
      el("div", { class: "stars" }, stars, puppet()),
      el("h1", {}, text("finished.child")),
      receipt,
      el("details", { class: "card" }, el("summary", {}, text("finished.for_adult")), debrief),
    ),
  );
  say("finished.child");
}
