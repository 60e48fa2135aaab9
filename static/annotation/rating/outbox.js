// Answers wait in the browser's storage until the server has committed them, and are sent in the order they were made.
import { storage } from "./storage.js";

const TIMEOUT_MS = 15000;
const FIRST_RETRY_MS = 1000;
const LONGEST_RETRY_MS = 10000;

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

// Signing in, as in another tab, changes the token. The cookie always has the present one.
const csrfToken = () => /(?:^|; )csrftoken=([^;]*)/.exec(document.cookie)?.[1] ?? "";

// Resolves to {state}, {refusal} or {trouble: "offline" | "signed-out"}. Only trouble is worth sending again.
// The server takes it only from `owner`, so answers wait while someone else is signed in on this browser.
export async function post(owner, url, body) {
  const request = new AbortController();
  const timer = setTimeout(() => request.abort(), TIMEOUT_MS);
  try {
    const response = await fetch(url, {
      method: "POST",
      redirect: "manual",
      signal: request.signal,
      headers: { "Content-Type": "application/json", "X-CSRFToken": csrfToken(), "X-Rater": owner },
      body: JSON.stringify(body),
    });
    if (response.headers.get("Content-Type") === "application/json") {
      const answer = await response.json();
      if (response.ok) return { state: answer };
      if (answer.refusal) return answer;
    }
    const signedOut = response.type === "opaqueredirect" || [401, 403, 404].includes(response.status);
    return { trouble: signedOut ? "signed-out" : "offline" };
  } catch {
    return { trouble: "offline" };
  } finally {
    clearTimeout(timer);
  }
}

export class Outbox {
  #owner;
  #prefix;
  #listener;
  #sending = null;
  #wake = () => {};
  #lastStamp = 0;

  constructor(owner, listener) {
    this.#owner = owner;
    this.#prefix = `outbox.${owner}.`;
    this.#listener = listener;
    addEventListener("online", () => this.#wake());
    addEventListener("focus", () => this.#wake());
    storage.watch(this.#prefix, (entry) => listener.answeredElsewhere(entry.url));
  }

  // One storage key for each answer, so that two tabs never overwrite each other's.
  add(url, body) {
    this.#lastStamp = Math.max(Date.now(), this.#lastStamp + 1);
    storage.set(this.#prefix + this.#lastStamp, { url, body, madeAt: Date.now() });
    this.#wake();
    this.flush();
  }

  get size() {
    return storage.keys(this.#prefix).length;
  }

  flush() {
    this.#sending ??= this.#sendAll().finally(() => (this.#sending = null));
    return this.#sending;
  }

  async pause(attempt) {
    const delay = Math.min(FIRST_RETRY_MS * 2 ** attempt, LONGEST_RETRY_MS);
    await Promise.race([sleep(delay), new Promise((resolve) => (this.#wake = resolve))]);
  }

  async #sendAll() {
    let attempt = 0;
    while (this.size) {
      const [key] = storage.keys(this.#prefix);
      const entry = storage.get(key);
      if (!entry?.url) {
        storage.remove(key); // another tab has just sent it
        continue;
      }
      const waited = Math.max(0, Date.now() - entry.madeAt) / 1000;
      const result = await post(this.#owner, entry.url, { ...entry.body, waited_seconds: waited });
      if (result.trouble) {
        this.#listener.trouble(result.trouble);
        await this.pause(attempt++);
      } else if (result.refusal?.retry_after) {
        // This page has checked the listening itself, so a slow network bunched two answers up. Space them out.
        await sleep(result.refusal.retry_after * 1000);
        storage.set(key, { ...entry, madeAt: Date.now() });
      } else {
        attempt = 0;
        storage.remove(key);
        if (result.refusal) this.#listener.refused(result.refusal, entry.url);
        else this.#listener.saved(result.state);
      }
    }
  }
}
