// Everyone who has used this browser has an outbox, which goes on sending after they have left.

import { setNotice } from "./frame.js";
import { Outbox, tokensWithUnsent, unfinishedTokens } from "./outbox.js";
import { text } from "./texts.js";

const MAX_TOKENS = 100;
const outboxes = new Map();

export function outboxOf(token) {
  if (!outboxes.has(token)) outboxes.set(token, new Outbox(token));
  return outboxes.get(token);
}

const earlierTokens = (current) => [...tokensWithUnsent()].filter((t) => t !== current);

/** What the server must know of earlier people, to give their slots away only if they have left. */
export function earlierPeople(current, isShared) {
  const unsent = earlierTokens(current);
  const left = unfinishedTokens().filter((token) => !unsent.includes(token));
  return {
    unsent_tokens: unsent.slice(0, MAX_TOKENS),
    left_tokens: isShared ? left.slice(0, MAX_TOKENS) : null,
  };
}

/** Takes every outbox off the screen, and sends all but that of the person now at it. */
export function sendEarlierRuns(currentToken) {
  for (const outbox of outboxes.values()) outbox.on = {};
  const earlier = earlierTokens(currentToken).map(outboxOf);
  const changed = () => {
    const stuck = earlier.filter((outbox) => outbox.inTrouble);
    const count = stuck.reduce((sum, outbox) => sum + outbox.unsent.length, 0);
    setNotice("earlier", count ? text("next_participant.unsent", { count }) : null);
  };
  const rejected = () => setNotice("refused", text("next_participant.refused"));
  for (const outbox of earlier) {
    outbox.on = { changed, rejected };
    if (outbox.isWithdrawing) outbox.withdraw().catch(console.error);
    else outbox.send();
  }
  changed();
}
