// Requests that are tried again until they get a real answer. Every call is safe to repeat.

const FIRST_PAUSE_MS = 400;
const LONGEST_PAUSE_MS = 5_000;
const FIRST_TIME_OUT_MS = 8_000;
const LONGEST_TIME_OUT_MS = 60_000;

/** The server understood the request and said no: repeating it would not help. */
export class Refusal extends Error {
  constructor(code, message) {
    super(message ?? code);
    this.code = code;
  }
}

function pause(ms) {
  return new Promise((resolve) => {
    const wake = () => {
      removeEventListener("online", wake);
      resolve();
    };
    addEventListener("online", wake);
    setTimeout(wake, ms);
  });
}

/**
 * Runs `attempt(signal)` until it returns or is refused, and calls `onTrouble` at each failure.
 * Once `signal` is aborted nobody wants the result, and the promise never settles.
 */
export async function persist(attempt, { onTrouble, signal } = {}) {
  let timeOut = FIRST_TIME_OUT_MS;
  for (let failures = 0; !signal?.aborted; failures++) {
    const limit = new AbortController();
    const timer = setTimeout(() => limit.abort(), timeOut);
    try {
      const result = await attempt(limit.signal);
      if (!signal?.aborted) return result;
    } catch (error) {
      if (signal?.aborted) break;
      if (error instanceof Refusal) throw error;
      // The link may be slow rather than dead.
      if (limit.signal.aborted) timeOut = Math.min(2 * timeOut, LONGEST_TIME_OUT_MS);
      onTrouble?.();
      // The jitter keeps a whole class from coming back in the same instant.
      const backOff = Math.min(FIRST_PAUSE_MS * 2 ** failures, LONGEST_PAUSE_MS);
      await pause((error.retryAfterMs || 0) + backOff * (0.5 + Math.random() / 2));
    } finally {
      clearTimeout(timer);
    }
  }
  return new Promise(() => {});
}

export function postOnce(path, token, body, options) {
  return fetch(`../api/${path}`, {
    method: "POST",
    headers: { Authorization: `Bearer ${token}`, "Content-Type": "application/json" },
    body: JSON.stringify(body),
    ...options,
  });
}

export function post(path, token, body, options) {
  return persist(async (signal) => {
    const reply = await postOnce(path, token, body, { signal });
    if (reply.status === 413) throw new Refusal("too_large");
    if (reply.status === 429 || reply.status >= 500) {
      const retryAfterMs = 1000 * Number(reply.headers.get("Retry-After"));
      throw Object.assign(new Error("not now"), { retryAfterMs });
    }
    // A proxy's error page or a Wi-Fi sign-in page is no JSON, and counts as trouble.
    const content = await reply.json();
    if (reply.ok) return content;
    throw content.error ? new Refusal(content.error, content.message) : new Error("not our server");
  }, options);
}
