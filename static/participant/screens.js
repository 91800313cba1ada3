// The screens before and after the steps.

import { button, el, icon } from "./dom.js";
import { prose, puppet, sheet } from "./parts/sheet.js";
import { Scene, screen } from "./scene.js";
import { page, study } from "./study.js";
import { text } from "./texts.js";
import { say } from "./voice.js";

export function askConsent() {
  const agree = text(study.for_children ? "consent.agree_for_child" : "consent.agree");
  return new Scene().ask((answer) =>
    sheet("consent", prose(page.consent), [
      button("agree", "button primary", () => answer(true), agree),
      button("decline", "button", () => answer(false), text("consent.decline")),
    ]),
  );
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
  return el(
    "div",
    { class: "claim" },
    code && el("p", {}, el("span", {}, label), el("strong", { class: "code", dir: "ltr" }, code)),
    code && navigator.clipboard && button("copy", "button small", copy, text("finished.copy")),
    url &&
      el("a", { class: "button primary", href: url, rel: "noreferrer" }, text("finished.return")),
  );
}

/** `name` is that of a title and text under [outcomes] in texts.toml. */
export function showOutcome(name, { detail, retry = () => location.reload() } = {}) {
  const content = el(
    "div",
    { class: "prose" },
    el("h1", {}, text(`outcomes.${name}_title`)),
    el("p", {}, text(`outcomes.${name}_text`)),
    detail &&
      el("p", { class: "detail", lang: "en", dir: "ltr" }, detail.message ?? String(detail)),
    claim(page.outcomes[name], text("outcomes.code")),
  );
  const mayPass = name === "error" || name === "paused";
  const actions = mayPass ? [button("retry", "button primary", retry, text("outcomes.retry"))] : [];
  new Scene().show(sheet(name, content, actions));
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
