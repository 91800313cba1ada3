// Whether the participant can see the step. A hidden tab takes it away, and so does a dialog.

const changes = new EventTarget();
let covered = false;
let awaySince = document.hidden ? performance.now() : null;
let awayBefore = 0;

export const isAway = () => awaySince !== null;

/** For how long, since the page loaded, it has been out of sight. */
export const awayMs = () => awayBefore + (isAway() ? performance.now() - awaySince : 0);

function update() {
  awayBefore = awayMs();
  awaySince = document.hidden || covered ? performance.now() : null;
  changes.dispatchEvent(new Event(isAway() ? "away" : "back"));
}

document.addEventListener("visibilitychange", update);

export function setCovered(isCovered) {
  covered = isCovered;
  update();
}

export const onAway = (listener) => changes.addEventListener("away", listener);

const next = (name) => new Promise((done) => changes.addEventListener(name, done, { once: true }));

export const whenAway = () => (isAway() ? Promise.resolve() : next("away"));
export const whenInSight = () => (isAway() ? next("back") : Promise.resolve());
