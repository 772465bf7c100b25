// Ranking: the order of the cards on the screen, and every way to change it.

import { clamp, copyOf, find, label, rowStep, say } from "../core/boot.js";
import { Method } from "../core/method.js";
import { confirmed } from "../core/screens.js";
import { board, calm } from "../core/viewing/board.js";
import { enableDragging } from "./rank/drag.js";
import { Ranking } from "./rank/ranking.js";

const nameOf = (id) => board.views.get(id).name;

export default class RankMethod extends Method {
  /** The best card must be found and moved. */
  static training(practice) {
    const [best, ...others] = practice.cards;
    return [{ ...practice, cards: [others.at(-1), best, ...others.slice(0, -1)], best: best.id }];
  }

  hint = this.question.ties ? `${say("hint")} ${say("help_tie")}` : say("hint");
  #ranking = null;

  constructor(question, visit, draft) {
    super(question, visit);
    for (const card of board.list.children) {
      const name = nameOf(card.dataset.id);
      card.prepend(copyOf("#rank-marks"));
      find(".card-bar", card).append(copyOf("#rank-bar"));
      label(find(".earlier", card), say("earlier", { card: name }));
      label(find(".later", card), say("later", { card: name }));
      find(".earlier", card).onclick = () => this.#move(card, -1);
      find(".later", card).onclick = () => this.#move(card, 1);
      find(".tie", card).onclick = () => this.#toggleTie(card);
    }
    enableDragging(board.root, board.list, (card) => this.#pickUp(card), visit.signal);
    const tiers = draft?.ranking ?? question.cards.map(({ id }) => [id]);
    this.draft = { ranking: tiers };
    this.#show(Ranking.of(tiers), board.list.firstElementChild, { glide: false });
  }

  get nextText() {
    return say(board.seenAll ? "next" : "more");
  }

  async next() {
    if (!board.seenAll) return board.scrollOn();
    const { cards, best } = this.question;
    const { tiers } = this.#ranking;
    const untouched = tiers.length === cards.length && cards.every(({ id }, i) => tiers[i][0] === id);
    let meant = true;
    if (best && tiers[0].join() !== best) {
      meant = await confirmed(say("practice_hint", { card: nameOf(best) }), say("practice_skip"));
    } else if (untouched) {
      meant = await confirmed(say("unchanged"), say("unchanged_yes"));
    }
    if (meant) this.visit.answer({ ranking: tiers, confirmed_untouched: untouched });
  }

  key({ key, shiftKey, target }) {
    const card = target.closest("li.card");
    const places = { ArrowUp: -1, ArrowDown: 1, Home: -Infinity, End: Infinity }[key] ?? rowStep(key);
    if (!card || !places || shiftKey || find(".lifted", board.list)) return false;
    this.#move(card, places);
    return true;
  }

  /** Puts the others around `anchor`, which stays in the document and so keeps its focus and its finger. */
  #show(ranking, anchor, { glide = true } = {}) {
    this.#ranking = ranking;
    const views = ranking.ids.map((id) => board.views.get(id));
    const elements = views.map(({ element }) => element);
    const before = elements.map((element) => element.getBoundingClientRect());
    const at = elements.indexOf(anchor);
    anchor.before(...elements.slice(0, at));
    anchor.after(...elements.slice(at + 1));
    views.forEach((_, index) => this.#label(views, index));

    elements.forEach((element, index) => {
      if (element.classList.contains("lifted")) return;
      element.style.transform = "";
      for (const animation of element.getAnimations()) animation.cancel();
      const now = element.getBoundingClientRect();
      const [dx, dy] = [before[index].left - now.left, before[index].top - now.top];
      if (glide && !calm.matches && (dx || dy)) {
        element.animate({ transform: [`translate(${dx}px, ${dy}px)`, "none"] }, { duration: 170, easing: "ease-out" });
      }
    });
  }

  #label(views, index) {
    const [ranking, { element, name }, last] = [this.#ranking, views[index], views.length - 1];
    const tie = find(".tie", element);
    tie.hidden = index === 0;
    tie.setAttribute("aria-pressed", ranking.tiedToPrevious(index));
    if (index) label(tie, say("tie", { card: name, other: views[index - 1].name }));
    find(".place", element).textContent = ranking.place(index);
    find(".earlier", element).setAttribute("aria-disabled", index === 0);
    find(".later", element).setAttribute("aria-disabled", index === last);
    const [first, final] = [1, ranking.place(last)].map((place) => ranking.place(index) === place);
    find(".end", element).textContent = first === final ? "" : say(`${this.question.criterion}_${first ? "best" : "worst"}`);
  }

  #commit(ranking, card) {
    this.#show(ranking, card);
    const { ids, tiers } = ranking;
    const index = ids.indexOf(card.dataset.id);
    const values = { card: nameOf(ids[index]), place: ranking.place(index), count: ids.length };
    find("#announcer").textContent = ranking.tiedToPrevious(index)
      ? say("tied", { ...values, other: nameOf(ids[index - 1]) })
      : say("placed", values);
    this.draft = { ranking: tiers };
    this.visit.moved();
  }

  #toggleTie(card) {
    this.#commit(this.#ranking.toggledTie(this.#ranking.ids.indexOf(card.dataset.id)), card);
  }

  #move(card, places) {
    const { ids } = this.#ranking;
    const index = clamp(ids.indexOf(card.dataset.id) + places, 0, ids.length - 1);
    const ranking = this.#ranking.moved(card.dataset.id, index);
    if (ranking === this.#ranking) return;
    const focused = document.activeElement;
    this.#commit(ranking, card);
    // The first card has no tie button to keep the focus on.
    if (focused.hidden) find(".picture", card).focus();
    const { root } = board;
    const top = card.offsetTop - parseFloat(root.style.scrollPaddingTop) - 16;
    const bottom = card.offsetTop + card.offsetHeight + 16 - root.clientHeight;
    board.scrollTo(clamp(root.scrollTop, bottom, top));
  }

  #pickUp(card) {
    const start = this.#ranking;
    const cancel = () => this.#show(start, card);
    for (const animation of card.getAnimations()) animation.cancel();
    return {
      over: (index) => {
        if (this.#ranking.ids[index] !== card.dataset.id) this.#show(start.moved(card.dataset.id, index), card);
      },
      drop: () => (this.#ranking === start ? cancel() : this.#commit(this.#ranking, card)),
      cancel,
    };
  }
}
