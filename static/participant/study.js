// What the server has said about the study. `page` is for newcomers. `study` is the same until
// someone has enrolled, and from then on the version that they began with.

export const page = JSON.parse(document.getElementById("page").textContent);
export const study = {};
export const studyPath = `studies/${encodeURIComponent(page.study)}`;

const PATIENCE_MS = 3000;

export function useVersion(version) {
  Object.assign(study, page, { speech: false }, version);
  document.title = document.getElementById("title").textContent = study.title;
  document.documentElement.lang = study.language;
  document.documentElement.dir = study.direction;
  document.body.classList.toggle("for-children", study.for_children);
}

/** Brings `page` up to date, and says whether the server could be reached. */
export async function refreshPage() {
  const limit = new AbortController();
  setTimeout(() => limit.abort(), PATIENCE_MS);
  try {
    const reply = await fetch(`../api/${studyPath}${location.search}`, { signal: limit.signal });
    if (!reply.ok) throw new Error("not now");
    Object.assign(page, await reply.json());
    return true;
  } catch {
    return false;
  }
}
