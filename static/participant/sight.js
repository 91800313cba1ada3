// Whether the participant can see the step. A hidden tab takes it away, and so does a dialog.

const changes = new EventTarget();
let covered = false;
let awaySince = document.hidden ? performance.now() : null;
let awayBefore = 0;

/** For how long, since the page loaded, it has been out of sight. */
export const awayMs = () => awayBefore + (awaySince === null ? 0 : performance.now() - awaySince);

function update() {
  awayBefore = awayMs();
  awaySince = document.hidden || covered ? performance.now() : null;
  changes.dispatchEvent(new Event(awaySince === null ? "back" : "away"));
}

document.addEventListener("visibilitychange", update);

export function setCovered(isCovered) {
  covered = isCovered;
  update();
}

export const onAway = (listener) => changes.addEventListener("away", listener);

const next = (name) => new Promise((done) => changes.addEventListener(name, done, { once: true }));

export const whenAway = () => (awaySince === null ? next("away") : Promise.resolve());
export const whenInSight = () => (awaySince === null ? Promise.resolve() : next("back"));
