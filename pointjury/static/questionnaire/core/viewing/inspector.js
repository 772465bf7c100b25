// The large view: one card at a time, flipping to the others at the same angle, zoom and place.

import { boot, digitOf, find, rowStep, say, write } from "../boot.js";
import { waitForKeysToRest } from "../presses.js";
import { viewer } from "../viewer.js";
import { board } from "./board.js";
import { Download } from "./downloads.js";
import { wholePixels } from "./layout.js";
import { decodeFrame, splitFrames } from "./packs.js";
import { paint } from "./paint.js";
import { Lens, zoom } from "./zoom.js";

const dialog = find("#inspector");
const stage = find("#stage");
const picture = find(".picture", stage);
const status = find("#detail-status");
const detailButton = find("#detail");
const controls = find("#controls");
const canvas = find("#still");

/** A still that cannot be decoded fails here, and is fetched again. */
async function unpackStill(bytes) {
  const [still] = splitFrames(bytes);
  (await decodeFrame(still)).close();
  return still;
}

function nearestStill(frame) {
  const { frames, still_frames: stillFrames } = viewer.display;
  const distances = stillFrames.map((still) => Math.min(Math.abs(still - frame), frames - Math.abs(still - frame)));
  return distances.indexOf(Math.min(...distances));
}

/** Events: "change" when it opens or closes, enters or leaves full detail, or starts or stops waiting. */
class Inspector extends EventTarget {
  lens = new Lens(stage);
  waiting = false;
  still = null; // In full detail, the index of the angle among the stills.

  #views = [];
  #view = null;
  #other = null; // What one tap flips to.
  #stillSize = 0;
  #stills = new Map(); // Downloads of this angle's stills, by view.
  #fetching = Promise.resolve();
  #beforeDetail = null;
  #turn = 0; // Counts what was asked for, so that a slow still cannot replace a later choice.

  constructor() {
    super();
    detailButton.hidden = !boot.display.still_frames.length;
    new ResizeObserver(() => this.#fit()).observe(stage);
    zoom.addEventListener("change", () => this.still !== null && this.#draw());
    picture.addEventListener("click", () => this.#select(this.#other));
    detailButton.addEventListener("click", () => (this.still === null ? this.#enterDetail() : this.leaveDetail()));
    find("#close-inspector").addEventListener("click", () => this.close());
    dialog.addEventListener("cancel", () => this.close()); // Escape. "close" may come only after the next key.
    dialog.addEventListener("close", () => dialog.open || this.close());
    addEventListener("popstate", () => this.close());
    dialog.addEventListener("keydown", (event) => this.#key(event));
  }

  open(view, stillSize) {
    this.#views = board.viewsInOrder;
    this.#stillSize = stillSize;
    // One step of history, so that Back closes the large view and stays in the study.
    if (!history.state?.largeView) history.pushState({ largeView: true }, "");
    find("#tabs").replaceChildren(...this.#views.map((each) => this.#tab(each)));
    detailButton.before(controls);
    // The cards' own surfaces lie in a stack here, so that flipping restarts nothing.
    picture.append(...this.#views.map(({ surface }) => surface));
    view.surface.classList.add("front");
    dialog.showModal();
    this.#fit();
    this.lens.activate();
    this.#view = this.#views.find((each) => each !== view) ?? null;
    this.#select(view);
  }

  close() {
    if (!this.#view) return;
    this.#endDetail();
    this.#turn++;
    [this.#views, this.#view, this.#other, this.waiting] = [[], null, null, false];
    find("#tabs").replaceChildren();
    canvas.width = 0;
    find(".front", picture)?.classList.remove("front");
    board.mountSurfaces();
    board.lens.activate();
    viewer.show([...board.views.values()]);
    find("#next").before(controls);
    dialog.close();
    waitForKeysToRest();
    this.dispatchEvent(new Event("change"));
  }

  /** Turns to one of the angles that have stills. */
  seekStill(still) {
    this.#dropStills();
    this.still = still;
    viewer.show([]);
    viewer.seek(viewer.display.still_frames[still]);
    this.#draw();
  }

  /** Turns to a frame, or in full detail to the nearest still. */
  seek(frame) {
    if (this.still === null) viewer.seek(frame);
    else this.seekStill(nearestStill(frame));
  }

  leaveDetail() {
    if (this.still === null) return;
    this.#endDetail();
    this.#draw();
  }

  #enterDetail() {
    this.#beforeDetail = { factor: zoom.factor, playing: viewer.playing };
    this.seekStill(nearestStill(viewer.frame));
    this.#fit();
    zoom.set(Math.max(zoom.factor, this.lens.oneToOne));
  }

  #endDetail() {
    if (this.still === null) return;
    this.#dropStills();
    this.still = null;
    this.#fit();
    zoom.set(this.#beforeDetail.factor);
    viewer.play(this.#beforeDetail.playing);
  }

  #dropStills() {
    for (const download of this.#stills.values()) download.cancel();
    this.#stills.clear();
    this.#fetching = Promise.resolve();
  }

  /** This view's still. The others follow one by one, so that flipping need not wait. */
  #stillOf(view) {
    for (const each of [view, this.#other, ...this.#views]) {
      if (this.#stills.has(each)) continue;
      const download = new Download(each.stimulus.stills[this.still], unpackStill);
      this.#stills.set(each, download);
      this.#fetching = this.#fetching.then(() => download.run());
    }
    return this.#stills.get(view);
  }

  #tab(view) {
    const tab = Object.assign(document.createElement("button"), { className: "tab", textContent: view.letter });
    tab.setAttribute("aria-label", view.name);
    tab.addEventListener("click", () => this.#select(view));
    return tab;
  }

  #select(view) {
    if (view === this.#view) return;
    const reference = this.#views.find(({ isReference }) => isReference);
    this.#other = reference && view !== reference ? reference : (this.#view ?? view);
    this.#view = view;
    [...find("#tabs").children].forEach((tab, i) => tab.setAttribute("aria-pressed", this.#views[i] === view));
    find("#flip-hint").textContent = this.#other === view ? "" : say("flip_hint", { card: this.#other.name });
    this.#draw();
  }

  async #draw() {
    const [view, turn, detail] = [this.#view, ++this.#turn, this.still !== null];
    detailButton.setAttribute("aria-pressed", detail);
    if (detail) {
      const download = this.#stillOf(view);
      const report = () => {
        if (turn !== this.#turn) return clearInterval(timer);
        const failing = [...this.#stills.values()].some(({ failures }) => failures);
        this.#wait(say(failing ? "load_failed" : "loading"));
      };
      const timer = setInterval(report, 100);
      const still = await download.data;
      const bitmap = await decodeFrame(still);
      clearInterval(timer);
      if (turn === this.#turn) paint(canvas, bitmap, still, this.lens.sideInPixels);
      bitmap.close();
    } else {
      await viewer.show([view]);
    }
    if (turn !== this.#turn) return;
    find(".front", picture)?.classList.remove("front");
    (detail ? canvas : view.surface).classList.add("front");
    // The name changes with the picture, never ahead of it.
    find("#inspected").textContent = view.name;
    this.#wait("");
  }

  #wait(message) {
    this.waiting = Boolean(message);
    status.hidden = !message;
    write(status, message);
    this.dispatchEvent(new Event("change"));
  }

  #fit() {
    if (!dialog.open) return;
    const size = [stage.clientWidth, stage.clientHeight];
    const fit = Math.min(...size.map((length, axis) => (length - 16) / zoom.crop[axis + 2]));
    this.lens.resize(size, wholePixels(fit, devicePixelRatio), this.still === null ? undefined : this.#stillSize);
  }

  #key(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const views = this.#views;
    const step = event.shiftKey || event.target.id === "angle" ? 0 : rowStep(event.key);
    const cards = views.filter(({ isReference }) => !isReference);
    const chosen =
      (step && views.at((views.indexOf(this.#view) + step) % views.length)) ||
      (digitOf(event) === 0 ? views.find(({ isReference }) => isReference) : cards[digitOf(event) - 1]) ||
      (event.code === "KeyF" || event.key === "f" ? this.#other : null);
    if (!chosen) return;
    event.preventDefault();
    this.#select(chosen);
  }
}

export const inspector = new Inspector();
