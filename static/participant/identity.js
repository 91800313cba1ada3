// The random token that stands for a participant. It is the only key to their answers.

import * as storage from "./storage.js";
import { page } from "./study.js";

export const params = Object.fromEntries([...new URLSearchParams(location.search)].reverse());

const isUnfilled = (value) => value.startsWith("{{%") || value === "%SURVEY_CODE%";
const recruiterId = page.id_parameters
  .map((name) => params[name]?.trim())
  .find((value) => value && !isUnfilled(value));
const key = `token:${recruiterId ?? ""}`;

/** The token of a resume link or a preview, or null. It never replaces the device's own. */
export const linkToken = () => new URLSearchParams(location.hash.slice(1)).get("token");

export const ownToken = () => history.state?.token ?? storage.read(key);

export function makeToken() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  const token = Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
  // Where storage is blocked, the tab's history still survives a reload.
  history.replaceState(storage.write(key, token) ? null : { token }, "");
  return token;
}

export function forgetToken() {
  if (linkToken() === null) storage.remove(key);
  history.replaceState(null, "", location.pathname + location.search);
}
