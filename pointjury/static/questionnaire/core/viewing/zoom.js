// The one zoom and pan, and the wheel, drag and pinch that change it.

import { clamp } from "../boot.js";
import { swallowClick } from "../presses.js";
import { viewer } from "../viewer.js";

const STEPS = [1, 1.5, 2, 3, 4, 6, 8, 12, 16];
const TAP_SLOP = 6;
const PANS_FROM = 1.2; // A brush of the touchpad zooms a little, which must not change what dragging does.

class Zoom extends EventTarget {
  factor = 1;
  crop = [0, 0, 1, 1];
  centre = [0, 0]; // In pixels of a frame.

  /** Whether dragging a picture moves the view. */
  get takesDrags() {
    return this.factor >= PANS_FROM || Boolean(viewer.drag);
  }

  reset(crop = this.crop) {
    this.crop = crop;
    this.set(1, [crop[0] + crop[2] / 2, crop[1] + crop[3] / 2]);
  }

  set(factor, centre = this.centre) {
    this.factor = clamp(factor, 1, STEPS.at(-1));
    this.centre = centre;
    this.dispatchEvent(new Event("change"));
  }

  step(direction) {
    const ahead = STEPS.filter((step) => (step - this.factor) * direction > 0.01);
    if (ahead.length) this.set(direction > 0 ? ahead[0] : ahead.at(-1));
  }
}

export const zoom = new Zoom();

/** Applies the zoom to every .picture under `root`, which all have one size. */
export class Lens {
  static active = null; // The board's or the large view's: whichever holds the surfaces.
  #size = [1, 1];
  #fit = 1;
  #pixels = 1;
  #pointers = new Map();
  #travel = 0;

  constructor(root) {
    this.root = root;
    zoom.addEventListener("change", () => this.#apply());
    root.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    root.addEventListener("pointerdown", (event) => this.#press(event));
    addEventListener("pointermove", (event) => this.#move(event));
    for (const type of ["pointerup", "pointercancel"]) {
      addEventListener(type, (event) => this.#pointers.delete(event.pointerId));
    }
  }

  /** `size` is a picture's, `fit` the CSS pixels to a frame pixel at zoom 1, `pixels` the side of what is drawn. */
  resize(size, fit, pixels = viewer.display.size) {
    [this.#size, this.#fit, this.#pixels] = [size, fit, pixels];
    this.#apply();
  }

  activate() {
    Lens.active = this;
    this.#apply();
  }

  /** The zoom at which a drawn pixel is a pixel of the screen. */
  get oneToOne() {
    return this.#pixels / viewer.display.size / devicePixelRatio / this.#fit;
  }

  /** The side of a frame's square in pixels of the screen. */
  get sideInPixels() {
    return Math.round(viewer.display.size * this.#scale * devicePixelRatio);
  }

  /** Moves the object by CSS pixels. */
  pan(dx, dy) {
    const [x, y] = this.#centre();
    zoom.set(zoom.factor, [x - dx / this.#scale, y - dy / this.#scale]);
  }

  get #scale() {
    return this.#fit * zoom.factor;
  }

  /** The shared centre, held so that the object does not leave a picture of this size. */
  #centre() {
    return zoom.centre.map((wanted, axis) => {
      const [start, length] = [zoom.crop[axis], zoom.crop[axis + 2]];
      const margin = Math.min(length, this.#size[axis] / this.#scale) / 2;
      return clamp(wanted, start + margin, start + length - margin);
    });
  }

  #apply() {
    const { style, classList } = this.root;
    const onPixels = (length) => Math.round(length * devicePixelRatio) / devicePixelRatio;
    const [left, top] = this.#centre().map((centre, axis) => onPixels(this.#size[axis] / 2 - centre * this.#scale));
    const side = this.sideInPixels / devicePixelRatio;
    for (const [name, length] of Object.entries({ left, top, side })) style.setProperty(`--${name}`, `${length}px`);
    // Square pixels where they come out even; between whole numbers they would add a pattern of their own.
    const magnified = zoom.factor / this.oneToOne;
    classList.toggle("crisp", magnified >= 4 || Math.abs(magnified - Math.max(1, Math.round(magnified))) < 1e-3);
    classList.toggle("zoomed", zoom.takesDrags);
    if (Lens.active === this) viewer.place({ width: this.#size[0], height: this.#size[1], left, top, side });
  }

  /** Zooms about a point of the screen, which stays where it is. */
  #magnify(by, picture, point) {
    const { left, top } = picture.getBoundingClientRect();
    const factor = clamp(zoom.factor * by, 1, STEPS.at(-1));
    const shift = 1 / this.#scale - 1 / (this.#fit * factor);
    const fromMiddle = (axis) => point[axis] - [left, top][axis] - this.#size[axis] / 2;
    zoom.set(factor, this.#centre().map((centre, axis) => centre + fromMiddle(axis) * shift));
  }

  #wheel(event) {
    const picture = event.target.closest(".picture");
    // A touchpad's pinch arrives as a wheel with Ctrl. A plain wheel belongs to a board that scrolls.
    if (!picture || (this.root.classList.contains("scrolls") && !event.ctrlKey)) return;
    event.preventDefault();
    const by = Math.exp(-clamp(event.deltaY * (event.ctrlKey ? 0.01 : 0.002), -0.25, 0.25));
    this.#magnify(by, picture, [event.clientX, event.clientY]);
  }

  #press(event) {
    const picture = event.target.closest(".picture");
    if (!picture || event.button !== 0) return;
    this.#pointers.set(event.pointerId, { picture, at: [event.clientX, event.clientY] });
    this.#travel = 0;
  }

  #move(event) {
    const pointer = this.#pointers.get(event.pointerId);
    if (!pointer) return;
    const [from, to] = [pointer.at, [event.clientX, event.clientY]];
    pointer.at = to;
    const other = [...this.#pointers.values()].find((each) => each !== pointer);
    const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
    if (other) this.#magnify(apart(to, other.at) / Math.max(1, apart(from, other.at)), other.picture, other.at);
    else if (viewer.drag && !event.shiftKey) viewer.drag(to[0] - from[0], to[1] - from[1]);
    else if (zoom.takesDrags) this.pan(to[0] - from[0], to[1] - from[1]);
    else return;
    this.#travel += apart(from, to);
    if (this.#travel > TAP_SLOP) swallowClick();
  }
}
