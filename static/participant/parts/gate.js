import { el } from "../dom.js";
import { screen } from "../scene.js";
import { text } from "../texts.js";
import { onward, puppet } from "./sheet.js";

/** Waits until the participant is ready. The tap also lets the browser start sound. */
export function waitForTap(scene, { title, label = text("teach.start"), onPaint } = {}) {
  const heading = el("h1", {}, title ?? text("general.ready"));
  const build = (answer) =>
    screen("gate", "gate", puppet(), heading, onward(label, answer, "play"));
  return scene.ask(build, { onPaint });
}
