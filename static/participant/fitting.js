// Fits each screen to the window by measuring it, since fonts, translations and the number of
// pictures all change how much room is left.

const main = document.querySelector("main");
const ZOOMS = [1, 0.9, 0.8, 0.7, 0.6];
const fitters = new WeakMap();

export const pageScrolls = () => document.documentElement.scrollHeight > innerHeight + 1;

/** Lowers the screen's --zoom, by which styles scale pictures, until `fits()`. False if never. */
export function shrinkUntil(screen, fits) {
  return ZOOMS.some((zoom) => {
    screen.style.setProperty("--zoom", zoom);
    return fits();
  });
}

/** Gives a screen its own way of fitting, in place of shrinking until the page does not scroll. */
export function fitted(screen, fit) {
  fitters.set(screen, fit);
  return screen;
}

export function refit() {
  const screen = main.firstElementChild;
  const fit = fitters.get(screen) ?? (() => shrinkUntil(screen, () => !pageScrolls()));
  // Trying a layout that does not scroll would lose the participant's place.
  const place = scrollY;
  fit();
  scrollTo(0, place);
}

addEventListener("resize", refit);
// Not at once: fitting can bring a scroll bar, which resizes the header again.
new ResizeObserver(() => requestAnimationFrame(refit)).observe(document.querySelector("header"));
