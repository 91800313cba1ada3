// Spoken prompts: the lab's recording if there is one, else the browser's voice.

import { source } from "./media.js";
import { onAway } from "./sight.js";
import { study } from "./study.js";
import { line } from "./texts.js";

const PATIENCE_MS = 3000;
const LETTER_MS = 120;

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
  endCurrent(false);
  player.pause();
  synthesis?.cancel();
}

onAway(hush);

/** The voice to ask for, or null to leave it to the system. */
function chosenVoice() {
  const voices = synthesis.getVoices();
  // Safari calls every voice the default, the novelty ones too.
  if (voices.filter((voice) => voice.default).length > 1) return null;
  // Some voices are a service of the browser's maker: prefer those that work offline.
  const language = study.language.toLowerCase();
  const matching = voices.filter(
    (voice) => voice.localService && voice.lang.toLowerCase().startsWith(language),
  );
  return matching.find((voice) => voice.default) ?? matching[0] ?? null;
}

function utter(words, onEnd) {
  if (!synthesis) return onEnd();
  const utterance = new SpeechSynthesisUtterance(words);
  Object.assign(utterance, { lang: study.language, voice: chosenVoice(), rate: 0.9, pitch: 1.2 });
  utterance.onend = utterance.onerror = onEnd;
  synthesis.speak(utterance);
}

/** Resolves when the recording stops, and rejects if it does not start or breaks off. */
function play(url) {
  return new Promise((resolve, reject) => {
    const stalled = setTimeout(reject, 2 * PATIENCE_MS);
    player.onplaying = () => clearTimeout(stalled);
    player.onended = player.onpause = () => player.paused && !player.error && resolve();
    player.onerror = reject;
    player.src = source(url);
    player.play().catch(reject);
  });
}

/** Resolves to true when the line has been said or cannot be, and to false if it was hushed. */
function speakLine({ recordings, words }) {
  return new Promise((resolve) => {
    const end = (isComplete) => {
      if (endCurrent !== end) return;
      endCurrent = null;
      document.body.classList.remove("speaking");
      resolve(isComplete);
    };
    const done = () => end(true);
    endCurrent = end;
    document.body.classList.add("speaking");
    const useVoice = () => {
      // Voices do not always report their end.
      setTimeout(done, PATIENCE_MS + LETTER_MS * words.length);
      utter(words, done);
    };
    const name = recordings.find((each) => study.recordings[each]);
    if (!name) return useVoice();
    play(study.recordings[name]).then(done, () => {
      if (endCurrent !== end) return;
      dispatchEvent(new Event("recordingfailed"));
      player.pause();
      useVoice();
    });
  });
}

/** Says the lines in turn, if the study has speech. Silence never holds up a run. */
export async function speak(...lines) {
  hush();
  for (const each of study.speech ? lines : []) if (!(await speakLine(each))) return;
}

export const say = (key, values) => speak(line(key, values));
