import { downloadWhatIsReady, rememberWishes } from "./downloads.js";
import { keepUpToDate } from "./live.js";

function offerCopying(button) {
  button.addEventListener("click", async () => {
    const field = document.getElementById(button.dataset.copy);
    field.select();
    // Plain HTTP on a lab's network has no navigator.clipboard.
    if (navigator.clipboard) await navigator.clipboard.writeText(field.value);
    else document.execCommand("copy");
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy"), 2000);
  });
}

/** The server hangs up on a body that is too large, and a browser may then show no reply. */
function limitSize(input) {
  input.addEventListener("change", () => {
    const tooLarge = input.files[0]?.size > input.dataset.mostBytes;
    input.setCustomValidity(tooLarge ? input.dataset.tooLarge : "");
  });
}

/** `blick demo` opens the page with its throwaway login in the fragment. */
function enterDemo(form) {
  const login = new URLSearchParams(location.hash.slice(1));
  if (!login.has("password")) return;
  history.replaceState(null, "", location.pathname);
  for (const name of ["name", "password"]) form.elements[name].value = login.get(name);
  form.submit();
}

for (const line of document.querySelectorAll(".address")) {
  line.style.setProperty("--letters", line.textContent.length);
}
rememberWishes();
downloadWhatIsReady();
document.querySelectorAll("[data-copy]").forEach(offerCopying);
document.querySelectorAll("[data-most-bytes]").forEach(limitSize);
document.querySelectorAll("form[data-demo]").forEach(enterDemo);
if (document.querySelector("[data-live]:not(#heading)")) keepUpToDate(downloadWhatIsReady);
