// What visits have found that a chat's file does not show yet. A visit moves the focus, so a
// chat that was not ready is left alone for a while: longer each time, or until it is saved.

const FIRST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 30000;

class Setbacks {
  #known = new Map();
  #savedAt;

  /** `savedAt(session)` is the time at which VS Code last saved that chat. */
  constructor(savedAt) {
    this.#savedAt = savedAt;
  }

  note(session, obstacle, level) {
    const pause = Math.min(2 * this.#known.get(session)?.pause || FIRST_PAUSE_MS, LONGEST_PAUSE_MS);
    this.#known.set(session, { obstacle, level, pause, ends: Date.now() + pause, savedAt: this.#savedAt(session) });
  }

  forget(session) {
    this.#known.delete(session);
  }

  /** By session: its `condition` or the `detail` of another obstacle, and its permission `level`. */
  current() {
    const unsaved = [...this.#known].filter(([session, { savedAt }]) => savedAt === this.#savedAt(session));
    return Object.fromEntries(
      unsaved.map(([session, { obstacle, level, ends }]) => [session, { level, ...(Date.now() < ends && obstacle) }]),
    );
  }
}

module.exports = { Setbacks };
