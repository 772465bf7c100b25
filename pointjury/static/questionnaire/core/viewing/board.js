// The cards of one question, as large as the window allows.

import { boot, copyOf, find, say } from "../boot.js";
import { arrange } from "./layout.js";
import { Lens, zoom } from "./zoom.js";

const root = find("#board");
const list = find("#cards");
const reference = find("#reference");
export const calm = matchMedia("(prefers-reduced-motion: reduce)");

/** Events: "enlarge" with the view to show large. */
class Board extends EventTarget {
  root = root;
  list = list;
  views = new Map(); // By id: {stimulus, name, letter, isReference, element, picture, data, surface}.
  layout = null;
  seenAll = false; // Whether the last row has been in sight.
  lens = new Lens(root);
  #crop = null;

  constructor() {
    super();
    new ResizeObserver(() => this.#fit()).observe(root);
    root.addEventListener("scroll", () => this.#noteSeen());
  }

  /** Lays out a question's cards, each with an empty .card-bar for the method to fill. */
  deal(question) {
    this.views.clear();
    list.replaceChildren();
    reference.replaceChildren();
    reference.hidden = !question.reference;
    if (question.reference) this.#add(reference, question.reference, say("reference"), say("reference"), true);
    const letters = [...boot.texts.letters];
    question.cards.forEach((card, index) => {
      const letter = letters[index] ?? String(index + 1);
      this.#add(list, card, say("card", { letter }), letter, false);
    });
    root.scrollTop = 0;
    this.seenAll = false;
    zoom.reset((this.#crop = question.crop));
    this.#fit();
    this.lens.activate();
  }

  /** The reference and then the cards, as they stand. */
  get viewsInOrder() {
    return [...root.querySelectorAll(".card")].map((card) => this.views.get(card.dataset.id));
  }

  /** Puts each view's surface in its card. */
  mountSurfaces() {
    for (const { picture, surface } of this.views.values()) {
      find(".surface", picture)?.remove();
      surface.classList.add("surface");
      surface.setAttribute("aria-hidden", "true");
      picture.prepend(surface);
    }
  }

  enlarge(view) {
    this.dispatchEvent(new CustomEvent("enlarge", { detail: view }));
  }

  scrollOn() {
    this.scrollTo(root.scrollTop + 0.9 * (root.clientHeight - parseFloat(root.style.scrollPaddingTop)));
  }

  scrollTo(top) {
    root.scrollTo({ top, behavior: calm.matches ? "auto" : "smooth" });
  }

  #noteSeen() {
    this.seenAll ||= list.lastElementChild.offsetTop + 0.7 * this.layout.size[1] <= root.scrollTop + root.clientHeight;
  }

  #add(parent, stimulus, name, letter, isReference) {
    const element = parent.appendChild(document.createElement(parent === list ? "li" : "div"));
    element.append(copyOf("#card-template"));
    element.className = isReference ? "card original" : "card";
    element.dataset.id = stimulus.id;
    const view = { stimulus, name, letter, isReference, element, picture: find(".picture", element) };
    find(isReference ? ".card-bar" : ".letter", element).textContent = letter;
    view.picture.setAttribute("aria-label", say("enlarge", { card: name }));
    view.picture.onclick = () => this.enlarge(view);
    this.views.set(stimulus.id, view);
  }

  #fit() {
    if (!this.views.size || !root.offsetWidth) return;
    const plan = (width) =>
      arrange({
        room: [width, root.offsetHeight],
        object: this.#crop.slice(2),
        cards: list.children.length,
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
}

export const board = new Board();
