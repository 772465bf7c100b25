// Pairs: one press chooses the better of two cards. It is posted as a ranking of two.

import { copyOf, digitOf, find, label, rowStep, say } from "../core/boot.js";
import { Method } from "../core/method.js";
import { confirmed } from "../core/screens.js";
import { viewer } from "../core/viewer.js";
import { board } from "../core/viewing/board.js";

export default class PairMethod extends Method {
  static waitsForTurn = true;

  static wording(part, { criterion }) {
    return say(`pairs_${criterion}_${part}`);
  }

  static arrangement() {
    return { atOnce: true };
  }

  /** A plain pair and a closer one, with the better card once on each side. */
  static training(practice) {
    const [best, ...others] = practice.cards;
    return [[others.at(-1), best], [best, others[0]]].map((cards) => ({ ...practice, cards, best: best.id }));
  }

  #ids = this.question.cards.map(({ id }) => id);

  constructor(question, visit) {
    super(question, visit);
    for (const id of this.#ids) this.#mount(board.views.get(id));
    if (question.ties) {
      find("#answer").append(copyOf("#pair-same"));
      find("#same").onclick = () => this.#choose(null);
    }
  }

  key(event) {
    if (event.repeat) return false;
    // Arrow keys belong to the slider while it has the focus, and to a viewer that turns by them.
    const step = event.shiftKey || event.target.matches("input") || viewer.key ? 0 : rowStep(event.key);
    const chosen = step ? this.#ids.at(step < 0 ? 0 : 1) : this.#ids[digitOf(event) - 1];
    const same = this.question.ties && (event.key === "=" || digitOf(event) === 0);
    if (chosen || same) this.#choose(same ? null : chosen);
    return Boolean(chosen || same);
  }

  #mount(view) {
    const { element, picture, letter, name, stimulus } = view;
    find(".card-bar", element).append(copyOf("#pair-choice"));
    picture.after(copyOf("#pair-enlarge"));
    const [choice, enlarge] = [find(".choice", element), find(".enlarge", element)];
    choice.textContent = say("choose", { letter });
    label(enlarge, say("enlarge", { card: name }));
    enlarge.onclick = (event) => board.enlarge(view, event);
    picture.onclick = choice.onclick = () => this.#choose(stimulus.id);
    // The button under it does the same for a keyboard.
    picture.tabIndex = -1;
    picture.setAttribute("aria-label", choice.textContent);
  }

  /** `id` is the better card's, or null if they look the same. */
  async #choose(id) {
    const { visit, question } = this;
    if (!visit.ready) return;
    const isWrong = question.best && id !== question.best;
    if (isWrong && !(await confirmed(say("practice_pair", { card: board.views.get(question.best).name }), say("practice_skip")))) return;
    (id ? find(".choice", board.views.get(id).element) : find("#same")).classList.add("chosen");
    visit.answer({ ranking: id ? [[id], this.#ids.filter((other) => other !== id)] : [this.#ids] });
  }
}
