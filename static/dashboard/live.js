// Fetches the page again and again, and swaps in the parts marked data-live that have changed.

const CALM_MS = 3000;
const BUSY_MS = 700;
const TIMEOUT_MS = 15000;
const FOCUSABLE = "a, button, summary, [tabindex]";

/** The part's markup, without its CSRF tokens, which differ each time and stay valid. */
function fingerprint(part) {
  return part.innerHTML.replaceAll(/name="csrf_token" value="[^"]*"/g, "");
}

/** Keeps the reader's place: what is unfolded, scrolled and focused. */
function swap(part, fresh) {
  const all = (selector) => [...part.querySelectorAll(selector)];
  const unfolded = all("details").map((details) => details.open);
  const scrolled = all(".scroll").map((box) => box.scrollLeft);
  const focused = all(FOCUSABLE).find((each) => each === document.activeElement);
  const identity = (each) => each.getAttribute("href") ?? each.ariaLabel ?? each.textContent;
  part.replaceChildren(...fresh.childNodes);
  all("details").forEach((details, place) => (details.open = unfolded[place]));
  all(".scroll").forEach((box, place) => (box.scrollLeft = scrolled[place] ?? 0));
  if (focused) {
    const twin = all(FOCUSABLE).find((each) => identity(each) === identity(focused));
    twin?.focus({ preventScroll: true });
  }
}

function isBeingCopied(part) {
  const selection = getSelection();
  return !selection.isCollapsed && part.contains(selection.anchorNode);
}

export function keepUpToDate(afterRefresh) {
  const parts = [...document.querySelectorAll("[data-live]")];
  const shown = new Map(parts.map((part) => [part, fingerprint(part)]));
  const offline = document.getElementById("offline");
  const wanted = document.querySelector("#updating input");
  if (wanted) wanted.parentElement.hidden = false;

  async function refresh() {
    const reply = await fetch(location.href, {
      headers: { "X-Live": "1" },
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    // The login has ended.
    if (reply.redirected) return location.reload();
    if (!reply.ok) throw new Error(reply.statusText);
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    for (const part of parts) {
      const fresh = page.getElementById(part.id);
      if (!fresh || fingerprint(fresh) === shown.get(part) || isBeingCopied(part)) continue;
      shown.set(part, fingerprint(fresh));
      swap(part, fresh);
    }
    afterRefresh();
  }

  async function tick() {
    if (!document.hidden && wanted?.checked !== false) {
      const problem = await refresh().then(
        () => "",
        () => "The server does not answer, so this page may be out of date. Still trying.",
      );
      if (offline.textContent !== problem) offline.textContent = problem;
    }
    plan();
  }

  const plan = () => setTimeout(tick, document.querySelector("[data-busy]") ? BUSY_MS : CALM_MS);
  plan();
}
