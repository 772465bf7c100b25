// The one clock. A frame is decoded for every canvas, and only then drawn on all of them in one step,
// so a slow device skips frames for all cards alike. No decoded frame is kept.

import { boot } from "./boot.js";

const { frames, seconds } = boot.display;
const FRAME_MS = (1000 * seconds) / frames;
const BACKGROUND = "#808080";

const decode = ({ webp }) =>
  createImageBitmap(new Blob([webp], { type: "image/webp" }), { colorSpaceConversion: "none" });

function draw(canvas, { side, left, top }, bitmap) {
  if (canvas.width !== side || canvas.height !== side) canvas.width = canvas.height = side;
  const context = canvas.getContext("2d", { alpha: false });
  context.fillStyle = BACKGROUND;
  context.fillRect(0, 0, side, side);
  context.drawImage(bitmap, left, top);
}

/** Events: "change" when the frame or the pause changes, "error" when a frame cannot be decoded. */
class Player extends EventTarget {
  frame = 0;
  playing = false;
  steps = 0; // Frames drawn while playing, and the time that they took: the frame rate that people saw.
  stepsMs = 0;

  #scene = { surfaces: [], drawn() {} };
  #stale = false; // The canvases do not yet show `frame`.
  #origin = 0; // When frame 0 was due.
  #wake = () => {};

  constructor() {
    super();
    this.#run();
  }

  /** Draws on these from now on: [{canvas, pictures}], with encoded pictures by frame. Resolves once drawn. */
  show(surfaces) {
    return new Promise((drawn) => {
      this.#scene = { surfaces, drawn };
      this.#redraw();
    });
  }

  play(playing) {
    this.playing = playing && frames > 1;
    this.#origin = performance.now() - this.frame * FRAME_MS;
    this.#redraw();
  }

  seek(frame) {
    this.frame = frame;
    this.play(false);
  }

  #redraw() {
    this.#stale = true;
    this.#wake();
    this.dispatchEvent(new Event("change"));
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
    for (let step = -1; ; ) {
      if (this.#stale) {
        this.#stale = false;
        step = -1;
        await this.#present(this.frame);
      } else if (this.playing && this.#scene.surfaces.length) {
        // A timer may fire a little early, which must not repeat a frame.
        step = Math.max(step, Math.floor((performance.now() - this.#origin) / FRAME_MS)) + 1;
        await this.#present(step % frames, this.#origin + step * FRAME_MS);
      } else {
        await this.#sleep();
      }
    }
  }

  /** Decodes ahead, and draws at the time `due` or, without one, at once. */
  async #present(frame, due) {
    const scene = this.#scene;
    const started = performance.now();
    const decoded = await Promise.allSettled(scene.surfaces.map(({ pictures }) => decode(pictures[frame])));
    const timed = due !== undefined;
    if (timed && !this.#stale) await this.#sleep(due - performance.now());
    const wasHidden = document.hidden;
    await new Promise(requestAnimationFrame);

    const wanted = scene === this.#scene && !(timed && this.#stale);
    if (wanted && decoded.some(({ value }) => !value)) {
      this.show([]);
      this.dispatchEvent(new Event("error"));
    } else if (wanted) {
      scene.surfaces.forEach(({ canvas, pictures }, i) => draw(canvas, pictures[frame], decoded[i].value));
      scene.drawn();
      if (timed) {
        this.frame = frame;
        this.steps += wasHidden ? 0 : 1;
        this.stepsMs += wasHidden ? 0 : performance.now() - started;
        this.dispatchEvent(new Event("change"));
      }
    }
    for (const { value } of decoded) value?.close();
  }
}

export const player = new Player();
