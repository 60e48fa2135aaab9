// The two replies of an A/B or CMOS trial. To the page they are one player, which is heard once both have been.
import { Player, trialControls } from "./player.js";
import { Scales } from "./scales.js";

class PairPlayer {
  #roots;
  #players;
  #heard = [false, false];
  #current = 0;
  #goOn = false; // whether B follows A by itself

  constructor(root, onStart, onHeard) {
    this.#roots = [...root.querySelectorAll(".side")];
    this.#players = this.#roots.map((side, place) => {
      const started = () => {
        onStart();
        this.#players[1 - place].pause();
        this.#current = place;
      };
      const listened = (wholly) => {
        if (wholly) this.#mark(place, true);
        if (this.#heard.every(Boolean)) onHeard(true);
        else if (!this.#heard[place]) onHeard(false);
      };
      side.querySelector("audio").addEventListener("ended", () => this.#ended(place));
      return new Player(side.querySelector(".player"), started, listened);
    });
  }

  load(trial, { progress } = {}) {
    this.#current = 0;
    this.#goOn = false;
    this.#roots.forEach((root, place) => {
      const side = trial?.sides[place];
      const text = root.querySelector(".reply-text");
      text.textContent = side?.text ?? "";
      text.hidden = !side?.text;
      this.#mark(place, progress?.heard[place] ?? false);
      this.#players[place].load(side?.sound ?? null, { progress: progress?.sides[place] });
    });
  }

  get progress() {
    return { sides: this.#players.map((player) => player.progress), heard: this.#heard };
  }

  get listenedSeconds() {
    return this.#players.reduce((sum, player) => sum + player.listenedSeconds, 0);
  }

  get heardSeconds() {
    return this.#players.map((player) => player.progress.ranges.reduce((sum, [start, end]) => sum + end - start, 0));
  }

  get shortcuts() {
    return { a: () => this.#playOnly(0), b: () => this.#playOnly(1) };
  }

  toggle() {
    this.#goOn = true;
    this.#players[this.#current].toggle();
  }

  restart() {
    this.#goOn = true;
    this.#players[this.#heard[0] && !this.#heard[1] ? 1 : 0].restart();
  }

  pause() {
    for (const player of this.#players) player.pause();
  }

  #playOnly(place) {
    this.#goOn = false;
    this.#players[place].toggle();
  }

  #ended(place) {
    const goOn = this.#goOn && place === 0;
    this.#goOn = false;
    this.#current = 1 - place;
    if (goOn) this.#players[1].restart();
  }

  #mark(place, heard) {
    this.#heard[place] = heard;
    this.#roots[place].querySelector(".side-heard").hidden = !heard;
  }
}

Object.assign(trialControls, { Listening: PairPlayer, Answering: Scales });
