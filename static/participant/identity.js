// The random token that stands for a participant. It is the only key to their answers.

import * as storage from "./storage.js";
import { page } from "./study.js";

/** The link's query. Of a repeated name the first counts, as on the server. */
export const params = () => Object.fromEntries([...new URLSearchParams(location.search)].reverse());

const isFilled = (value) => value?.trim() && !/^\{\{%|^%SURVEY_CODE%$/.test(value.trim());

/** The name of the parameter that holds this link's id, if it has one. */
export const idParameter = () => page.id_parameters.find((name) => isFilled(params()[name]));

/** The name of a parameter that is there and waits for an id, as in `?id=`. */
export const blankIdParameter = () =>
  !idParameter() && page.id_parameters.find((name) => params()[name] === "");

const key = () => `token:${idParameter() ? params()[idParameter()].trim() : ""}`;

/** The token of a resume link or a preview, or null. It never replaces the device's own. */
export const linkToken = () => new URLSearchParams(location.hash.slice(1)).get("token");

export const deviceToken = () => history.state?.token ?? storage.read(key());

export function makeToken() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  const token = Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
  // Where storage is blocked, the tab's history still survives a reload.
  history.replaceState(storage.write(key(), token) ? null : { token }, "");
  return token;
}

/** Forgets the token that this page goes by. */
export function forgetToken() {
  if (linkToken() === null) storage.remove(key());
  history.replaceState(null, "", location.pathname + location.search);
}

export function setId(parameter, id) {
  const query = new URLSearchParams(location.search);
  query.set(parameter, id);
  history.replaceState(null, "", `${location.pathname}?${query}`);
}

/** Leaves no way for the next person into an earlier run. One with an id can be found by it. */
export function clearForNextPerson() {
  // A resume link has no id, even in a study that names its own parameter for one.
  const expected = linkToken() !== null && page.id_parameters.length === 1;
  const parameter = idParameter() ?? (expected && page.id_parameters[0]);
  if (parameter) return setId(parameter, "");
  storage.remove(key());
  forgetToken();
}
