// Plays a timeline. One audio file holds both voices, and everything that moves follows its clock.
"use strict";

const LEAD_IN_SECONDS = 1.5;

class Timeline {
  constructor(root) {
    this.root = root;
    this.seconds = Number(root.dataset.seconds);
    this.audio = root.querySelector("audio");
    this.scroller = root.querySelector(".timeline-scroll");
    this.canvas = root.querySelector(".timeline-canvas");
    this.slider = root.querySelector("[data-seek]");
    this.button = root.querySelector("[data-action=play]");
    this.words = [...root.querySelectorAll(".lane-words span")];
    this.canvas.style.setProperty("--seconds", this.seconds);
    for (const { style, dataset } of root.querySelectorAll(".lane-words p")) {
      Object.assign(style, { marginLeft: dataset.left, width: dataset.width });
    }
    this.markHeard();
    this.listen();
  }

  listen() {
    this.button.addEventListener("click", () => this.toggle());
    this.slider.addEventListener("input", () => this.seek(Number(this.slider.value)));
    this.canvas.addEventListener("click", (event) => this.seekToPointer(event));
    this.root.querySelector("[data-action=event]")?.addEventListener("click", ({ currentTarget }) => {
      this.seek(currentTarget.dataset.start - LEAD_IN_SECONDS);
      this.play();
    });
    this.root.querySelector("[data-zoom]").addEventListener("input", ({ target }) => {
      this.canvas.style.setProperty("--zoom", target.value);
      this.follow();
    });
    for (const choice of this.root.querySelectorAll("[data-hear]")) {
      choice.addEventListener("change", () => this.hear(choice.value));
    }
    for (const name of ["play", "pause", "emptied"]) this.audio.addEventListener(name, () => this.animate());
    this.audio.addEventListener("error", () => (this.root.querySelector("[data-failure]").hidden = false));
  }

  play() {
    // A pause or a change of team interrupts the promise; a real failure raises the error event.
    this.audio.play().catch(() => {});
  }

  toggle() {
    if (this.audio.paused) this.play();
    else this.audio.pause();
  }

  seek(seconds) {
    this.audio.currentTime = Math.min(Math.max(seconds, 0), this.seconds);
    this.draw();
  }

  seekToPointer(event) {
    if (event.target === this.slider || !getSelection().isCollapsed) return;
    const box = this.canvas.getBoundingClientRect();
    const word = event.target.closest("span[data-start]");
    this.seek(word ? Number(word.dataset.start) : (this.seconds * (event.clientX - box.left)) / box.width);
  }

  // Changes teams at the same moment, so that two reactions can be heard one after the other.
  hear(url) {
    const { currentTime, paused } = this.audio;
    this.audio.src = url;
    this.audio.currentTime = currentTime;
    this.markHeard();
    if (!paused) this.play();
  }

  markHeard() {
    for (const lane of this.root.querySelectorAll(".lane-system")) {
      lane.classList.toggle("unheard", lane.dataset.audio !== this.audio.getAttribute("src"));
    }
  }

  animate() {
    cancelAnimationFrame(this.frame);
    this.button.setAttribute("aria-pressed", !this.audio.paused);
    this.draw();
    if (!this.audio.paused) this.frame = requestAnimationFrame(() => this.animate());
  }

  draw() {
    const now = this.audio.currentTime;
    this.canvas.style.setProperty("--position", now / this.seconds);
    this.slider.value = now;
    this.root.querySelector("[data-clock]").textContent = now.toFixed(1);
    for (const word of this.words) word.classList.toggle("spoken", word.dataset.start <= now && now < word.dataset.end);
    this.follow();
  }

  follow() {
    const x = (this.canvas.offsetWidth * this.audio.currentTime) / this.seconds;
    const { scrollLeft, clientWidth } = this.scroller;
    if (x < scrollLeft || x > scrollLeft + 0.95 * clientWidth) this.scroller.scrollLeft = x - 0.15 * clientWidth;
  }
}

const timelines = [...document.querySelectorAll("[data-timeline]")].map((root) => new Timeline(root));

document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  const timeline = timelines.find(({ root }) => root.contains(target)) ?? timelines[0];
  const isTyping = target.closest("input, textarea, select") && target !== timeline?.slider;
  if (!timeline || isTyping || event.altKey || event.ctrlKey || event.metaKey) return;
  if (key === " " && !target.closest("button, summary")) timeline.toggle();
  else if (key === "ArrowLeft") timeline.seek(timeline.audio.currentTime - 1);
  else if (key === "ArrowRight") timeline.seek(timeline.audio.currentTime + 1);
  else return;
  event.preventDefault();
});
