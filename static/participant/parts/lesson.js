// A trial's evidence on the screens with a grid.

import { study } from "../study.js";
import { demonstrate } from "./demonstration.js";
import { evidenceOf, statements } from "./evidence.js";
import { speech } from "./sheet.js";

/** Comes before the grid, if the evidence is timed or has to be heard. */
export async function introduce(step, scene) {
  const isNeeded = (step.sequence || study.speech) && evidenceOf(step).length;
  if (isNeeded) await demonstrate("sequence", step, scene);
}

/** Stands beside the grid: the puppet, with the evidence unless that was timed. */
export const lesson = (step) => speech(step.sequence ? [] : statements(step));
