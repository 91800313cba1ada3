/** The form that makes a new draft. */

import { Failure, post } from "./server.js";

const form = document.getElementById("start");
const outcome = document.getElementById("outcome");
const { name, from, copy, zip } = form.elements;

copy?.addEventListener("input", () => (from.value = "copy"));
zip.addEventListener("change", () => {
  from.value = "zip";
  name.value ||= zip.files[0]?.name.replace(/\.zip$/i, "") ?? "";
});

function chosenZip() {
  const most = Number(form.dataset.uploadLimit);
  if (!zip.files.length) throw new Failure(422, "Choose the zip.");
  if (zip.files[0].size > most) throw new Failure(413, `The zip is over ${most / 1e6} MB.`);
  return zip.files[0];
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  outcome.className = "working-on";
  outcome.textContent = from.value === "zip" ? "Uploading and unpacking…" : "Making the draft…";
  try {
    const query = { name: name.value, from: from.value, copy: copy?.value };
    location = (await post("", query, from.value === "zip" ? chosenZip() : null)).location;
  } catch (failure) {
    outcome.className = "notice problem";
    outcome.textContent = failure.message;
  }
  form.ariaBusy = null;
});
