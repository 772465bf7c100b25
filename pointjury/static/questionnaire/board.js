// The cards of one question: their order on the screen, and every way to change it.

import { boot, clamp, find, label, rowStep, say } from "./boot.js";
import { enableDragging } from "./drag.js";
import { arrange } from "./layout.js";
import { Lens, zoom } from "./zoom.js";

const root = find("#board");
const list = find("#cards");
const reference = find("#reference");
const calm = matchMedia("(prefers-reduced-motion: reduce)");

/** A canvas for the player to draw on, or an image for a GIF. */
function addSurface(picture) {
  find(".surface", picture)?.remove();
  const surface = document.createElement(boot.display.mode === "gif" ? "img" : "canvas");
  surface.className = "surface";
  surface.setAttribute("aria-hidden", "true");
  picture.prepend(surface);
  return surface;
}

/** Events: "move" when the ranking has changed, "enlarge" with the view to show large. */
class Board extends EventTarget {
  views = new Map(); // By id: {stimulus, name, letter, element, surface}, the reference first.
  ranking = null;
  layout = null;
  seenAll = false; // Whether the last row has been in sight.
  lens = new Lens(root);
  #question = null;

  constructor() {
    super();
    new ResizeObserver(() => this.#fit()).observe(root);
    root.addEventListener("scroll", () => this.#noteSeen());
    root.addEventListener("click", (event) => this.#click(event));
    list.addEventListener("keydown", (event) => this.#key(event));
    enableDragging(root, list, (card) => this.#pickUp(card));
  }

  deal(question, ranking) {
    // Browsers, Safari above all, are slow to take back a canvas's memory by themselves.
    for (const { surface } of this.views.values()) surface.width = 0;
    this.views.clear();
    list.replaceChildren();
    this.#question = question;
    reference.hidden = !question.reference;
    if (question.reference) this.#add(question.reference, reference, say("reference"), say("reference"));
    const letters = [...boot.texts.letters];
    question.cards.forEach((card, index) => {
      const element = find("#card-template").content.firstElementChild.cloneNode(true);
      const letter = letters[index] ?? String(index + 1);
      const name = say("card", { letter });
      find(".letter", element).textContent = letter;
      label(find(".earlier", element), say("earlier", { card: name }));
      label(find(".later", element), say("later", { card: name }));
      this.#add(card, list.appendChild(element), name, letter);
    });
    root.scrollTop = 0;
    this.seenAll = false;
    zoom.reset(question.crop);
    this.#fit();
    this.#show(ranking, list.firstElementChild, { glide: false });
  }

  /** The reference and then the cards, as they stand. */
  get viewsInOrder() {
    const ids = this.#question.reference ? [this.#question.reference.id, ...this.ranking.ids] : this.ranking.ids;
    return ids.map((id) => this.views.get(id));
  }

  scrollOn() {
    this.#scrollTo(root.scrollTop + 0.9 * (root.clientHeight - parseFloat(root.style.scrollPaddingTop)));
  }

  #scrollTo(top) {
    root.scrollTo({ top, behavior: calm.matches ? "auto" : "smooth" });
  }

  #noteSeen() {
    this.seenAll ||= list.lastElementChild.offsetTop + 0.7 * this.layout.size[1] <= root.scrollTop + root.clientHeight;
  }

  #add(stimulus, element, name, letter) {
    const picture = find(".picture", element);
    element.dataset.id = stimulus.id;
    picture.setAttribute("aria-label", say("enlarge", { card: name }));
    this.views.set(stimulus.id, { stimulus, name, letter, element, surface: addSurface(picture) });
  }

  #fit() {
    if (!this.views.size || !root.offsetWidth) return;
    const { crop, cards } = this.#question;
    const plan = (width) =>
      arrange({
        room: [width, root.offsetHeight],
        object: crop.slice(2),
        cards: cards.length,
        reference: !reference.hidden,
        minSize: boot.page.min_card_size,
        pixelRatio: devicePixelRatio,
      });
    // A scroll bar takes some of the width.
    root.classList.toggle("scrolls", plan(root.offsetWidth).scrolls);
    const { columns, placing, scale, size } = (this.layout = plan(root.clientWidth));
    root.dataset.reference = placing;
    root.classList.toggle("one-column", columns === 1);
    root.style.setProperty("--columns", columns);
    root.style.setProperty("--width", `${size[0]}px`);
    root.style.setProperty("--height", `${size[1]}px`);
    this.lens.resize(size, scale);
    // A reference that stays in sight must leave room for the cards that scroll under it.
    const pinned = placing === "above" && 2 * reference.offsetHeight <= root.offsetHeight;
    root.classList.toggle("pinned", pinned);
    root.style.scrollPaddingTop = `${pinned ? reference.offsetHeight : 0}px`;
    this.#noteSeen();
  }

  /** Puts the others around `anchor`, which stays in the document and so keeps its focus and its finger. */
  #show(ranking, anchor, { glide = true } = {}) {
    this.ranking = ranking;
    const views = ranking.ids.map((id) => this.views.get(id));
    const elements = views.map(({ element }) => element);
    const before = elements.map((element) => element.getBoundingClientRect());
    const at = elements.indexOf(anchor);
    anchor.before(...elements.slice(0, at));
    anchor.after(...elements.slice(at + 1));

    const { criterion } = this.#question;
    const last = views.length - 1;
    views.forEach(({ element, name }, index) => {
      const tie = find(".tie", element);
      tie.hidden = index === 0;
      tie.setAttribute("aria-pressed", ranking.tiedToPrevious(index));
      if (index) label(tie, say("tie", { card: name, other: views[index - 1].name }));
      find(".place", element).textContent = ranking.place(index);
      find(".earlier", element).setAttribute("aria-disabled", index === 0);
      find(".later", element).setAttribute("aria-disabled", index === last);
      const [first, final] = [1, ranking.place(last)].map((place) => ranking.place(index) === place);
      find(".end", element).textContent = first === final ? "" : say(`${criterion}_${first ? "best" : "worst"}`);
    });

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

  #commit(ranking, card) {
    this.#show(ranking, card);
    const index = ranking.ids.indexOf(card.dataset.id);
    const name = (i) => this.views.get(ranking.ids[i]).name;
    const values = { card: name(index), place: ranking.place(index), count: ranking.ids.length };
    find("#announcer").textContent = ranking.tiedToPrevious(index)
      ? say("tied", { ...values, other: name(index - 1) })
      : say("placed", values);
    this.dispatchEvent(new Event("move"));
  }

  #move(card, places) {
    const { ids } = this.ranking;
    const index = clamp(ids.indexOf(card.dataset.id) + places, 0, ids.length - 1);
    const ranking = this.ranking.moved(card.dataset.id, index);
    if (ranking === this.ranking) return;
    const focused = document.activeElement;
    this.#commit(ranking, card);
    // The first card has no tie button to keep the focus on.
    if (focused.hidden) find(".picture", card).focus();
    const top = card.offsetTop - parseFloat(root.style.scrollPaddingTop) - 16;
    const bottom = card.offsetTop + card.offsetHeight + 16 - root.clientHeight;
    this.#scrollTo(clamp(root.scrollTop, bottom, top));
  }

  #pickUp(card) {
    const start = this.ranking;
    const cancel = () => this.#show(start, card);
    for (const animation of card.getAnimations()) animation.cancel();
    return {
      over: (index) => {
        if (this.ranking.ids[index] !== card.dataset.id) this.#show(start.moved(card.dataset.id, index), card);
      },
      drop: () => (this.ranking === start ? cancel() : this.#commit(this.ranking, card)),
      cancel,
    };
  }

  #click({ target }) {
    const card = target.closest("[data-id]");
    if (!card) return;
    if (target.closest(".earlier")) this.#move(card, -1);
    if (target.closest(".later")) this.#move(card, 1);
    if (target.closest(".tie")) this.#commit(this.ranking.toggledTie(this.ranking.ids.indexOf(card.dataset.id)), card);
    if (target.closest(".picture")) {
      this.dispatchEvent(new CustomEvent("enlarge", { detail: this.views.get(card.dataset.id) }));
    }
  }

  #key(event) {
    if (event.shiftKey || event.ctrlKey || event.metaKey || event.altKey || find(".lifted", list)) return;
    const places = { ArrowUp: -1, ArrowDown: 1, Home: -Infinity, End: Infinity }[event.key] ?? rowStep(event.key);
    if (!places) return;
    event.preventDefault();
    this.#move(event.target.closest(".card"), places);
  }
}

export const board = new Board();
