// The turn or the six views, from lossless frames, on one clock. A frame is decoded for every canvas, and only
// then drawn on all of them in one step, so a slow device skips frames for all cards alike. No decoded frame is kept.

import { Viewer } from "../core/viewer.js";
import { decodeFrame, splitFrames } from "../core/viewing/packs.js";
import { paint } from "../core/viewing/paint.js";

export default class FramesViewer extends Viewer {
  static unpack = splitFrames;

  #frameMs = (1000 * this.display.seconds) / this.frames;
  #scene = { views: [], drawn() {} };
  #stale = false; // The canvases do not yet show `frame`.
  #closed = false;
  #origin = 0; // When frame 0 was due.
  #wake = () => {};

  constructor(question) {
    super(question);
    this.#run();
  }

  async load(views) {
    if (views.some(({ data }) => data.length !== this.frames)) throw new Error("not the frames that were asked for");
    for (const view of views) view.surface = document.createElement("canvas");
  }

  show(views) {
    return new Promise((drawn) => {
      this.#scene = { views, drawn };
      this.#redraw();
    });
  }

  resized() {
    if (!this.playing) this.#redraw();
  }

  play(playing) {
    this.playing = playing && this.frames > 1;
    this.#origin = performance.now() - this.frame * this.#frameMs;
    this.#redraw();
  }

  seek(frame) {
    this.reached(frame);
    this.play(false);
  }

  close() {
    this.#closed = true;
    this.show([]);
  }

  #redraw() {
    this.#stale = true;
    this.#wake();
    this.changed();
  }

  #sleep(ms) {
    return new Promise((resolve) => {
      const timer = ms === undefined ? undefined : setTimeout(resolve, ms);
      this.#wake = () => {
        clearTimeout(timer);
        resolve();
      };
    });
  }

  async #run() {
    for (let step = -1; !this.#closed; ) {
      if (this.#stale) {
        this.#stale = false;
        step = -1;
        await this.#present(this.frame);
      } else if (this.playing && this.#scene.views.length) {
        // A timer may fire a little early, which must not repeat a frame.
        step = Math.max(step, Math.floor((performance.now() - this.#origin) / this.#frameMs)) + 1;
        await this.#present(step % this.frames, this.#origin + step * this.#frameMs);
      } else {
        await this.#sleep();
      }
    }
  }

  /** Decodes ahead, and draws at the time `due` or, without one, at once. */
  async #present(frame, due) {
    const scene = this.#scene;
    const started = performance.now();
    const decoded = await Promise.allSettled(scene.views.map(({ data }) => decodeFrame(data[frame])));
    const timed = due !== undefined;
    if (timed && !this.#stale) await this.#sleep(due - performance.now());
    const wasHidden = document.hidden;
    await new Promise(requestAnimationFrame);

    const wanted = scene === this.#scene && !(timed && this.#stale);
    if (wanted && decoded.some(({ value }) => !value)) {
      this.show([]);
      this.fail();
    } else if (wanted) {
      scene.views.forEach(({ surface, data }, i) => paint(surface, decoded[i].value, data[frame], this.shownSide));
      scene.drawn();
      if (timed) this.reached(frame);
      if (timed && !wasHidden) this.countFrame(performance.now() - started);
    }
    for (const { value } of decoded) value?.close();
  }
}
