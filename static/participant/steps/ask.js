// Is this object one too? The puppet reacts alike to either answer. Value: true or false.

import { button, el, icon } from "../dom.js";
import { exampleRow, frame } from "../parts/board.js";
import { speech } from "../parts/sheet.js";
import { screen } from "../scene.js";
import { study } from "../study.js";
import { rich, text } from "../texts.js";
import { say } from "../voice.js";

// Children drum on buttons: theirs wake only once there has been time to look.
const CHILD_LOOKS_MS = 700;

export function ask(step, scene) {
  const speak = () => say("ask.question", step);
  const replies = [];
  const build = (answer) => {
    for (const [name, symbol, value] of [
      ["yes", "tick", true],
      ["no", "cross", false],
    ]) {
      const label = el("span", {}, text(`ask.${name}`));
      replies.push(button(name, `big-button ${name}`, () => answer(value), icon(symbol), label));
      replies.at(-1).disabled = study.for_children;
    }
    const listen = button("listen", "listen", speak, icon("sound"));
    listen.setAttribute("aria-label", text("ask.listen"));
    return screen(
      "ask",
      "asking",
      speech(el("h1", {}, rich("ask.question", step)), study.speech && listen),
      !step.sequence && exampleRow(step.examples),
      el("div", { class: "single" }, frame(step.objects[0], text("labels.picture", step))),
      el("div", { class: "replies" }, replies),
    );
  };
  const onPaint = async () => {
    speak();
    await scene.wait(CHILD_LOOKS_MS);
    for (const reply of replies) reply.disabled = false;
  };
  return scene.ask(build, { onPaint });
}
