// Screens that wait for a tap, which is also what lets a browser start sound.

import { el } from "../dom.js";
import { screen } from "../scene.js";
import { isAway, whenInSight } from "../sight.js";
import { line, text } from "../texts.js";
import { needsTap, speak } from "../voice.js";
import { onward, puppet } from "./sheet.js";

/** Waits until the participant is ready. */
export function waitForTap(scene, title = line("general.ready"), label = text("teach.start")) {
  const build = (answer) =>
    screen("gate", "gate", puppet(), el("h1", {}, title.words), onward(label, answer, "play"));
  return scene.ask(build, { onPaint: () => needsTap() || speak(title) });
}

/** `scene.ask`, with the lines said aloud if the study has speech, and again if cut short. */
export async function askAloud(scene, lines, build, { onKey, onPaint } = {}) {
  if (needsTap()) await waitForTap(scene);
  const sayInFull = async () => {
    await scene.until(speak(...lines));
    if (isAway()) scene.until(whenInSight()).then(sayInFull);
  };
  const start = () => {
    sayInFull();
    onPaint?.();
  };
  return scene.ask(build, { onKey, onPaint: start });
}
