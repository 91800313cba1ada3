/** Adding pictures, and sorting them into categories by sight. */

import { checks, problemNotes } from "../checks.js";
import { draft, readOnly, set } from "../draft.js";
import { action, card, idOf, notesAt } from "../fields.js";
import { setting } from "../forms.js";
import {
  LEVELS,
  OBJECT_COLUMNS,
  arrowKeys,
  categoryBox,
  isExample,
  objects,
  taxonomy,
  tileContent,
} from "../objects.js";
import { pasteButton } from "../pasting.js";
import { addRow } from "../rows.js";
import { OBJECTS, ROWS, isWithin } from "../trees.js";
import { dropping, pictureButton, stemOf, unused, uploadPictures } from "../uploads.js";
import { button, count, h } from "../view.js";
import { moveTo, select, selectionBar, selected } from "./selection.js";

let lastClicked = null;

const addObject = (place) => (image, file) => {
  if (!draft.get(OBJECTS)) {
    set([OBJECTS], {
      columns: Object.fromEntries(OBJECT_COLUMNS.map((c) => [c, true])),
      [ROWS]: {},
    });
  }
  const taken = new Set(objects().map(({ object }) => object?.toLowerCase()));
  const object = unused(stemOf(file), (name) => taken.has(name.toLowerCase()));
  addRow([OBJECTS], { object, set: "test", ...place, image });
};

/** With Shift, a click also takes the tiles since the last one. */
function toggle({ shiftKey }, id) {
  const ids = [...document.querySelectorAll(".sorting .tile")].map(({ dataset }) => dataset.row);
  const ends = [ids.indexOf(id), ids.indexOf(shiftKey ? lastClicked : id)].filter((at) => at >= 0);
  select(ids.slice(Math.min(...ends), Math.max(...ends) + 1), !selected.has(id));
  lastClicked = id;
}

async function goToBar(event, id) {
  event.preventDefault();
  await select([id], true);
  document.querySelector("#selection input[name]").focus({ preventScroll: true });
}

function tile(item, faulty) {
  const ondragstart = ({ dataTransfer }) => {
    dataTransfer.setData("application/x-blick", selected.has(item.id) ? "" : item.id);
  };
  return h(
    "button.tile",
    {
      type: "button",
      id: idOf([OBJECTS, ROWS, item.id]),
      class: faulty.has(item.id) && "faulty",
      "data-row": item.id,
      "aria-pressed": selected.has(item.id),
      draggable: String(!readOnly),
      onclick: (event) => toggle(event, item.id),
      onkeydown: (event) => event.key === "Enter" && goToBar(event, item.id),
      ondragstart,
    },
    tileContent(item),
  );
}

/** The properties of a box that takes dragged tiles and dropped files. */
function target(place) {
  const files = dropping((dropped) => uploadPictures(dropped, addObject(place)));
  const handle = (name) => (event) => {
    if (!event.dataTransfer.types.includes("application/x-blick")) return files[name](event);
    event.preventDefault();
    event.stopPropagation();
    event.currentTarget.toggleAttribute("data-over", name === "ondragover");
    if (name !== "ondrop") return;
    const alone = event.dataTransfer.getData("application/x-blick");
    moveTo(place, alone ? [alone] : [...selected]);
  };
  return Object.fromEntries(Object.keys(files).map((name) => [name, handle(name)]));
}

const selectAll = (members, text, name) => {
  const all = members.every(({ id }) => selected.has(id));
  const ids = members.map(({ id }) => id);
  return button("plain", () => select(ids, !all), text, { title: `Select ${name}` });
};

const moveHere = (place, name) =>
  action("here", () => moveTo(place, [...selected]), "Move here", {
    "aria-label": `Move here, to ${name}`,
    class: !selected.size && "idle",
  });

function box(place, level, members, content) {
  const name = place[level];
  const heading = [selectAll(members, name, `every ${name}`), moveHere(place, name)];
  return categoryBox(place, level, heading, content, target(place));
}

function tray(loose, draw) {
  return h(
    "div.tray",
    target({}),
    h(
      "div.row",
      pictureButton("Add pictures", addObject({}), { multiple: true, id: "add-pictures" }),
      !readOnly && h("span.hint", "or drop them here, or their folder, straight from the camera"),
      loose.length > 0 && selectAll(loose, `${loose.length} in no category`, "them all"),
    ),
    loose.length > 0 && h("div.members", loose.map(draw)),
  );
}

export const pictures = {
  title: "Pictures",
  applies: () => setting("task") !== "sentences",
  owns: ([file]) => file === OBJECTS || file.startsWith("pictures/"),
  takeFiles: (files) => uploadPictures(files, addObject({})),
  reveal: ([, , id]) => id && select([id], true, { alone: true }),
  view() {
    const items = objects();
    const isSorted = (item) => LEVELS.some((level) => item[level]);
    const inRows = checks.problems.filter(({ path }) => isWithin(path, [OBJECTS, ROWS]));
    const faulty = new Set(inRows.filter((p) => p.kind === "mistake").map(({ path }) => path[2]));
    const draw = (item) => tile(item, faulty);
    const examples = items.filter(isExample).length;
    const loose = items.filter((item) => !isSorted(item));
    return [
      card(
        "Pictures",
        "Examples are what the puppet shows, and participants choose among the test objects. " +
          (readOnly ? "" : "Select pictures to name their categories, or drag them into a box."),
        h(
          "div.spread",
          { id: idOf([OBJECTS]), tabindex: -1 },
          h(
            "span",
            `${count(examples, "example")} and ${count(items.length - examples, "test object")}`,
          ),
          h(
            "div.row",
            pasteButton({
              file: OBJECTS,
              known: OBJECT_COLUMNS,
              shown: OBJECT_COLUMNS,
              key: "object",
            }),
            items.length > 0 &&
              action(
                "button.small",
                () =>
                  select(
                    items.map(({ id }) => id),
                    true,
                  ),
                "Select all",
              ),
          ),
        ),
        notesAt([OBJECTS]),
        h(
          "p.hint.keys",
          "Arrow keys move between pictures. Space selects one, and Enter goes on to name them.",
        ),
        h(
          "div.sorting.stack",
          { onkeydown: arrowKeys },
          (!readOnly || loose.length > 0) && tray(loose, draw),
          h("div.members", taxonomy(items.filter(isSorted), draw, box)),
        ),
      ),
      selectionBar(
        items,
        problemNotes(inRows.filter(({ path }) => selected.has(path[2])).slice(0, 3)),
      ),
    ];
  },
};
