// The time slider. It steps from one moment at which something changed to the next, and ends at now.
import { remember, state } from "./state.js";

const PLAY_MS = 12_000;
const STEP_MS = { least: 60, most: 700 };
const written = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short", timeZone: "UTC" });

export class Clock {
  #moments = [];
  #playing = 0;

  constructor(element, onChange) {
    Object.assign(this, { element, onChange, slider: element.querySelector("input"), button: element.querySelector("button") });
    this.slider.addEventListener("input", () => {
      this.#play(false);
      this.#go(this.slider.valueAsNumber);
    });
    this.button.addEventListener("click", () => this.#play(!this.#playing));
  }

  /** Null for now. */
  get time() {
    const time = Date.parse(state.at);
    return Number.isNaN(time) ? null : time;
  }

  show(moments) {
    const { time, slider } = this;
    this.#moments = moments;
    this.element.hidden = !moments.length;
    slider.max = moments.length;
    slider.value = time === null ? moments.length : moments.findLastIndex((moment) => moment <= time);
    const label = time === null ? "Now" : `${written.format(time)} UTC`;
    this.element.querySelector("time").textContent = label;
    slider.setAttribute("aria-valuetext", label);
  }

  #go(step) {
    remember({ at: step < this.#moments.length ? new Date(this.#moments[step]).toISOString() : "" });
    this.onChange();
  }

  #play(isOn) {
    clearInterval(this.#playing);
    this.#playing = 0;
    this.button.setAttribute("aria-pressed", isOn);
    if (!isOn) return;
    if (this.time === null) this.#go(0);
    const pause = Math.min(STEP_MS.most, Math.max(STEP_MS.least, PLAY_MS / this.#moments.length));
    const stride = Math.max(1, Math.round((this.#moments.length * pause) / PLAY_MS));
    this.#playing = setInterval(() => {
      this.#go(this.slider.valueAsNumber + stride);
      if (this.time === null) this.#play(false);
    }, pause);
  }
}
