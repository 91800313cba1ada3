// Pictures and recordings are fetched once, in the order of need, and held in memory. From then
// on no step depends on the network.

import { el } from "./dom.js";
import { persist } from "./network.js";
import { study } from "./study.js";

// Browsers open six connections to a host, and saving must not queue behind pictures.
const AT_ONCE = 4;

const THUMBNAIL_PX = Math.round(176 * Math.min(Math.max(devicePixelRatio, 1), 2));

const files = new Map();
const waiting = [];
let fetching = 0;

function smallCanvas(source) {
  const canvas = el("canvas", { role: "img", width: THUMBNAIL_PX, height: THUMBNAIL_PX });
  // Keeps the pixels off the graphics card, which a phone may wipe while the tab is hidden.
  const context = canvas.getContext("2d", { willReadFrequently: true });
  const [width, height] = [source.width || 1, source.height || 1];
  const scale = THUMBNAIL_PX / Math.max(width, height);
  const [x, y] = [width, height].map((side) => (THUMBNAIL_PX - scale * side) / 2);
  context.imageSmoothingQuality = "high";
  context.drawImage(source, x, y, scale * width, scale * height);
  return canvas;
}

async function download(url, isPicture) {
  return persist(async (signal) => {
    const reply = await fetch(url, { signal });
    if (!reply.ok) throw new Error(`${url}: ${reply.status}`);
    const blob = await reply.blob();
    if (blob.type.startsWith("text/html")) throw new Error(`${url}: a sign-in page, perhaps`);
    const src = URL.createObjectURL(blob);
    if (!isPicture) return { src };
    // Holding on to the element keeps the decoded picture for every copy that is shown.
    const image = el("img", { src });
    await image.decode();
    return { src, image, canvas: smallCanvas(image) };
  });
}

function request(url, isPicture) {
  if (!files.has(url)) {
    const file = {};
    file.ready = new Promise((resolve) => {
      waiting.push(async () => resolve(Object.assign(file, await download(url, isPicture))));
    });
    files.set(url, file);
    fetchWaiting();
  }
  return files.get(url);
}

async function fetchWaiting() {
  if (fetching >= AT_ONCE) return;
  fetching++;
  while (waiting.length) await waiting.shift()();
  fetching--;
}

const stringsIn = (value) =>
  value && typeof value === "object" ? Object.values(value).flatMap(stringsIn) : [value];

/** A recording's name is SECTION-KEY, and ends in -WORD if it is about one word. */
function isSaidIn(step, name) {
  const [section, , ...word] = name.split("-");
  const isGeneral = !word.length || section === "page";
  return isGeneral || [step.word, step.contrast_word].includes(word.join("-"));
}

const picturesIn = (html = "") => [...html.matchAll(/<img src="([^"]*)/g)].map(([, url]) => url);

/** Starts fetching what the step shows and says, and returns promises of the missing parts. */
export function prepare(step) {
  const pictures = stringsIn(step)
    .filter((each) => Object.hasOwn(study.pictures, each))
    .map((object) => study.pictures[object])
    .concat(picturesIn(study.pages[step.page]));
  if (study.puppet) pictures.unshift(study.puppet);
  const recordings = Object.entries(study.speech ? study.recordings : {})
    .filter(([name]) => isSaidIn(step, name))
    .map(([, url]) => request(url, false));
  const needed = [...pictures.map((url) => request(url, true)), ...recordings];
  return needed.filter((file) => !file.src).map((file) => file.ready);
}

/** Where to find a file: in memory once it has been fetched. */
export const source = (url) => files.get(url)?.src ?? url;

/** A page's HTML, with its pictures taken from memory. */
export const withSources = (html) =>
  picturesIn(html).reduce((page, url) => page.replace(`src="${url}`, `src="${source(url)}`), html);

export function picture(object, alt) {
  const src = source(study.pictures[object]);
  return el("img", { src, alt, "data-object": object, decoding: "sync", draggable: "false" });
}

/** Pictures as ready-made pixels: two dozen drawings take too long to paint from scratch. */
export function thumbnails(objects) {
  const taken = new Set();
  return objects.map((object) => {
    const file = files.get(study.pictures[object]);
    // Two objects may share one file.
    const canvas = taken.has(file) ? smallCanvas(file.image) : file.canvas;
    taken.add(file);
    canvas.dataset.object = object;
    return canvas;
  });
}
