/** Sending pictures and recordings to the server. */

import { check, checks } from "./checks.js";
import { draft, page, readOnly, set } from "./draft.js";
import { tell, tellFailure } from "./overlays.js";
import { Failure, post } from "./server.js";
import { count, h, redraw } from "./view.js";

const AT_ONCE = 2;
const FAILURES_NAMED = 5;
const progress = { done: 0, total: 0 };

addEventListener("beforeunload", (event) => progress.total && event.preventDefault());
// A file that misses its place must not replace the page.
for (const name of ["dragover", "drop"]) {
  addEventListener(name, (event) => hasFiles(event) && event.preventDefault());
}

const hasFiles = (event) => event.dataTransfer.types.includes("Files");

/** A file's name without its ending, in the letters that any system and any table can hold. */
export const stemOf = (file) =>
  file.name
    .normalize()
    .replace(/\.\w+$/, "")
    .replace(/[^\p{L}\p{M}\p{N}_]+/gu, "-")
    .replace(/^-|-$/g, "")
    .slice(0, 60) || "file";

export function unused(stem, isTaken) {
  let [name, number] = [stem, 1];
  while (isTaken(name)) name = `${stem}-${++number}`;
  return name;
}

function send(file, query) {
  const most = Number(page.uploadLimit);
  if (file.size > most) throw new Failure(413, `the file is over the limit of ${most / 1e6} MB`);
  return post(`${page.root}files`, { name: file.name, ...query }, file);
}

/** Calls `use(file, content)` for each that the server takes. */
export async function upload(files, use, query = {}) {
  const queue = [...files].sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
  const failures = [];
  progress.total += queue.length;
  checks.postponed = true;
  let earlier = Promise.resolve();
  const sendNext = async () => {
    for (let file; (file = queue.shift());) {
      const [sent, turn] = [Promise.resolve(file).then((f) => send(f, query)), earlier];
      // They are used in the order of their names, whichever arrives first.
      await (earlier = Promise.allSettled([sent, turn]).then(([{ value, reason }]) => {
        if (value) use(file, value.content);
        else failures.push(`${file.name}: ${reason.message.replace(`${file.name}: `, "")}`);
      }));
      progress.done++;
      redraw();
    }
  };
  redraw();
  await Promise.all(Array.from({ length: AT_ONCE }, sendNext));
  if (progress.done === progress.total) {
    Object.assign(progress, { done: 0, total: 0 });
    checks.postponed = false;
    check();
  }
  const lines = [`${count(failures.length, "file")} could not be added.`, ...failures];
  if (failures.length) tell(lines.slice(0, FAILURES_NAMED + 1).join("\n"), { isProblem: true });
  redraw();
}

/** Calls `use(path, file)` for each picture, once it is among the draft's files. */
export const uploadPictures = (files, use) =>
  upload(files, (file, content) => {
    const pathOf = (name) => `pictures/${name}.${/\.svg$/i.test(file.name) ? "svg" : "webp"}`;
    const isAnother = (name) => ![null, content].includes(draft.get(pathOf(name)));
    const path = pathOf(unused(stemOf(file), isAnother));
    set([path], content);
    use(path, file);
  });

export function fileButton(text, accept, take, { multiple = false, id = null } = {}) {
  const onchange = ({ target }) => {
    take([...target.files]);
    target.value = "";
  };
  const input = h("input.visually-hidden", { type: "file", id, accept, multiple, onchange });
  return !readOnly && h("label.button.small.file", input, text);
}

export const pictureButton = (text, use, options) =>
  fileButton(text, draft.declared.pictureEndings.join(), (f) => uploadPictures(f, use), options);

/** A folder gives the files in it, without those that a system hides there. */
async function filesAt(entry) {
  if (/^(\.|thumbs\.db$|desktop\.ini$)/i.test(entry.name)) return [];
  if (entry.isFile) return [await new Promise((take, fail) => entry.file(take, fail))];
  const [reader, files] = [entry.createReader(), []];
  const next = () => new Promise((take, fail) => reader.readEntries(take, fail));
  for (let some; (some = await next()).length; ) {
    for (const inner of some) files.push(...(await filesAt(inner)));
  }
  return files;
}

async function droppedFiles({ items }) {
  const found = [...items].map((item) => {
    const entry = item.webkitGetAsEntry();
    return entry?.isDirectory ? filesAt(entry) : (item.getAsFile() ?? []);
  });
  return (await Promise.all(found)).flat();
}

/** The properties of an element that takes dropped files. */
export function dropping(take) {
  const over = (isOver) => (event) => {
    if (!hasFiles(event) || readOnly) return;
    event.preventDefault();
    event.stopPropagation();
    event.currentTarget.toggleAttribute("data-over", isOver);
    if (event.type === "drop") droppedFiles(event.dataTransfer).then(take, tellFailure);
  };
  return { ondragover: over(true), ondragleave: over(false), ondrop: over(false) };
}

export const isUploading = () => progress.total > 0;

export const uploadProgress = () =>
  h(
    "span.row",
    `Uploading ${progress.done + 1} of ${progress.total}`,
    h("progress", { max: progress.total, value: progress.done, "aria-label": "Uploads" }),
  );
