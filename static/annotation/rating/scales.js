// The questions. They are radio groups, with number keys on top: a key answers the marked question and moves on.

export class Scales {
  #all;
  #asked = [];
  #active = null;
  #onChange;

  constructor(form, onChange) {
    this.#all = [...form.querySelectorAll(".scale")];
    this.#onChange = onChange;
    for (const scale of this.#all) {
      scale.addEventListener("focusin", () => this.#activate(scale));
      scale.addEventListener("change", () => this.#answered(scale));
    }
  }

  show(dimensions, scores = {}) {
    this.#asked = this.#all.filter((scale) => dimensions.includes(scale.dataset.dimension));
    for (const scale of this.#all) {
      scale.hidden = !this.#asked.includes(scale);
      for (const input of scale.querySelectorAll("input")) {
        input.checked = JSON.parse(input.value) === scores[scale.dataset.dimension];
        input.closest("label").querySelector(".level-reference").hidden = true;
      }
    }
    this.#activate(this.firstUnanswered ?? this.#asked[0]);
  }

  set locked(locked) {
    for (const scale of this.#all) scale.disabled = locked;
  }

  get scores() {
    const chosen = this.#asked.map((scale) => scale.querySelector(":checked")).filter(Boolean);
    return Object.fromEntries(chosen.map((input) => [input.name, JSON.parse(input.value)]));
  }

  get firstUnanswered() {
    return this.#asked.find((scale) => !scale.querySelector(":checked"));
  }

  press(key) {
    const input = this.#active?.querySelector(`[data-key="${key}"]`);
    if (!input) return;
    input.checked = true;
    const words = [this.#active.querySelector("legend strong"), input.closest("label")].map((each) => each.innerText);
    document.getElementById("chosen").textContent = words.join(": ");
    this.#answered(this.#active);
    this.#goToActive();
  }

  move(step) {
    const { length } = this.#asked;
    this.#asked[(Math.max(this.#asked.indexOf(this.#active), 0) + step + length) % length].focus();
  }

  revealReference(expected) {
    for (const input of this.#asked.flatMap((scale) => [...scale.querySelectorAll("input")])) {
      const isReference = JSON.parse(input.value) === expected[input.name];
      input.closest("label").querySelector(".level-reference").hidden = !isReference;
    }
    this.#activate(null);
  }

  // After the last question the mark returns to the first, so typing all the numbers again replaces them.
  #answered(scale) {
    this.#activate(this.firstUnanswered ?? this.#asked[(this.#asked.indexOf(scale) + 1) % this.#asked.length]);
    this.#onChange();
  }

  // Focus leaves whatever button was last used, so that Enter saves.
  #goToActive() {
    this.#active.focus({ preventScroll: true });
    if (this.firstUnanswered) this.#active.scrollIntoView({ block: "nearest" });
  }

  #activate(active) {
    this.#active = active;
    for (const scale of this.#all) scale.classList.toggle("active", scale === active);
  }
}
