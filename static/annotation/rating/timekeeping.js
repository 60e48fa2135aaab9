// How long a rater has looked at a clip, and how long they have worked without a break.
import { storage } from "./storage.js";

const BREAK_MS = 5 * 60 * 1000;

// Runs only while the page is visible, since the hours it adds up to are used for paying people.
export class Stopwatch {
  #earlier = 0;
  #since = performance.now();

  constructor() {
    document.addEventListener("visibilitychange", () => {
      if (document.hidden) this.#earlier += performance.now() - this.#since;
      this.#since = performance.now();
    });
  }

  restart(seconds = 0) {
    this.#earlier = seconds * 1000;
    this.#since = performance.now();
  }

  get seconds() {
    return (this.#earlier + (document.hidden ? 0 : performance.now() - this.#since)) / 1000;
  }
}

// Call after each rating. A stretch of work outlasts a reload, and ends with five minutes away or with the reminder.
export function breakIsDue(owner, minutes) {
  const key = `stretch.${owner}`;
  const now = Date.now();
  const stretch = storage.get(key);
  const began = stretch && now - stretch.last < BREAK_MS ? stretch.began : now;
  const due = minutes > 0 && now - began >= minutes * 60 * 1000;
  storage.set(key, { began: due ? now : began, last: now });
  return due;
}
