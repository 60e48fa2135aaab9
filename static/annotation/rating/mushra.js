// The player of a MUSHRA trial: a button for each clip and for the reference, one position, and a passage to loop.
import { clock, downloadFile, trialControls } from "./player.js";
import { Sliders } from "./sliders.js";
import { Switchboard } from "./switchboard.js";

const SHORTEST_PASSAGE_SECONDS = 0.5;
const UNHEARD_SECONDS_ALLOWED = 0.1;
const TICK_MS = 50;

class MushraPlayer {
  #root;
  #buttons; // those of the clips, then the reference's
  #inputs;
  #context = new AudioContext({ sampleRate: 48000 });
  #trial = null;
  #board = null;
  #earlier = []; // how long each clip had been heard when the trial was loaded
  #chosen = 0;
  #wanted = false; // the rater pressed play while it loaded
  #onStart;
  #onHeard;

  constructor(workspace, onStart, onHeard) {
    this.#root = workspace.querySelector("#player");
    this.#buttons = [".grade .clip-play", ".open-reference .clip-play"].flatMap((each) => [...workspace.querySelectorAll(each)]);
    this.#onStart = onStart;
    this.#onHeard = onHeard;
    const named = (name) => this.#root.querySelector(`[data-control=${name}]`);
    const [position, start, end, loop] = ["position", "start", "end", "loop"].map(named);
    this.#inputs = { position, start, end, loop };

    this.#buttons.forEach((button, clip) => button.addEventListener("click", () => this.#toggle(clip)));
    workspace.querySelectorAll(".grade input").forEach((slider, clip) => {
      // Whoever moves a slider should be hearing the clip that it scores.
      slider.addEventListener("input", () => this.#choose(clip));
      slider.addEventListener("focus", () => this.#choose(clip));
    });
    position.addEventListener("input", () => this.#board?.seek(position.valueAsNumber));
    for (const bound of [start, end]) bound.addEventListener("input", () => this.#setBound(bound, bound.valueAsNumber));
    loop.addEventListener("change", () => this.#setPassage());
    this.#root.querySelector(".player-retry").addEventListener("click", () => this.#reload());
    addEventListener("online", () => this.#root.dataset.state === "failed" && this.#reload());
    // An iPhone's silent switch would otherwise mute Web Audio.
    if (navigator.audioSession) navigator.audioSession.type = "playback";
    setInterval(() => this.#board && this.#isPlaying && this.#draw(), TICK_MS);
  }

  async load(trial, { progress = [] } = {}) {
    this.#board?.pause();
    this.#board = null;
    this.#trial = trial;
    this.#earlier = progress;
    this.#wanted = false;
    this.#chosen = trial?.reference ? this.#buttons.length - 1 : 0;
    this.#setState("loading");
    if (!trial) return;
    const sounds = [...trial.sides.map((side) => side.sound), trial.reference].filter(Boolean);
    const { position, start, end } = this.#inputs;
    for (const input of [position, start, end]) input.max = sounds[0].seconds;
    [start.value, end.value] = [0, sounds[0].seconds];
    this.#draw();
    try {
      const files = await Promise.all(sounds.map((sound) => downloadFile(sound.url)));
      const buffers = await Promise.all(files.map(async (file) => this.#context.decodeAudioData(await file.arrayBuffer())));
      if (this.#trial !== trial) return;
      this.#board = new Switchboard(this.#context, buffers, progress);
      this.#board.onended = () => this.#draw();
      this.#setState("ready");
      this.#setPassage();
      if (this.#wanted) this.#play(this.#chosen);
    } catch {
      if (this.#trial === trial) this.#setState("failed");
    }
  }

  get progress() {
    return this.#board?.heardSeconds ?? this.#earlier;
  }

  get heardSeconds() {
    return this.progress.slice(0, this.#trial.sides.length);
  }

  get listenedSeconds() {
    return this.progress.reduce((sum, seconds) => sum + seconds, 0);
  }

  get shortcuts() {
    const { start, end, loop } = this.#inputs;
    return {
      n: () => this.#goTo((this.#chosen + 1) % this.#buttons.length),
      l: () => loop.click(),
      "[": () => this.#board && this.#setBound(start, this.#board.position),
      "]": () => this.#board && this.#setBound(end, this.#board.position),
    };
  }

  // 0 is the reference.
  press(digit) {
    if (digit > 0 && digit <= this.#trial?.sides.length) this.#goTo(digit - 1);
    else if (digit === 0 && this.#trial?.reference) this.#goTo(this.#buttons.length - 1);
  }

  toggle() {
    this.#toggle(this.#chosen);
  }

  restart() {
    this.#board?.seek(0);
    this.#play(this.#chosen);
  }

  pause() {
    this.#wanted = false;
    this.#board?.pause();
    this.#draw();
  }

  get #isPlaying() {
    return (this.#board?.playing ?? null) !== null;
  }

  #goTo(clip) {
    this.#play(clip);
    this.#buttons[clip].closest(".grade")?.querySelector("input").focus();
  }

  #choose(clip) {
    this.#chosen = clip;
    if (this.#isPlaying) this.#play(clip);
    this.#draw();
  }

  #toggle(clip) {
    if (this.#board?.playing === clip) this.pause();
    else this.#play(clip);
  }

  #play(clip) {
    if (this.#root.dataset.state === "failed") this.#reload();
    this.#onStart();
    this.#context.resume();
    this.#chosen = clip;
    this.#wanted = !this.#board;
    if (this.#board && this.#board.playing !== clip) this.#board.play(clip);
    this.#draw();
  }

  #reload() {
    this.load(this.#trial, { progress: this.progress });
  }

  // Marking a passage means wanting to loop it. The other bound gives way if the passage would be too short.
  #setBound(bound, seconds) {
    const { start, end, loop } = this.#inputs;
    const shortest = Math.min(SHORTEST_PASSAGE_SECONDS, Number(end.max));
    bound.value = seconds;
    if (bound === start) {
      start.value = Math.min(start.valueAsNumber, end.max - shortest);
      end.value = Math.max(end.valueAsNumber, start.valueAsNumber + shortest);
    } else {
      end.value = Math.max(end.valueAsNumber, shortest);
      start.value = Math.min(start.valueAsNumber, end.valueAsNumber - shortest);
    }
    loop.checked = true;
    this.#setPassage();
  }

  #setPassage() {
    const { start, end, loop } = this.#inputs;
    if (loop.checked) this.#board?.setPassage(start.valueAsNumber, end.valueAsNumber, true);
    else this.#board?.setPassage(0, Number(end.max), false);
    this.#draw();
  }

  #setState(state) {
    this.#root.dataset.state = state;
    this.#root.querySelector(".player-failure").hidden = state !== "failed";
  }

  #draw() {
    if (!this.#trial) return;
    const { position, start, end, loop } = this.#inputs;
    const seconds = Number(position.max);
    position.value = this.#board?.position ?? 0;
    const time = `${clock(position.valueAsNumber)} / ${clock(seconds)}`;
    position.setAttribute("aria-valuetext", time);
    this.#root.querySelector(".player-time").textContent = time;
    for (const bound of [start, end]) bound.nextElementSibling.textContent = bound.valueAsNumber.toFixed(1);
    const [from, to] = [start, end].map((bound) => `${(100 * bound.valueAsNumber) / seconds}%`);
    const passage = `linear-gradient(90deg, transparent ${from}, var(--accent) ${from} ${to}, transparent 0)`;
    position.style.setProperty("--heard", loop.checked ? passage : "none");

    const enough = this.#trial.sides[0].hearing_seconds - UNHEARD_SECONDS_ALLOWED;
    const { progress } = this;
    this.#buttons.forEach((button, clip) => {
      button.setAttribute("aria-pressed", this.#board?.playing === clip);
      button.parentElement.classList.toggle("chosen", this.#chosen === clip);
      button.parentElement.querySelector(".side-heard").hidden = !(progress[clip] >= enough);
    });
    if (this.#buttons.every((_, clip) => progress[clip] >= enough)) this.#onHeard(true);
  }
}

Object.assign(trialControls, { Listening: MushraPlayer, Answering: Sliders });
