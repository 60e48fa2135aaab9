// A take waits in IndexedDB until the server has committed it, so it outlasts a lost connection and a reload.
const RETRY_MS = 5000;
const SLOWEST_BYTES_PER_MS = 10;

// Signing in, as in another tab, changes the token. The cookie always has the present one.
const csrfToken = () => /(?:^|; )csrftoken=([^;]*)/.exec(document.cookie)?.[1] ?? "";

const settled = (request) => new Promise((resolve, reject) => {
  request.onsuccess = request.oncomplete = () => resolve(request.result);
  request.onerror = request.onabort = () => reject(request.error);
});

// Resolves to the server's answer, or to {trouble: "offline" | "signed-out"}, which is worth sending again.
export async function send(url, { wav, ...fields }) {
  const body = new FormData();
  body.append("audio", new Blob([wav]), "take.wav");
  for (const [name, value] of Object.entries(fields)) body.append(name, value);
  try {
    const response = await fetch(url, {
      method: "POST",
      redirect: "manual",
      signal: AbortSignal.timeout(30000 + Math.round(wav.byteLength / SLOWEST_BYTES_PER_MS)),
      headers: { "X-CSRFToken": csrfToken() },
      body,
    });
    if (response.headers.get("Content-Type") === "application/json") return await response.json();
    if (response.status === 413) return { tooLarge: true }; // from a proxy, which would refuse it for ever
    const signedOut = response.type === "opaqueredirect" || [401, 403, 404, 409].includes(response.status);
    return { trouble: signedOut ? "signed-out" : "offline" };
  } catch {
    return { trouble: "offline" };
  }
}

export class UnsentTakes {
  takes = new Map(); // by line: only the latest take of a line is worth sending
  isDurable = true;
  #database;
  #url;
  #onAnswer;
  #sending = false;

  // Each actor has a database of their own, so that several can share a computer.
  async open(owner, url, onAnswer) {
    this.#url = url;
    this.#onAnswer = onAnswer;
    try {
      const request = indexedDB.open(`humdial.takes.${owner}`);
      request.onupgradeneeded = () => request.result.createObjectStore("takes", { keyPath: "id" });
      this.#database = await settled(request);
      const stored = await settled(this.#database.transaction("takes").objectStore("takes").getAll());
      for (const take of stored) await this.#supersede(take);
    } catch {
      this.isDurable = false;
    }
    addEventListener("online", () => this.flush());
    setInterval(() => this.flush(), RETRY_MS);
    this.flush();
  }

  async add(fields) {
    const take = { ...fields, id: Date.now() };
    await this.#write((store) => store.put(take));
    await this.#supersede(take);
    this.flush();
  }

  async flush() {
    if (this.#sending) return;
    this.#sending = true;
    try {
      while (this.takes.size) {
        const [take] = this.takes.values();
        const answer = await send(this.#url, take);
        if (answer.trouble) {
          // It goes to the back, so that one take which never gets through does not hold up the others.
          const latest = this.takes.get(take.line);
          this.takes.delete(take.line);
          this.takes.set(take.line, latest);
          return this.#onAnswer(take, answer);
        }
        await this.#write((store) => store.delete(take.id));
        if (this.takes.get(take.line) !== take) continue;
        this.takes.delete(take.line);
        this.#onAnswer(take, answer);
      }
    } finally {
      this.#sending = false;
    }
  }

  async #supersede(take) {
    const earlier = this.takes.get(take.line);
    this.takes.set(take.line, take);
    if (earlier) await this.#write((store) => store.delete(earlier.id));
  }

  // Where storage is blocked or full, takes last as long as the page does, and the page says so.
  async #write(change) {
    try {
      const transaction = this.#database.transaction("takes", "readwrite", { durability: "strict" });
      change(transaction.objectStore("takes"));
      await settled(transaction);
    } catch {
      this.isDurable = false;
    }
  }
}
