/** Changes that the server does not hold yet. They outlast a reload and a closed tab. */

import { newId, pathKey } from "./trees.js";

const BATCH_CHARACTERS = 300_000;

export class Outbox {
  pending = [];
  /** Changes that met someone else's, or were refused, and wait for a decision. */
  held = [];

  /** Takes over what other tabs left. A change that is sent twice does no harm. */
  constructor(draftKey) {
    const prefix = `blick-draft-${draftKey}-`;
    this.name = prefix + newId();
    try {
      for (const name of Object.keys(localStorage).filter((each) => each.startsWith(prefix))) {
        const { pending, held } = JSON.parse(localStorage[name]);
        this.pending = this.pending.concat(pending);
        this.held = this.held.concat(held);
        this.keep();
        localStorage.removeItem(name);
      }
    } catch {
      // Without storage, changes last as long as the page, which asks before it closes.
    }
  }

  get isEmpty() {
    return !this.pending.length && !this.held.length;
  }

  add(change) {
    const last = this.pending.at(-1);
    const plain = (each) => each.before == null && !each.sent;
    if (last && plain(last) && plain(change) && pathKey(last.path) === pathKey(change.path)) {
      last.now = change.now;
    } else this.pending.push(change);
  }

  keep() {
    const { pending, held } = this;
    try {
      if (this.isEmpty) localStorage.removeItem(this.name);
      else localStorage[this.name] = JSON.stringify({ pending, held });
    } catch {
      // As above.
    }
  }

  /** The first changes. None touches another's field, so the batch can safely be sent again. */
  batch(most) {
    const [batch, fields, outer] = [[], new Set(), new Set()];
    let size = 0;
    for (const change of this.pending.slice(0, most)) {
      const keys = change.path.map((_, depth) => pathKey(change.path.slice(0, depth + 1)));
      if (outer.has(keys.at(-1)) || keys.some((key) => fields.has(key))) break;
      size += JSON.stringify(change).length;
      if (batch.length && size > BATCH_CHARACTERS) break;
      fields.add(keys.at(-1));
      keys.forEach((key) => outer.add(key));
      batch.push(Object.assign(change, { sent: true }));
    }
    return batch;
  }
}
