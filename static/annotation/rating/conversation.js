// The turns before the reply, each of the user's with a button that plays it.
import { clock, download } from "./player.js";

export class Conversation {
  #root;
  #list;
  #audio;
  #spoken = [];
  #playing = null;
  #afterwards = null;
  #onStart;

  constructor(root, onStart) {
    this.#root = root;
    this.#onStart = onStart;
    this.#list = root.querySelector("ol");
    this.#audio = root.querySelector("audio");
    this.#audio.addEventListener("ended", () => {
      this.#mark(null);
      this.#afterwards?.();
    });
  }

  show(turns) {
    this.stop();
    this.#spoken = [];
    this.#root.hidden = turns.length === 0;
    this.#list.replaceChildren(...turns.map((turn) => this.#bubble(turn)));
    this.#list.scrollTop = this.#list.scrollHeight;
  }

  // Plays the user's last turn and then calls `afterwards`, which lets the reply follow as it would in a call.
  playLast(afterwards = null) {
    const last = this.#spoken[this.#spoken.length - 1];
    if (last) this.#toggle(last, afterwards);
    else afterwards?.();
  }

  stop() {
    this.#afterwards = null;
    this.#audio.pause();
    this.#mark(null);
  }

  #bubble(turn) {
    const bubble = document.getElementById(`${turn.speaker}-turn`).content.firstElementChild.cloneNode(true);
    bubble.querySelector(".turn-text").textContent = turn.text;
    const note = bubble.querySelector(".turn-note");
    if (turn.note) note.textContent = turn.note;
    else note?.remove();
    const button = bubble.querySelector("button");
    if (!turn.sound) {
      button?.remove();
      return bubble;
    }
    const spoken = { button, url: turn.sound.url };
    bubble.querySelector(".turn-time").textContent = clock(turn.sound.seconds);
    button.addEventListener("click", () => this.#toggle(spoken, null));
    this.#spoken.push(spoken);
    return bubble;
  }

  async #toggle(spoken, afterwards) {
    const wasPlaying = this.#playing === spoken;
    this.stop();
    if (wasPlaying) return;
    this.#onStart();
    this.#mark(spoken);
    try {
      const source = await download(spoken.url);
      if (this.#playing !== spoken) return; // the rater started something else while it loaded
      this.#audio.src = source;
      this.#afterwards = afterwards;
      await this.#audio.play();
    } catch {
      if (this.#playing === spoken) this.#mark(null);
    }
  }

  #mark(spoken) {
    this.#playing?.button.setAttribute("aria-pressed", "false");
    this.#playing = spoken;
    spoken?.button.setAttribute("aria-pressed", "true");
  }
}
