// MUSHRA's answers: a slider for each clip. One that has not been touched has no score, wherever its thumb lies.

export class Sliders {
  #scale;
  #sliders;

  constructor(form, onChange) {
    this.#scale = form.querySelector(".scale");
    this.#sliders = [...form.querySelectorAll(".grade input")];
    for (const slider of this.#sliders) {
      // A click on the thumb itself changes no value, and still is an answer.
      for (const event of ["input", "click"]) {
        slider.addEventListener(event, () => {
          this.#set(slider, slider.valueAsNumber);
          onChange();
        });
      }
    }
  }

  show(dimensions, scores = {}) {
    const given = scores[this.#scale.dataset.dimension] ?? [];
    this.#sliders.forEach((slider, clip) => this.#set(slider, given[clip] ?? null));
    this.revealReference({});
  }

  set locked(locked) {
    for (const slider of this.#sliders) slider.disabled = locked;
  }

  get scores() {
    const given = this.#sliders.map((slider) => (slider.classList.contains("unset") ? null : slider.valueAsNumber));
    return { [this.#scale.dataset.dimension]: given };
  }

  get firstUnanswered() {
    return this.#sliders.find((slider) => slider.classList.contains("unset"));
  }

  move(step) {
    const { length } = this.#sliders;
    const chosen = this.#sliders.findIndex((slider) => slider.closest(".grade.chosen"));
    this.#sliders[chosen < 0 ? 0 : (chosen + step + length) % length].focus();
  }

  revealReference(expected) {
    this.#sliders.forEach((slider, clip) => {
      const score = expected[this.#scale.dataset.dimension]?.[clip] ?? null;
      const badge = slider.closest(".grade").querySelector(".level-reference");
      badge.hidden = score === null;
      badge.querySelector("b").textContent = score;
    });
  }

  #set(slider, score) {
    slider.value = score ?? 50;
    slider.classList.toggle("unset", score === null);
    slider.setAttribute("aria-valuetext", score ?? this.#scale.dataset.unset);
    slider.nextElementSibling.textContent = score ?? "–";
  }
}
