/** Calls to the server. */

const token = document.querySelector("meta[name=csrf-token]").content;
const BUSY_TRIES = 8;

/** `status` is 0 without a connection, and 401 when the login has ended. */
export class Failure extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export const pause = (milliseconds) => new Promise((go) => setTimeout(go, milliseconds));

export function address(path, query = {}) {
  const url = new URL(path, location);
  url.hash = url.search = "";
  for (const [name, values] of Object.entries(query)) {
    for (const value of [values].flat()) if (value != null) url.searchParams.append(name, value);
  }
  return url;
}

export const get = (path, query) => call(address(path, query), {});

export const post = (path, query, body) =>
  call(address(path, query), {
    method: "POST",
    body,
    headers: { "X-CSRFToken": token, "Content-Type": "application/octet-stream" },
  });

async function call(url, options) {
  for (let tries = 1; ; tries++) {
    try {
      return await once(url, options);
    } catch (error) {
      const failure = error instanceof Failure ? error : new Failure(0, "There is no connection.");
      if (failure.status !== 503 || tries === BUSY_TRIES) throw failure;
      await pause(tries * 300 * (1 + Math.random()));
    }
  }
}

async function once(url, options) {
  const reply = await fetch(url, options);
  if (reply.redirected || reply.status === 400) {
    throw new Failure(401, "Your login has ended. Reload the page to log in again.");
  }
  if (reply.status === 204) return null;
  if (reply.ok) return reply.json();
  if (reply.status === 413) throw new Failure(413, "That is more than the server takes at once.");
  const said = await reply.json().catch(() => ({}));
  throw new Failure(reply.status, said.message ?? said.error ?? "The server is not available.");
}
