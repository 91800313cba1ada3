// Examples shown one at a time.

import { el } from "../dom.js";
import { screen } from "../scene.js";
import { rich, text } from "../texts.js";
import { exampleRow } from "./board.js";
import { waitForTap } from "./gate.js";
import { speech } from "./sheet.js";

// Without a blank, a single example's two showings would merge into one.
const BLANK_MS = 250;

/** Shows each frame in turn, for `each_ms` or until `onShow(index)` resolves, whichever is later. */
export async function flash(scene, frames, { each_ms, passes }, onShow) {
  for (let index = 0; index < passes * frames.length; index++) {
    const { classList } = frames[index % frames.length];
    await scene.wait(BLANK_MS);
    classList.remove("covered");
    await scene.until(Promise.all([scene.wait(each_ms), onShow?.(index)]));
    classList.add("covered");
  }
}

export function coveredRow(examples) {
  const row = exampleRow(examples);
  for (const frame of row.children) frame.classList.add("covered");
  return row;
}

/** Plays the step's examples, and again if the tab was hidden and they were missed. */
export async function playSequence(step, scene) {
  let awayBefore;
  do {
    await waitForTap(scene, { title: text("sequence.ready"), label: text("sequence.start") });
    awayBefore = scene.awayMs;
    const row = coveredRow(step.examples);
    await scene.show(
      screen("sequence", "theatre", speech(el("h1", {}, rich("sequence.example", step))), row),
    );
    await flash(scene, row.children, step.sequence);
  } while (scene.awayMs > awayBefore);
}
