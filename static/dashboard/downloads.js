// Each file that was asked for in this tab downloads as soon as it is ready.
// Asking loads the page again, so the wishes are kept in the tab's storage.

const keyOf = (job) => `awaited ${job.dataset.job}`;

export function rememberWishes() {
  document.addEventListener("submit", ({ target }) => {
    const job = target.closest("[data-job]");
    if (job) sessionStorage.setItem(keyOf(job), "yes");
  });
}

export function downloadWhatIsReady() {
  for (const job of document.querySelectorAll("[data-job]:not(:has([data-busy]))")) {
    if (sessionStorage.getItem(keyOf(job))) job.querySelector("a[download]")?.click();
    sessionStorage.removeItem(keyOf(job));
  }
}
