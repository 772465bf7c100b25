// Free viewing: every card draws its own points through one camera, which turns by itself until it is touched.

import { boot, clamp, say } from "../core/boot.js";
import { Viewer } from "../core/viewer.js";
import { zoom } from "../core/viewing/zoom.js";
import { Painter } from "./3d/painter.js";
import { unpackPoints } from "./3d/points.js";
import { Track } from "./3d/track.js";

const DEGREES_ACROSS = 240; // For a drag across the whole frame.
const KEY_DEGREES = 10;
// The arrow keys move cards and flip between them, so turning has keys of its own.
const KEYS = { KeyJ: [-1, 0], KeyL: [1, 0], KeyI: [0, -1], KeyK: [0, 1] };
const RECOVERY_MS = 500;
const TRIAL_POINTS = 100_000;
const TRIAL_PIXELS = 256;

let painter = null; // It outlives each question.

/** Rows: right, up and towards the viewer. At elevation 0 these are the frames of the server's turn. */
export function rotationAt(azimuth, elevation) {
  const [[cosA, sinA], [cosE, sinE]] = [azimuth, elevation].map((degrees) =>
    [Math.cos, Math.sin].map((part) => part((degrees * Math.PI) / 180)),
  );
  return [cosA, 0, sinA, sinE * sinA, cosE, -sinE * cosA, -cosE * sinA, sinE, cosE * cosA];
}

/** The frames a second that this device would reach with this many pictures of this many points. */
function expectedFrameRate(pictures, points) {
  const surface = Object.assign(document.createElement("canvas"), { width: TRIAL_PIXELS, height: TRIAL_PIXELS });
  const milliseconds = (count) => {
    const positions = Float32Array.from({ length: 3 * count }, () => Math.random() - 0.5);
    const cloud = { points: count, positions, colours: new Uint8Array(4 * count), coloured: true, point_width: 0, background: [0, 0, 0] };
    const times = [0, 1, 2, 3].map(() => {
      const start = performance.now();
      painter.paint(surface, cloud, rotationAt(0, 0), { left: 0, top: 0, side: TRIAL_PIXELS });
      surface.getContext("2d").getImageData(0, 0, 1, 1); // Waits for the graphics card.
      return performance.now() - start;
    });
    painter.forget();
    return Math.min(...times);
  };
  const tried = Math.min(points, TRIAL_POINTS);
  // What one point takes is the wait itself, which a real frame pays only once.
  const wait = milliseconds(1);
  return 1000 / (wait + (pictures * points * Math.max(0, milliseconds(tried) - wait)) / tried);
}

export default class FreeViewer extends Viewer {
  static unpack = unpackPoints;

  static async unsupported() {
    try {
      painter = new Painter();
    } catch {
      return say("needs_webgl");
    }
    const { min_frame_rate: wanted } = boot.page;
    const tooSlow = wanted && boot.state !== "joined" && expectedFrameRate(boot.pictures, boot.display.points) < wanted;
    return tooSlow ? say("too_slow") : "";
  }

  #azimuth = 0;
  #elevation = 0;
  #turnedByHand = 0; // Degrees.
  #track = new Track();
  #inSight = [];
  #placement = null;
  #whenDrawn = [];
  #request = null;
  #lastDrawn = null; // When, if the next frame follows it at once.
  #over = new AbortController();

  constructor(question) {
    super(question);
    const { signal } = this.#over;
    zoom.addEventListener("change", () => zoom.factor > 1 && this.playing && this.play(false), { signal });
    document.addEventListener("visibilitychange", () => (this.#lastDrawn = null), { signal });
    this.#watchPainter();
    this.#moveTo(0, 0);
  }

  async load(views) {
    for (const view of views) view.surface = Object.assign(document.createElement("canvas"), { className: "fills" });
  }

  show(views) {
    this.#inSight = views;
    this.#redraw();
    return new Promise((drawn) => this.#whenDrawn.push(drawn));
  }

  place(placement) {
    this.#placement = placement;
    this.#redraw();
  }

  play(playing) {
    this.playing = playing;
    if (playing) this.#redraw();
    this.#noteCamera();
    this.changed();
  }

  seek(frame) {
    const degrees = (360 * frame) / this.frames - this.#azimuth;
    this.#turn(degrees - 360 * Math.round(degrees / 360), 0);
  }

  drag(dx, dy) {
    const degrees = DEGREES_ACROSS / this.#placement.side;
    this.#turn(dx * degrees, dy * degrees);
  }

  key({ code }) {
    if (code in KEYS) this.#turn(...KEYS[code].map((sign) => sign * KEY_DEGREES));
    return code in KEYS;
  }

  /** Someone who turns the object chooses their own angles, and need only look for as long as a turn takes. */
  get seen() {
    return Math.max(super.seen, this.#turnedByHand ? Math.min(1, this.secondsInSight / this.display.seconds) : 0);
  }

  observations() {
    const { entries } = this.#track;
    const end = entries.slice(-1).map(([, ...camera]) => [Number(this.secondsInSight.toFixed(2)), ...camera]);
    return { ...super.observations(), camera_track: [...entries, ...end] };
  }

  close() {
    this.#over.abort();
    cancelAnimationFrame(this.#request);
    painter.forget();
  }

  #turn(across, down) {
    const elevation = clamp(this.#elevation + down, -90, 90);
    this.#turnedByHand += Math.hypot(across, elevation - this.#elevation);
    this.playing = false;
    this.#moveTo(this.#azimuth + across, elevation);
    this.#redraw();
  }

  #moveTo(azimuth, elevation) {
    [this.#azimuth, this.#elevation] = [((azimuth % 360) + 360) % 360, elevation];
    this.demand = this.#turnedByHand < boot.page.min_turn_degrees ? say("turn_it") : "";
    this.reached(Math.round((this.#azimuth * this.frames) / 360) % this.frames);
  }

  #noteCamera() {
    if (!this.#inSight.length) return;
    const centre = zoom.centre.map((pixels) => pixels / this.display.size);
    const camera = { azimuth: this.#azimuth, elevation: this.#elevation, zoom: zoom.factor, centre, byHand: !this.playing };
    this.#track.note(this.secondsInSight, camera);
  }

  #redraw() {
    if (this.#over.signal.aborted || this.#request !== null) return;
    this.#request = requestAnimationFrame((now) => {
      this.#request = null;
      if (this.#inSight.length && this.#placement) this.#draw(now);
    });
  }

  #draw(now) {
    if (painter.lost && !this.#recover()) return;
    if (this.#lastDrawn !== null) {
      this.countFrame(now - this.#lastDrawn);
      const degrees = (360 * (now - this.#lastDrawn)) / (1000 * this.display.seconds);
      if (this.playing) this.#moveTo(this.#azimuth + degrees, this.#elevation);
    }
    const { width, height, left, top, side } = Object.fromEntries(
      Object.entries(this.#placement).map(([name, length]) => [name, Math.round(length * devicePixelRatio)]),
    );
    for (const { surface, data } of this.#inSight) {
      if (surface.width !== width || surface.height !== height) Object.assign(surface, { width, height });
      painter.paint(surface, data, rotationAt(this.#azimuth, this.#elevation), { left, top, side });
    }
    this.waiting = painter.lost;
    if (painter.lost) return this.#redraw();
    for (const drawn of this.#whenDrawn.splice(0)) drawn();
    this.#noteCamera();
    if (this.playing) this.#redraw();
    // Only a frame that is asked for before the next one is due says anything about the frame rate.
    this.#lastDrawn = now;
    requestAnimationFrame(() => this.#request === null && this.#lastDrawn === now && (this.#lastDrawn = null));
  }

  /** The cards keep their last picture meanwhile. */
  #recover() {
    this.waiting = true;
    try {
      painter = new Painter();
      this.#watchPainter();
      return true;
    } catch {
      setTimeout(() => this.#redraw(), RECOVERY_MS);
      return false;
    }
  }

  #watchPainter() {
    painter.canvas.addEventListener("webglcontextlost", () => this.#redraw(), { signal: this.#over.signal });
  }
}
