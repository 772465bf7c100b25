// The seam for displays. A module in displays/ exports a subclass of Viewer as its default, and the page makes
// one for each question. It draws the stimuli; the page downloads, arranges, zooms and enlarges them.

import { boot } from "./boot.js";

/** Events of whichever viewer is open: "change" when its frame or pause changes, "error" for damaged media. */
export const viewerEvents = new EventTarget();

export class Viewer {
  /** Whether the instructions mention the key that pauses. */
  static pauses = true;

  /** What `load` is given for one download. Throw if the bytes are damaged, and they are fetched again. */
  static unpack(bytes) {
    return bytes;
  }

  /** Why this device cannot take part, as text that is shown before consent, or "". */
  static async unsupported() {
    return "";
  }

  frame = 0;
  frames; // How many the slider offers. With one, there is neither a slider nor a pause.
  playing = false;
  waiting = false; // Set it while stalled: that time counts as loading.
  demand = ""; // What the participant must still do before they may answer, as text.
  inSight = false; // The page keeps this and the next up to date.
  secondsInSight = 0;
  shownSide; // The side of a frame in pixels of the screen, but no more than it has itself.
  #seenFrames = new Set();
  #framesDrawn = 0; // While playing, and the time that they took: the frame rate that people saw.
  #framesMs = 0;

  /** `display` has `size` in pixels, `frames`, `seconds` for one turn, and `still_frames`. */
  constructor(question) {
    this.display = { ...boot.display, ...question?.display };
    this.frames = this.display.frames;
  }

  /** Gives each of the views, {stimulus, data}, a `surface`: an element that the page places and may move. */
  async load(views) {}

  /** Only these views are in sight from now on. Resolves once they show the current frame. */
  async show(views) {}

  /**
   * {width, height} of a picture, and {left, top, side} of the frame's square in it after zoom and pan, all in CSS
   * pixels. The page's styles put a surface on that square, or over the whole picture if it has the class "fills".
   */
  place({ side }) {
    const before = this.shownSide;
    this.shownSide = Math.min(this.display.size, Math.round(side * devicePixelRatio));
    if (this.shownSide !== before) this.resized();
  }

  /** Called when `shownSide` has changed. */
  resized() {}

  play(playing) {}

  /** Pauses on this frame. */
  seek(frame) {}

  // Optional: drag(dx, dy) takes one-finger drags on a picture, and key(event) returns whether it took a key.

  /** The share of the turn that has been seen, from 0 to 1. It goes by time if no frames are reported. */
  get seen() {
    if (this.display.frames === 1) return 1;
    return Math.min(1, this.#seenFrames.size / this.frames || this.secondsInSight / this.display.seconds);
  }

  /** What to store with the answer, under names that the server knows. */
  observations() {
    return { frame_rate: (1000 * this.#framesDrawn) / this.#framesMs };
  }

  close() {}

  /** Call it with each frame that is drawn. Frames that a slow device or a quick slider skips count as seen. */
  reached(frame) {
    const { frames } = this;
    const ahead = (frame - this.frame + frames) % frames;
    const [from, steps] = ahead <= frames / 2 ? [this.frame, ahead] : [frame, frames - ahead];
    if (this.inSight) {
      this.#seenFrames.add(frame).add(this.frame);
      if (steps <= frames / 4) for (let i = 1; i < steps; i++) this.#seenFrames.add((from + i) % frames);
    }
    this.frame = frame;
    this.changed();
  }

  /** Call it with the time that each frame of a running turn took. */
  countFrame(ms) {
    this.#framesDrawn++;
    this.#framesMs += ms;
  }

  changed() {
    viewerEvents.dispatchEvent(new Event("change"));
  }

  /** Has every stimulus fetched again, past the caches. `load` then runs once more. */
  fail() {
    viewerEvents.dispatchEvent(new Event("error"));
  }
}

/** The viewer of the question in hand. */
export let viewer = new Viewer();

export function openViewer(next) {
  viewer.close();
  viewer = next;
  viewer.changed();
}
