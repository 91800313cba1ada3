// Everyone who has used this browser has an outbox, which goes on sending after they have left.

import { setNotice } from "./frame.js";
import { Outbox, tokensWithUnsent } from "./outbox.js";
import { text } from "./texts.js";

const outboxes = new Map();

export function outboxOf(token) {
  if (!outboxes.has(token)) outboxes.set(token, new Outbox(token));
  return outboxes.get(token);
}

export const earlierTokens = (current) => [...tokensWithUnsent()].filter((t) => t !== current);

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
