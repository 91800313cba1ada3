// The puppet goes through a trial's evidence, one naming at a time.

import { el } from "../dom.js";
import { screen } from "../scene.js";
import { study } from "../study.js";
import { line, text } from "../texts.js";
import { speak } from "../voice.js";
import { displayBoard, markInPlace } from "./display.js";
import { captionOf, evidenceFrame, evidenceOf, statement } from "./evidence.js";
import { waitForTap } from "./gate.js";
import { grid } from "./pictures.js";
import { bubble, speech } from "./sheet.js";

// Long enough for an adult to read the caption aloud where there is no sound.
const NAMING_MS = 2200;
const BREATH_MS = 400;
// Without a blank, a single example's two showings would merge into one.
const BLANK_MS = 250;

const isConversation = (step) => step.kind === "teach" || study.speech;

function exampleKey(step, objects, index) {
  if (!isConversation(step))
    return objects.indexOf(objects[index]) < index ? "sequence.repeated" : "sequence.example";
  // One example named three times and three named once get the very same sentences.
  return `teach.${index === 0 ? "first" : index === objects.length - 1 ? "last" : "again"}`;
}

/** Each naming in turn: of which object, in which group, and with what words. */
function namingsOf(step, groups) {
  return groups.flatMap((group) => {
    const isExample = group.role === "example";
    const times = (isExample && step.labellings) || 1;
    const objects = group.objects.flatMap((object) => Array(times).fill(object));
    return objects.map((object, index) => {
      const key = isExample ? exampleKey(step, objects, index) : `teach.${group.role}`;
      return { group, object, words: line(key, group) };
    });
  });
}

// A setting is a screen's `node`, with `frameOf(naming)` and `reveal(naming)`.

function theatre(name, step, groups, caption, footer) {
  const trays = new Map(
    groups.map((group) => {
      const objects = [...new Set(group.objects)];
      const frames = objects.map((object, index) => evidenceFrame(group, object, index));
      const node = statement(group, captionOf(group, objects.length), frames);
      for (const each of [node, ...frames]) each.classList.add("covered");
      return [group, { node, objects, frames }];
    }),
  );
  // The trays' captions tell several roles apart once the puppet has moved on.
  const classes = groups.length > 1 && !step.sequence ? "trays" : "trays bare";
  const row = el(
    "div",
    { class: classes },
    groups.map((group) => trays.get(group).node),
  );
  return {
    node: screen(name, "theatre", speech(caption), row, footer),
    frameOf({ group, object }) {
      const { objects, frames } = trays.get(group);
      return frames[objects.indexOf(object)];
    },
    reveal({ group }) {
      const { node, frames } = trays.get(group);
      for (const each of [node, ...frames]) each.classList.remove("covered");
    },
  };
}

function display(name, step, groups, caption, footer) {
  const choices = grid(step.display);
  return {
    node: displayBoard(name, step, { bubble: caption, choices, footer }),
    frameOf: ({ object }) => choices.tiles.get(object),
    reveal: ({ group, object }) => markInPlace(choices.tiles.get(object), group),
  };
}

/** Each picture is shown alone, for `each_ms` or until it has been named, whichever is longer. */
function* flashed(scene, { frameOf }, namings, announce, { each_ms, passes }) {
  for (const naming of Array(passes).fill(namings).flat()) {
    const { classList } = frameOf(naming);
    yield scene.wait(BLANK_MS);
    classList.remove("covered");
    yield Promise.all([announce(naming), scene.wait(each_ms)]);
    classList.add("covered");
  }
}

/** The pictures stay, and each stands out while it is named. */
function* pointedOut(scene, { frameOf, reveal }, namings, announce) {
  for (const naming of namings) {
    const { classList } = frameOf(naming);
    reveal(naming);
    classList.add("named");
    yield Promise.all([announce(naming), scene.wait(NAMING_MS)]);
    classList.remove("named");
    yield scene.wait(BREATH_MS);
  }
}

/** Resolves to whether the participant had it in sight to its end. */
async function playOnce(name, step, scene, footer) {
  const groups = evidenceOf(step);
  const namings = namingsOf(step, groups);
  const heading = el("h1", { "aria-live": "polite" });
  const caption = bubble(heading);
  const write = ({ group, words }) => {
    heading.replaceChildren(...words.nodes);
    caption.dataset.role = group.role;
  };
  const announce = (naming) => {
    write(naming);
    setting.frameOf(naming).scrollIntoView({ block: "nearest" });
    return speak(naming.words);
  };
  const setting = (step.display ? display : theatre)(name, step, groups, caption, footer);
  write(namings[0]);
  await scene.show(setting.node);
  const beats = step.sequence ? flashed : pointedOut;
  const wasSeen = await scene.play(beats(scene, setting, namings, announce, step.sequence));
  // The last "this" would otherwise seem to be about every picture.
  if (groups.length > 1) write({ group: { role: "example" }, words: line("general.ready") });
  return wasSeen;
}

/**
 * The participant starts it, and starts it again after missing any of it. `name` is the screen's,
 * and `footer` goes at its foot.
 */
export async function demonstrate(name, step, scene, footer) {
  const [title, label] = isConversation(step)
    ? ["teach.ready", "teach.start"]
    : ["sequence.ready", "sequence.start"];
  do await waitForTap(scene, line(title), text(label));
  while (!(await playOnce(name, step, scene, footer)));
}
