// Ranking: the order of the cards on the screen, and every way to change it.

import { clamp, copyOf, find, label, rowStep, say } from "../core/boot.js";
import { Method } from "../core/method.js";
import { confirmed } from "../core/screens.js";
import { viewer } from "../core/viewer.js";
import { board, calm } from "../core/viewing/board.js";
import { zoom } from "../core/viewing/zoom.js";
import { enableDragging } from "./rank/drag.js";
import { Ranking } from "./rank/ranking.js";

const narrow = matchMedia("(max-width: 640px)");
const nameOf = (id) => board.views.get(id).name;

export default class RankMethod extends Method {
  /** Every card starts in a wrong place. */
  static training(practice, first) {
    const [best, ...others] = practice.cards;
    const worst = others.pop();
    const cards = [worst, best, ...others].slice(0, first.cards.length);
    return [{ ...practice, cards, best: best.id, worst: worst.id, before: first }];
  }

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
    // Practice takes the same gesture as the question after it.
    const needsHold = () => board.layout.scrolls || Boolean(question.before && board.wouldScroll(question.before));
    enableDragging(board, { begin: (card) => this.#pickUp(card), needsHold, signal: visit.signal });
    board.addEventListener("layout", () => this.#labelAll(), { signal: visit.signal });
    const tiers = draft?.ranking ?? question.cards.map(({ id }) => [id]);
    this.draft = { ranking: tiers };
    this.#show(Ranking.of(tiers), board.list.firstElementChild, { glide: false });
  }

  get hint() {
    const how = say(viewer.drag ? "hint_bar" : "hint");
    return this.question.ties && !narrow.matches ? `${how} ${say("help_tie")}` : how;
  }

  get advice() {
    return zoom.takesDrags && !viewer.drag ? say("hint_bar") : "";
  }

  get nextText() {
    return say(board.seenAll ? "next" : "more");
  }

  async next() {
    if (!board.seenAll) return board.scrollOn();
    const { cards, best, worst } = this.question;
    const { tiers } = this.#ranking;
    const untouched = tiers.length === cards.length && cards.every(({ id }, i) => tiers[i][0] === id);
    let meant = true;
    if (best && tiers[0].join() !== best) {
      meant = await confirmed(say("practice_hint", { card: nameOf(best) }), say("practice_skip"));
    } else if (worst && tiers.at(-1).join() !== worst) {
      meant = await confirmed(say("practice_last", { card: nameOf(worst) }), say("practice_skip"));
    } else if (untouched) {
      meant = await confirmed(say("unchanged"), say("unchanged_yes"));
    }
    if (meant) this.visit.answer({ ranking: tiers, confirmed_untouched: untouched });
  }

  key({ key, shiftKey, repeat, target }) {
    const card = target.closest("li.card");
    const places = { ArrowUp: -1, ArrowDown: 1, Home: -Infinity, End: Infinity }[key] ?? rowStep(key);
    if (!card || find(".lifted", board.list)) return false;
    if (key === "=" && this.question.ties && card.previousElementSibling && !repeat) this.#toggleTie(card);
    else if (places && !shiftKey) this.#move(card, places);
    else return false;
    return true;
  }

  /** Puts the others around `anchor`, which stays in the document and so keeps its focus and its finger. */
  #show(ranking, anchor, { glide = true } = {}) {
    this.#ranking = ranking;
    const elements = ranking.ids.map((id) => board.views.get(id).element);
    const before = elements.map((element) => element.getBoundingClientRect());
    const at = elements.indexOf(anchor);
    anchor.before(...elements.slice(0, at));
    anchor.after(...elements.slice(at + 1));
    this.#labelAll();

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

  #labelAll() {
    const views = this.#ranking.ids.map((id) => board.views.get(id));
    views.forEach((_, index) => this.#label(views, index));
  }

  #label(views, index) {
    const [ranking, { element, name }, last] = [this.#ranking, views[index], views.length - 1];
    const tie = find(".tie", element);
    tie.hidden = index === 0;
    tie.setAttribute("aria-pressed", ranking.tiedToPrevious(index));
    if (index) label(tie, say("tie", { card: name, other: views[index - 1].name }));
    // At the start of a row the other card is out of sight, so the button names it.
    const { columns, placing } = board.layout;
    const startsRow = index > 0 && columns > 1 && (index + (placing === "among" ? 1 : 0)) % columns === 0;
    element.classList.toggle("starts-row", startsRow);
    find("span", tie).textContent = startsRow ? views[index - 1].letter : "";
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
    const ranking = this.#ranking.stepped(card.dataset.id, places);
    if (ranking === this.#ranking) return;
    const focused = document.activeElement;
    this.#commit(ranking, card);
    // The first card has no tie button to keep the focus on.
    if (focused.hidden) find(".picture", card).focus();
    const { root } = board;
    const top = card.offsetTop - parseFloat(root.style.scrollPaddingTop) - 28;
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
