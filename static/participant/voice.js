// Spoken prompts: the lab's recording if there is one, else the browser's voice.

import { source } from "./media.js";
import { study } from "./study.js";
import { text } from "./texts.js";

// iOS lets an element play later only if it has once been started from a tap, so there is just one.
const player = new Audio();
const synthesis = window.speechSynthesis;
let tapped = false;
let endCurrent = null;

export const needsTap = () => study.speech && !tapped;

export function unlockOnTap() {
  const unlock = () => {
    if (!needsTap()) return;
    tapped = true;
    player.play().catch(() => {});
    player.pause();
    synthesis?.speak(new SpeechSynthesisUtterance(""));
  };
  addEventListener("click", unlock, { capture: true });
}

export function hush() {
  if (!endCurrent) return;
  endCurrent();
  player.pause();
  synthesis?.cancel();
}

function utter(words, onEnd) {
  if (!synthesis) return onEnd();
  const utterance = new SpeechSynthesisUtterance(words);
  const language = study.language.toLowerCase();
  // Some voices are a service of the browser's maker: prefer those that work offline.
  const voices = synthesis.getVoices().filter((voice) => voice.localService);
  const matching = voices.filter((voice) => voice.lang.toLowerCase().startsWith(language));
  const voice = matching.find((each) => each.default) ?? matching[0] ?? null;
  Object.assign(utterance, { lang: study.language, voice, rate: 0.9, pitch: 1.2 });
  utterance.onend = utterance.onerror = onEnd;
  synthesis.speak(utterance);
}

/** Resolves when the words have been said, or cannot be: silence never holds up a run. */
export function speak(recording, words) {
  hush();
  if (!study.speech) return Promise.resolve();
  return new Promise((resolve) => {
    const end = () => {
      if (endCurrent !== end) return;
      endCurrent = null;
      document.body.classList.remove("speaking");
      resolve();
    };
    endCurrent = end;
    document.body.classList.add("speaking");
    // Voices do not always report their end.
    const giveUp = setTimeout(end, 3000 + 120 * words.length);
    const url = study.recordings[recording];
    if (!url) return utter(words, end);
    player.onplaying = () => clearTimeout(giveUp);
    player.onended = player.onpause = () => player.paused && end();
    player.src = source(url);
    player.play().catch(() => endCurrent === end && utter(words, end));
  });
}

/** Says a text of texts.toml. Its recording is SECTION-KEY, or SECTION-KEY-WORD within a trial. */
export function say(key, step = {}) {
  const recording = [...key.split("."), step.word].filter(Boolean).join("-");
  return speak(recording, text(key, step));
}
