// Ratings: one vote on a card that is shown alone (ACR), beside its named reference (DSIS) or beside an unnamed one (CCR).

import { boot, copyOf, digitOf, find, letterAt, say } from "../core/boot.js";
import { Method } from "../core/method.js";
import { board, letteredCell, referenceCell } from "../core/viewing/board.js";

const SLIDER_STEPS = 100;
const LONGEST_LIST = 7; // A phone shows more levels than this in two columns.

const isComparison = (question) => question.reference_named === false;

/** The number on each level: its value, or its place from the worst where values such as -2 have no key. */
function numbersOf(scale) {
  const byPlace = scale.length <= 9 && scale.some(({ value }) => value < 0) && scale.every(({ label }) => label);
  return scale.map(({ value }, index) => (byPlace ? scale.length - index : value));
}

export default class RatingMethod extends Method {
  static waitsForTurn = true;

  static wording(part) {
    return say(`${boot.method}_${part}`, { first: letterAt(0), second: letterAt(1) });
  }

  static arrangement(question) {
    const { reference, cards: [card] } = question;
    const rated = { stimulus: card, name: say("rated"), letter: say("rated"), isReference: false };
    if (!reference) return { atOnce: true, bars: false, row: [rated] };
    const inOrder = (...both) => (question.reference_side === "right" ? both.reverse() : both);
    const row = isComparison(question) ? inOrder(reference, card).map(letteredCell) : inOrder(referenceCell(reference), rated);
    return { atOnce: true, row };
  }

  /** The two ends of the scale and then its middle, with the sides as this person will meet them. */
  static training(practice, first) {
    const [best, ...others] = practice.cards;
    const lessons = [[best, "practice_best"], [others.pop(), "practice_worst"], [others[0], "practice_middle"]];
    const side = isComparison(first) ? "left" : first.reference_side;
    return lessons
      .filter(([card]) => card)
      .map(([card, lesson]) => ({ ...practice, cards: [card], reference_side: side, lesson: say(lesson) }));
  }

  #numbers = numbersOf(this.question.scale);
  #reminds = false; // Next was pressed before the slider was touched.
  #levels = []; // The buttons, best first.

  constructor(question, visit, draft) {
    super(question, visit);
    for (const { element, letter } of board.views.values()) find(".card-bar", element).textContent = letter;
    if (question.continuous) this.#mountSlider(draft?.position);
    else this.#mountLevels();
  }

  get hint() {
    return this.question.continuous ? say("help_slide") : "";
  }

  get advice() {
    return this.#reminds ? this.hint : "";
  }

  key(event) {
    if (!this.#levels.length) return false;
    const step = event.shiftKey ? 0 : { ArrowUp: -1, ArrowDown: 1 }[event.key];
    const focused = this.#levels.indexOf(event.target);
    // Where a level has two digits, its first would answer for it.
    const hasKeys = this.#numbers.every((number) => /^\d$/.test(number));
    const typed = hasKeys && !event.repeat ? this.#numbers.indexOf(digitOf(event)) : -1;
    if (typed >= 0) this.#choose(typed);
    else if (step && focused >= 0) this.#levels[focused + step]?.focus();
    else return false;
    return true;
  }

  #mountLevels() {
    const { scale } = this.question;
    find("#answer").append(copyOf("#rating-levels"));
    const list = find("#levels");
    list.classList.toggle("long", scale.length > LONGEST_LIST);
    list.style.setProperty("--rows", Math.ceil(scale.length / 2));
    this.#levels = scale.map(({ label }, index) => {
      const level = list.appendChild(copyOf("#rating-level").firstElementChild);
      find(".number", level).textContent = this.#numbers[index];
      find(".words", level).textContent = label;
      level.onclick = () => this.#choose(index);
      return level;
    });
  }

  #choose(index) {
    if (!this.visit.ready) return;
    this.#levels[index].classList.add("chosen");
    this.#vote(this.question.scale[index].value);
  }

  /** The slider has no thumb until it is touched, so that no starting point suggests an answer. */
  #mountSlider(position) {
    const { scale } = this.question;
    find("#answer").append(copyOf("#rating-slider"));
    const slider = Object.assign(find("#slider"), { max: SLIDER_STEPS, value: position ?? SLIDER_STEPS / 2 });
    const marks = [...scale].reverse();
    find("#continuous").style.setProperty("--marks", marks.length);
    find("#marks").append(...marks.map(({ label }) => Object.assign(document.createElement("span"), { textContent: label })));
    const share = () => slider.valueAsNumber / SLIDER_STEPS;
    const set = () => {
      this.draft = { position: slider.valueAsNumber };
      this.#reminds = false;
      slider.classList.remove("untouched");
      slider.setAttribute("aria-valuetext", `${slider.value}: ${marks[Math.round(share() * (marks.length - 1))].label}`);
    };
    if (position !== undefined) set();
    // A press on the very middle changes nothing, and so sends no input event.
    slider.oninput = slider.onclick = set;
    slider.addEventListener("change", () => this.visit.moved());
    this.next = () => {
      if (!board.seenAll) return board.scrollOn();
      this.#reminds = !("position" in this.draft);
      if (this.#reminds) return slider.focus({ focusVisible: true });
      const [worst, best] = [marks[0].value, marks.at(-1).value];
      this.#vote(Number((worst + share() * (best - worst)).toFixed(9)));
    };
  }

  /** A comparison asks about the second picture against the first. What is posted is the card against the reference. */
  #vote(value) {
    const isReversed = isComparison(this.question) && this.question.reference_side === "right";
    this.visit.answer({ rating: isReversed ? -value : value });
  }
}
