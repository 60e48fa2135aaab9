// The reply's player, and the downloads that make the next clip ready before it is needed.

// Players stop a little short of the end, and report what they played in steps.
const UNHEARD_SECONDS_ALLOWED = 0.25;
const downloads = new Map();

// Whole files are fetched because phones ignore `preload`, and so that a clip in hand still plays offline.
export function download(url) {
  if (!downloads.has(url)) {
    const pending = fetch(url).then(async (response) => {
      if (!response.ok || response.redirected) throw new Error(`The audio answered ${response.status}.`);
      return URL.createObjectURL(await response.blob());
    });
    pending.catch(() => downloads.delete(url));
    downloads.set(url, pending);
  }
  return downloads.get(url);
}

export function keepDownloads(urls) {
  for (const [url, pending] of downloads) {
    if (urls.includes(url)) continue;
    downloads.delete(url);
    pending.then(URL.revokeObjectURL, () => {});
  }
}

export function clock(seconds) {
  const whole = Math.round(seconds);
  return `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, "0")}`;
}

export class Player {
  listenedSeconds = 0;
  #root;
  #audio;
  #seek;
  #sound = null;
  #position = 0;
  #onStart;
  #onHeard;

  constructor(root, onStart, onHeard) {
    this.#root = root;
    this.#audio = root.querySelector("audio");
    this.#seek = root.querySelector("[type=range]");
    this.#onStart = onStart;
    this.#onHeard = onHeard;
    root.querySelector(".player-toggle").addEventListener("click", () => this.toggle());
    root.querySelector(".player-restart").addEventListener("click", () => this.restart());
    root.querySelector(".player-retry").addEventListener("click", () => this.load(this.#sound));
    this.#seek.addEventListener("input", () => (this.#audio.currentTime = Number(this.#seek.value)));
    addEventListener("online", () => this.#root.dataset.state === "failed" && this.load(this.#sound));

    const on = (name, handler) => this.#audio.addEventListener(name, handler);
    on("canplay", () => this.#root.dataset.state === "loading" && this.#setState("ready"));
    on("error", () => this.#sound && this.#setState("failed"));
    on("play", () => this.#setState("playing"));
    on("pause", () => this.#root.dataset.state === "playing" && this.#setState("ready"));
    on("ratechange", () => (this.#audio.playbackRate = 1));
    on("seeking", () => (this.#position = this.#audio.currentTime));
    on("timeupdate", () => this.#advance());
    on("ended", () => this.#advance());
  }

  async load(sound, { play = false } = {}) {
    this.#audio.removeAttribute("src");
    this.#audio.load();
    this.#sound = sound;
    this.#position = this.listenedSeconds = 0;
    this.#root.hidden = !sound;
    this.#setState("loading");
    if (!sound) return;
    this.#seek.max = sound.seconds;
    this.#draw();
    try {
      const source = await download(sound.url);
      if (this.#sound !== sound) return;
      this.#audio.src = source;
      if (play) this.#play();
    } catch {
      if (this.#sound === sound) this.#setState("failed");
    }
  }

  toggle() {
    if (this.#root.dataset.state === "failed") this.load(this.#sound, { play: true });
    else if (this.#audio.paused) this.#play();
    else this.#audio.pause();
  }

  restart() {
    this.#audio.currentTime = 0;
    this.#play();
  }

  pause() {
    this.#audio.pause();
  }

  #play() {
    this.#onStart();
    if (this.#audio.src) this.#audio.play().catch(() => {});
    else if (this.#sound) this.load(this.#sound, { play: true });
  }

  #setState(state) {
    this.#root.dataset.state = state;
    const toggle = this.#root.querySelector(".player-toggle");
    toggle.setAttribute("aria-label", state === "playing" ? toggle.dataset.pause : toggle.dataset.play);
    this.#root.querySelector(".player-failure").hidden = state !== "failed";
    if (state === "playing") this.#animate();
  }

  #animate() {
    this.#draw();
    if (this.#root.dataset.state === "playing") requestAnimationFrame(() => this.#animate());
  }

  #playedRanges() {
    const { played } = this.#audio;
    return Array.from({ length: played.length }, (_, index) => [played.start(index), played.end(index)]);
  }

  #advance() {
    if (!this.#sound) return;
    this.listenedSeconds += Math.max(0, this.#audio.currentTime - this.#position);
    this.#position = this.#audio.currentTime;
    this.#draw();
    // `played` holds only what really sounded, so a jump to the end adds nothing.
    const heard = this.#playedRanges().reduce((sum, [start, end]) => sum + end - start, 0);
    const duration = this.#audio.duration;
    if (heard > 0 && heard >= duration - Math.min(UNHEARD_SECONDS_ALLOWED, duration / 4)) this.#onHeard(true);
    else if (this.#audio.ended) this.#onHeard(false);
  }

  #draw() {
    if (!this.#sound) return;
    const now = this.#audio.currentTime;
    const time = `${clock(now)} / ${clock(this.#sound.seconds)}`;
    this.#seek.value = now;
    this.#seek.setAttribute("aria-valuetext", time);
    this.#root.querySelector(".player-time").textContent = time;
    const percent = (seconds) => `${(100 * seconds) / this.#sound.seconds}%`;
    const stops = this.#playedRanges().map(
      ([start, end]) => `transparent ${percent(start)}, var(--accent) ${percent(start)} ${percent(end)}, transparent 0`,
    );
    this.#seek.style.setProperty("--heard", stops.length ? `linear-gradient(90deg, ${stops.join(", ")})` : "none");
  }
}
