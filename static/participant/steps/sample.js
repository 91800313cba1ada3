// The learner picks further examples, the puppet agrees with any, and an ordinary choice follows.
// Value: {picked, chosen, pick_ms}.

import { el } from "../dom.js";
import { board } from "../parts/board.js";
import { evidenceFrame, statement, withPicks } from "../parts/evidence.js";
import { askAloud } from "../parts/gate.js";
import { introduce, lesson } from "../parts/lesson.js";
import { picker, pickingLines } from "../parts/picking.js";
import { bubble, counter, speech } from "../parts/sheet.js";
import { comment, firstAnswer } from "../parts/verdict.js";
import { screen } from "../scene.js";
import { choose } from "./choose.js";

export const weight = 9;
export const countedWith = "choose";

async function pickExamples(step, scene, { request, hint }) {
  await introduce(step, scene);
  return askAloud(scene, [request, hint], (answer) =>
    board("sample", {
      lesson: lesson(step),
      question: [
        el("h1", {}, request.nodes),
        el("p", { class: "hint" }, hint.nodes),
        counter(step),
      ],
      ...picker(step, step.candidates, answer),
    }),
  );
}

function agree(step, scene, picked, { agreement }) {
  const group = { role: "example" };
  const frames = picked.map((object, index) => evidenceFrame(group, object, index));
  // Examples that come one at a time are never shown together.
  const row = !step.sequence && el("div", { class: "trays bare" }, statement(group, [], frames));
  const praise = speech(bubble(el("h1", {}, agreement.nodes)));
  return comment(scene, [agreement], (next) => screen("confirmed", "theatre", praise, row, next));
}

export async function sample(step, scene) {
  const lines = pickingLines(step);
  const { value: picked, ms } = await firstAnswer(scene, () => pickExamples(step, scene, lines));
  await agree(step, scene, picked, lines);
  const chosen = await choose(withPicks(step, picked), scene);
  return { picked, chosen, pick_ms: ms };
}
