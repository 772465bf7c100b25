// Downloads. Only the question in hand and the next one are held, and only compressed.
// A stimulus that comes back in the other part is read from the browser's cache.

import { boot } from "./boot.js";
import { beforeRetry, watchdog } from "./retry.js";

// Browsers open six connections to a host. One stays free for answers and one for stills.
const AT_ONCE = 4;
const STALL_MS = 20_000;

const startsWith = (bytes, at, word) => [...word].every((letter, i) => bytes[at + i] === letter.charCodeAt(0));

/** Cuts a pack of render/frames.py into [{side, left, top, webp}]. Each RIFF header gives its file's length. */
export function splitFrames(bytes, count) {
  const numbers = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  const frames = [];
  let at = 0;
  while (startsWith(bytes, at + 6, "RIFF") && startsWith(bytes, at + 14, "WEBP")) {
    const [side, left, top] = [0, 2, 4].map((offset) => numbers.getUint16(at + offset, true));
    const end = at + 14 + numbers.getUint32(at + 10, true);
    frames.push({ side, left, top, webp: bytes.subarray(at + 6, end) });
    at = end;
  }
  if (at !== bytes.length || frames.length !== count) throw new Error("not the pictures that were asked for");
  return frames;
}

function wholeGif(bytes) {
  if (!startsWith(bytes, 0, "GIF8") || bytes.at(-1) !== 0x3b) throw new Error("not a whole GIF");
  return [bytes];
}

/** One file, fetched until it is whole. `pictures` resolves with the encoded pictures in it. */
export class Download {
  received = 0;
  failures = 0;
  #cancelled = false;
  #request = null;

  constructor(url, unpack, fresh = false) {
    Object.assign(this, { url, unpack, fresh });
    this.pictures = new Promise((resolve) => (this.resolve = resolve));
  }

  /** Resolves when the file is there or no longer wanted. */
  async run() {
    while (!this.#cancelled) {
      try {
        this.resolve(this.unpack(await this.#fetch()));
        this.failures = 0;
        return;
      } catch {
        this.received = 0;
        if (!this.#cancelled) await beforeRetry(++this.failures);
      }
    }
  }

  cancel() {
    this.#cancelled = true;
    this.#request?.abort();
  }

  async #fetch() {
    const request = (this.#request = watchdog(STALL_MS));
    try {
      // A name changes with its content, so a cached copy is good unless it has just failed.
      const cache = this.failures || this.fresh ? "reload" : "force-cache";
      const response = await fetch(this.url, { cache, signal: request.signal });
      if (!response.ok) throw new Error(`status ${response.status}`);
      const reader = response.body.getReader();
      const chunks = [];
      for (let read = await reader.read(); !read.done; read = await reader.read()) {
        request.alive();
        chunks.push(read.value);
        this.received += read.value.length;
      }
      const bytes = new Uint8Array(this.received);
      chunks.reduce((at, chunk) => (bytes.set(chunk, at), at + chunk.length), 0);
      return bytes;
    } finally {
      request.stop();
    }
  }
}

const held = new Map();
let waiting = [];
let running = 0;

function startWaiting() {
  while (running < AT_ONCE && waiting.length) {
    running++;
    waiting.shift().run().then(() => {
      running--;
      startWaiting();
    });
  }
}

const unpackFrames = (bytes) => (boot.display.mode === "gif" ? wholeGif(bytes) : splitFrames(bytes, boot.display.frames));

/** Fetches these stimuli in this order, and forgets all others. `fresh` distrusts what is already here. */
export function hold(urls, { fresh = false } = {}) {
  for (const [url, download] of held) {
    if (fresh || !urls.includes(url)) {
      download.cancel();
      held.delete(url);
    }
  }
  waiting = waiting.filter((download) => held.get(download.url) === download);
  for (const url of urls) {
    if (!held.has(url)) waiting.push(held.set(url, new Download(url, unpackFrames, fresh)).get(url));
  }
  startWaiting();
  return urls.map((url) => held.get(url));
}

/** The reference, if there is one, and the cards. */
export const stimuliOf = (question) => (question.reference ? [question.reference, ...question.cards] : question.cards);

export const urlsOf = (question) => stimuliOf(question).map((stimulus) => stimulus.frames);
