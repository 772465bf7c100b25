// A video for each card. The videos play out of sight, and are drawn on the cards in one step, only while all
// are within one frame of each other. A video that runs ahead is slowed until the others have caught up.
// Nothing here needs a secure context, as decoding with WebCodecs would.

import { boot, say } from "../core/boot.js";
import { Viewer } from "../core/viewer.js";
import { startsWith } from "../core/viewing/packs.js";
import { paint } from "../core/viewing/paint.js";

const STALL_MS = 500; // Without a new frame for this long, the participant is waiting.
const RESTART_MS = 3000; // Then the videos are brought to one frame by seeking.
const BROKEN_MS = 30_000;
const RATES = [1, 0.95, 0.7]; // Of a video that is 0, 1 or 2 frames ahead. One that is farther ahead waits.

// Firefox does not tell truly which frame a video shows, so render/video.py writes the number in a band above it.
const [BAND, BITS, BIT_WIDTH] = [16, 20, 4];
const reader = document.createElement("canvas").getContext("2d", { alpha: false, willReadFrequently: false });

const cut = (picture, y, width, height) => new VideoFrame(picture, { visibleRect: { x: 0, y, width, height } });

/** The numbers of these VideoFrames, in one reading of a canvas. */
function readNumbers(pictures) {
  const width = BITS * BIT_WIDTH;
  if (reader.canvas.height < 2 * pictures.length) reader.canvas.height = 2 * pictures.length;
  pictures.forEach((picture, i) => {
    const band = cut(picture, 2, width, 2);
    reader.drawImage(band, 0, 2 * i, width, 2);
    band.close();
  });
  const { data } = reader.getImageData(0, 0, width, 2 * pictures.length);
  return pictures.map((_, i) => {
    let number = 0;
    for (let bit = 0; bit < BITS; bit++) {
      if (data[4 * (2 * i * width + (bit + 0.5) * BIT_WIDTH)] > 128) number += 2 ** bit;
    }
    return number;
  });
}

/** Strict privacy settings make a canvas answer with noise. */
function canvasIsReadable() {
  reader.fillStyle = "#fff";
  reader.fillRect(0, 0, 8, 1);
  const { data } = reader.getImageData(0, 0, 16, 1);
  // Eight white pixels and eight black ones, of four values each. The fourth is the opacity.
  return data.every((level, at) => at % 4 === 3 || (at < 32 ? level > 128 : level <= 128));
}

const nextPaint = () => new Promise(requestAnimationFrame);

/** An MP4 is a row of boxes, each of which begins with its length. */
function wholeMp4(bytes) {
  const numbers = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  let at = 0;
  while (at + 8 <= bytes.length && numbers.getUint32(at) >= 8) at += numbers.getUint32(at);
  if (!startsWith(bytes, 4, "ftyp") || at !== bytes.length) throw new Error("not a whole video");
  return new Blob([bytes], { type: "video/mp4" });
}

function openVideo(blob) {
  const video = document.createElement("video");
  Object.assign(video, { muted: true, playsInline: true, loop: true, preload: "auto", src: URL.createObjectURL(blob) });
  video.load();
  return video;
}

const hasMetadata = (video) => new Promise((resolve, reject) => Object.assign(video, { onloadedmetadata: resolve, onerror: reject }));

export default class VideoViewer extends Viewer {
  static unpack = wholeMp4;

  static async unsupported() {
    const plays = (codec) => document.createElement("video").canPlayType(`video/mp4; codecs="${codec}"`);
    return "VideoFrame" in window && canvasIsReadable() && boot.display.codecs.every(plays) ? "" : say("no_video");
  }

  #rate = this.frames / this.display.seconds;
  #videos = new Map(); // By view.
  #shown = [];
  #whenDrawn = [];
  #wanted = null; // The frame that all videos must reach before they are drawn or play on.
  #sought = null;
  #hindmost = 0; // The frame of the video that was farthest behind, when they were last looked at.
  #since = 0; // When a frame was last drawn or asked for.
  #running = false;
  #stalls = 0;
  #dropped = 0;

  // Browsers stop the videos of a hidden tab, each at a time of its own.
  #onVisibility = () => this.#goTo(this.frame);

  async load(views) {
    this.close();
    for (const view of views) {
      view.surface = document.createElement("canvas");
      this.#videos.set(view, openVideo(view.data));
    }
    await Promise.all(this.#all.map(hasMetadata));
    for (const video of this.#all) video.onerror = () => this.#giveUp();
    document.addEventListener("visibilitychange", this.#onVisibility);
    this.#goTo(this.frame);
  }

  show(views) {
    this.#shown = views;
    const drawn = new Promise((resolve) => this.#whenDrawn.push(resolve));
    this.#redraw();
    return drawn;
  }

  resized() {
    this.#redraw();
  }

  play(playing) {
    const was = this.playing;
    this.playing = playing && this.frames > 1;
    if (was && !this.playing) this.#goTo(this.frame);
    if (!was && this.playing) {
      this.#since = performance.now();
      // Within the press on Play, which a phone that saves power insists on.
      if (this.#wanted === null) this.#all.forEach((video) => this.#start(video));
      this.#run();
    }
    this.changed();
  }

  seek(frame) {
    this.playing = false;
    this.reached(frame);
    this.#goTo(frame);
  }

  observations() {
    return { ...super.observations(), stalls: this.#stalls, dropped_frames: this.#dropped };
  }

  get #all() {
    return [...this.#videos.values()];
  }

  close() {
    document.removeEventListener("visibilitychange", this.#onVisibility);
    for (const video of this.#all) {
      video.onerror = null;
      URL.revokeObjectURL(video.src);
      video.removeAttribute("src");
      video.load(); // Frees the decoder.
    }
    this.#videos.clear();
    this.#shown = [];
  }

  #giveUp() {
    this.close();
    this.fail();
  }

  #start(video) {
    video.play().catch(({ name }) => name === "NotAllowedError" && this.play(false));
  }

  /** While playing, the next frame does it. */
  #redraw() {
    if (!this.playing) this.#wanted ??= this.frame;
    this.#run();
  }

  #goTo(frame) {
    for (const video of this.#all) video.pause();
    [this.#wanted, this.#hindmost, this.#sought, this.#since] = [frame, frame, null, performance.now()];
    this.#run();
  }

  async #run() {
    if (this.#running) return;
    this.#running = true;
    this.#since = performance.now();
    while (this.#videos.size && (this.playing || this.#wanted !== null)) {
      await nextPaint();
      if (this.#videos.size && !document.hidden) this.#tick();
    }
    this.#running = false;
  }

  #tick() {
    if (this.#wanted !== null) this.#settle();
    else if (this.playing) this.#advance();
    if (!this.playing && this.#wanted === null) return;
    const idle = performance.now() - this.#since;
    if (idle > STALL_MS + 1000 / this.#rate && !this.waiting) {
      this.waiting = true;
      if (this.playing) this.#stalls++;
    }
    if (idle > BROKEN_MS) this.#giveUp();
    else if (idle > RESTART_MS + 1000 / this.#rate && this.#wanted === null) this.#restart();
  }

  /** A very slow device may never steer the videos together, so the turn must get on by seeking alone. */
  #restart() {
    this.#moveOn(this.#hindmost);
    this.#goTo(this.frame);
  }

  #moveOn(frame) {
    if (frame === this.frame) return;
    this.#dropped += (frame - this.frame - 1 + this.frames) % this.frames;
    this.reached(frame);
  }

  /** A quick slider waits for each seek to end, so that it still shows pictures on its way. */
  #settle() {
    if (this.#all.some(({ seeking }) => seeking)) return;
    if (this.#sought !== null && this.#draw((frames) => frames.every((frame) => frame === this.#sought))) {
      if (this.#sought === this.#wanted) this.#wanted = null;
      else this.#sought = null;
    }
    if (this.#sought !== null) return;
    this.#sought = this.#wanted;
    for (const video of this.#all) video.currentTime = (this.#sought + 0.25) / this.#rate;
  }

  #advance() {
    const since = this.#since;
    const drawn = this.#draw((frames) => {
      const leads = frames.map((frame) => this.#ahead(frame, frames[0]));
      const least = Math.min(...leads);
      this.#steer(leads.map((lead) => lead - least));
      this.#hindmost = frames[leads.indexOf(least)];
      return this.#hindmost !== this.frame && Math.max(...leads) - least <= 1;
    });
    this.#sought = null;
    if (!drawn) return;
    this.countFrame(this.#since - since);
    this.#moveOn(this.#hindmost);
  }

  /** Holds each video back by as much as it is ahead of the last. */
  #steer(leads) {
    this.#all.forEach((video, i) => {
      const rate = RATES[leads[i]];
      if (!rate) return video.pause();
      if (video.paused) this.#start(video);
      if (video.playbackRate !== rate) video.playbackRate = rate;
    });
  }

  /** How many frames `frame` is ahead of `other`, the short way round the loop. */
  #ahead(frame, other) {
    return ((frame - other + 1.5 * this.frames) % this.frames) - this.frames / 2;
  }

  /** Draws what the videos show now, if `accept` takes the numbers of those frames. */
  #draw(accept) {
    const pictures = new Map();
    try {
      // A VideoFrame keeps its picture, whereas the video may move on between reading and drawing.
      for (const [view, video] of this.#videos) pictures.set(view, new VideoFrame(video));
      if (!accept(readNumbers([...pictures.values()]))) return false;
      for (const view of this.#shown) {
        const [whole, [left, top]] = [pictures.get(view), view.stimulus.corner];
        const picture = cut(whole, BAND, whole.visibleRect.width, whole.visibleRect.height - BAND);
        paint(view.surface, picture, { side: this.display.size, left, top }, this.shownSide);
        picture.close();
      }
    } catch (error) {
      if (error.name === "InvalidStateError") return false; // A video has no picture at the moment.
      throw error;
    } finally {
      for (const picture of pictures.values()) picture.close();
    }
    [this.#since, this.waiting] = [performance.now(), false];
    for (const resolve of this.#whenDrawn.splice(0)) resolve();
    return true;
  }
}
