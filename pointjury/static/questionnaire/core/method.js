// The seam for methods. A module in methods/ exports a subclass of Method as its default, and the page makes one
// for each question once the cards are on the board. It adds its controls to the cards, or to #answer.

import { say } from "./boot.js";

export class Method {
  /** Whether a whole turn must be seen before answering. */
  static waitsForTurn = false;

  /** The `title` and `intro` of a part, or the `question` above its cards. */
  static wording(part, { criterion }) {
    return say(`${criterion}_${part}`);
  }

  /** The options of `board.deal`. */
  static arrangement(question) {
    return {};
  }

  /**
   * The questions to train on, which are never sent. Each may have a `lesson` to show above it.
   * `practice` has the best, a middling and the worst training card, and `first` is the first real question.
   */
  static training(practice, first) {
    return [];
  }

  draft = {}; // Kept with each move, and given to the constructor after a reload.

  /**
   * Call `visit.moved()` when the work in hand changes, and `visit.answer(response)` with the keys to post. That
   * does nothing until `visit.ready`, and until then the page disables every element with `data-answers`.
   * `visit.signal` aborts when the question is over.
   */
  constructor(question, visit, draft) {
    Object.assign(this, { question, visit });
  }

  /** Under the question. */
  get hint() {
    return "";
  }

  /** Takes the hint's place while it is not empty. */
  get advice() {
    return "";
  }

  // Optional: next() is called by the Next button, which is hidden without it, and nextText relabels that button.

  /** A key that was pressed outside any dialog. Returns whether it was taken. */
  key(event) {}
}
