// The reply's player, and the downloads that make the next clip ready before it is needed.

// Players stop a little short of the end, and report what they played in steps.
const UNHEARD_SECONDS_ALLOWED = 0.25;
const UNPLAYED = { ranges: [], position: 0, seconds: 0 };
const downloads = new Map();
const preparing = new Set();

// Only a side-by-side test loads pair.js or mushra.js. It runs before page.js, and leaves its classes here.
export const trialControls = {};

// The server answers 202 for as long as its worker is making a long clip. A player that is loading then says so.
async function fetchWhenReady(url) {
  const mark = (isWaiting) => {
    preparing[isWaiting ? "add" : "delete"](url);
    document.body.classList.toggle("preparing-audio", preparing.size > 0);
  };
  try {
    for (;;) {
      const response = await fetch(url);
      if (response.status !== 202) return response;
      mark(true);
      await new Promise((resolve) => setTimeout(resolve, 1000 * response.headers.get("Retry-After")));
      if (!downloads.has(url)) throw new Error("The audio is no longer wanted.");
    }
  } finally {
    mark(false);
  }
}

// Whole files are fetched because phones ignore `preload`, and so that a clip in hand still plays offline.
function fetchOnce(url) {
  if (!downloads.has(url)) {
    const pending = fetchWhenReady(url).then(async (response) => {
      if (!response.ok || response.redirected) throw new Error(`The audio answered ${response.status}.`);
      const file = await response.blob();
      return { file, source: URL.createObjectURL(file) };
    });
    pending.catch(() => downloads.delete(url));
    downloads.set(url, pending);
  }
  return downloads.get(url);
}

export const download = async (url) => (await fetchOnce(url)).source;
export const downloadFile = async (url) => (await fetchOnce(url)).file;

export function keepDownloads(urls) {
  for (const [url, pending] of downloads) {
    if (urls.includes(url)) continue;
    downloads.delete(url);
    pending.then(({ source }) => URL.revokeObjectURL(source), () => {});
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
  #earlier = UNPLAYED; // how far the rater had come when this sound was loaded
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
    root.querySelector(".player-retry").addEventListener("click", () => this.#reload());
    this.#seek.addEventListener("input", () => (this.#audio.currentTime = Number(this.#seek.value)));
    addEventListener("online", () => this.#root.dataset.state === "failed" && this.#reload());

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

  async load(sound, { play = false, progress = UNPLAYED } = {}) {
    this.#audio.removeAttribute("src");
    this.#audio.load();
    this.#sound = sound;
    this.#earlier = progress;
    this.listenedSeconds = progress.seconds;
    this.#root.hidden = !sound;
    this.#setState("loading");
    if (!sound) return;
    this.#seek.max = sound.seconds;
    this.#draw();
    try {
      const source = await download(sound.url);
      if (this.#sound !== sound) return;
      this.#audio.src = source;
      this.#audio.currentTime = this.#position = progress.position;
      if (play) this.#play();
    } catch {
      if (this.#sound === sound) this.#setState("failed");
    }
  }

  // What `load` needs to carry on from here.
  get progress() {
    if (!this.#audio.src) return this.#earlier;
    const position = this.#audio.ended ? 0 : this.#audio.currentTime;
    return { ranges: this.#playedRanges(), position, seconds: this.listenedSeconds };
  }

  toggle() {
    if (this.#root.dataset.state === "failed") this.#reload({ play: true });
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
    else if (this.#sound) this.#reload({ play: true });
  }

  #reload({ play = false } = {}) {
    this.load(this.#sound, { play, progress: this.progress });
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
    const lately = Array.from({ length: played.length }, (_, index) => [played.start(index), played.end(index)]);
    const joined = [];
    for (const [start, end] of [...this.#earlier.ranges, ...lately].sort((a, b) => a[0] - b[0])) {
      const last = joined[joined.length - 1];
      if (last && start <= last[1]) last[1] = Math.max(last[1], end);
      else joined.push([start, end]);
    }
    return joined;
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
