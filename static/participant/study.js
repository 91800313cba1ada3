// What the server has said about the study. Enrolling replaces the page's settings with those of
// the version that this participant began with.

export const page = JSON.parse(document.getElementById("page").textContent);
export const study = {};

export function useVersion(version) {
  Object.assign(study, page, { speech: false }, version);
  document.documentElement.lang = study.language;
  document.documentElement.dir = study.direction;
  document.body.classList.toggle("for-children", study.for_children);
}
