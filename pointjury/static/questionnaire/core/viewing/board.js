// The cards of one question, as large as the window allows.

import { boot, copyOf, find, letterAt, say } from "../boot.js";
import { arrange } from "./layout.js";
import { Lens, zoom } from "./zoom.js";

const root = find("#board");
const list = find("#cards");
const reference = find("#reference");
export const calm = matchMedia("(prefers-reduced-motion: reduce)");

export const referenceCell = (stimulus) => ({ stimulus, name: say("reference"), letter: say("reference"), isReference: true });

export function letteredCell(stimulus, index) {
  const letter = letterAt(index);
  return { stimulus, name: say("card", { letter }), letter, isReference: false };
}

/** Events: "layout" when the cards were fitted anew, "enlarge" with the view to show large. */
class Board extends EventTarget {
  root = root;
  list = list;
  views = new Map(); // By id: {stimulus, name, letter, isReference, element, picture, data, surface}.
  layout = null;
  seenAll = false; // Whether the last row has been in sight.
  lens = new Lens(root);
  #options = {};
  #resizes = new ResizeObserver(() => this.#fit());

  constructor() {
    super();
    root.addEventListener("scroll", () => this.#noteSeen());
  }

  /**
   * Lays out a question's cards, each with a .card-bar for the method to fill. The options `atOnce` and `bars` are
   * those of `arrange`. With `row`, a list of {stimulus, name, letter, isReference}, no reference is set apart.
   */
  deal(question, { row, ...options }) {
    // Browsers, Safari above all, are slow to take back a canvas's memory by themselves.
    for (const canvas of root.querySelectorAll("canvas")) canvas.width = 0;
    this.views.clear();
    list.replaceChildren();
    reference.replaceChildren();
    reference.hidden = Boolean(row) || !question.reference;
    if (!reference.hidden) this.#add(reference, referenceCell(question.reference));
    for (const cell of row ?? question.cards.map(letteredCell)) this.#add(list, cell);
    root.classList.toggle("no-bars", options.bars === false);
    this.#options = options;
    root.scrollTop = 0;
    zoom.reset(question.crop);
    this.#fit();
    // The method's controls are yet to take their room. Observing anew fits the cards again before they are
    // painted, even if the board then has the very size that it had for the last question.
    this.seenAll = false;
    this.#resizes.disconnect();
    this.#resizes.observe(root);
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

  enlarge(view, click) {
    // The focus returns to the card only for those who came by keyboard, since arrow keys may move it.
    if (click.detail) click.currentTarget.blur();
    this.dispatchEvent(new CustomEvent("enlarge", { detail: view }));
  }

  wouldScroll(question) {
    return this.#plan(root.offsetWidth, question.crop, question.cards.length, Boolean(question.reference)).scrolls;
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

  #add(parent, { stimulus, name, letter, isReference }) {
    const element = parent.appendChild(document.createElement(parent === list ? "li" : "div"));
    element.append(copyOf("#card-template"));
    element.className = isReference ? "card original" : "card";
    element.dataset.id = stimulus.id;
    const view = { stimulus, name, letter, isReference, element, picture: find(".picture", element) };
    find(isReference ? ".card-bar" : ".letter", element).textContent = letter;
    view.picture.setAttribute("aria-label", say("enlarge", { card: name }));
    view.picture.onclick = (event) => this.enlarge(view, event);
    this.views.set(stimulus.id, view);
  }

  #plan(width, crop, cards, hasReference) {
    return arrange({
      room: [width, root.offsetHeight],
      object: crop.slice(2),
      cards,
      reference: hasReference,
      minSize: boot.page.min_card_size,
      pixelRatio: devicePixelRatio,
      ...this.#options,
    });
  }

  #fit() {
    if (!this.views.size || !root.offsetWidth) return;
    const plan = (width) => this.#plan(width, zoom.crop, list.children.length, !reference.hidden);
    // A scroll bar takes some of the width.
    root.classList.toggle("scrolls", plan(root.offsetWidth).scrolls);
    const { columns, placing, scale, size, spacing } = (this.layout = plan(root.clientWidth));
    root.dataset.reference = placing;
    root.classList.toggle("one-column", columns === 1);
    root.style.setProperty("--columns", columns);
    root.style.setProperty("--width", `${size[0]}px`);
    root.style.setProperty("--height", `${size[1]}px`);
    for (const [name, length] of Object.entries(spacing)) root.style.setProperty(`--${name}`, `${length}px`);
    this.lens.resize(size, scale);
    // A reference that stays in sight must leave room for the cards that scroll under it.
    const pinned = placing === "above" && 2 * reference.offsetHeight <= root.offsetHeight;
    root.classList.toggle("pinned", pinned);
    root.style.scrollPaddingTop = `${pinned ? reference.offsetHeight : 0}px`;
    // How far a panel beside the board can move in, to stand next to the cards.
    const slack = reference.hidden ? (root.offsetWidth - list.offsetWidth) / 2 - spacing.margin : 0;
    root.parentElement.style.setProperty("--slack", `${Math.max(0, slack)}px`);
    this.#noteSeen();
    this.dispatchEvent(new Event("layout"));
  }
}

export const board = new Board();
