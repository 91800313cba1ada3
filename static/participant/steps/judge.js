// A graded answer about one object, such as confidence or typicality. Value: 1 to the step's scale.

import { askAboutObject, withEarlierPicks } from "../parts/object-question.js";
import { pressDigit, scale } from "../parts/scale.js";

export function judge(planned, scene, steps) {
  const step = withEarlierPicks(planned, scene, steps);
  // The usual ends speak of the word, which a lab's own question may not.
  const controls = (answer) => scale(step.scale, step.prompt ? "scale" : "judge", answer, step);
  return askAboutObject(step, scene, "judge.question", controls, { onKey: pressDigit });
}
