// Downloads. Only the question in hand and the next one are held, and only compressed.
// A stimulus that comes back in the other part is read from the browser's cache.

import { modules } from "../boot.js";
import { beforeRetry, watchdog } from "../retry.js";

// Browsers open six connections to a host. One stays free for answers and one for stills.
const AT_ONCE = 4;
const STALL_MS = 20_000;

/** One file, fetched until it is whole. `data` resolves with what `unpack` makes of it. */
export class Download {
  received = 0;
  failures = 0;
  #cancelled = false;
  #request = null;

  constructor(url, unpack, fresh = false) {
    Object.assign(this, { url, unpack, fresh });
    this.data = new Promise((resolve) => (this.resolve = resolve));
  }

  /** Resolves when the file is there or no longer wanted. */
  async run() {
    while (!this.#cancelled) {
      try {
        this.resolve(await this.unpack(await this.#fetch()));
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
      let at = 0;
      for (const chunk of chunks) {
        bytes.set(chunk, at);
        at += chunk.length;
      }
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

/** Fetches these stimuli in this order, and forgets all others. `fresh` distrusts what is already here. */
export function hold(urls, { fresh = false } = {}) {
  for (const [url, download] of held) {
    if (fresh || !urls.includes(url)) {
      download.cancel();
      held.delete(url);
    }
  }
  const unpack = (bytes) => modules.Display.unpack(bytes);
  waiting = waiting.filter((download) => held.get(download.url) === download);
  for (const url of urls) {
    if (held.has(url)) continue;
    held.set(url, new Download(url, unpack, fresh));
    waiting.push(held.get(url));
  }
  startWaiting();
  return urls.map((url) => held.get(url));
}

export const urlsOf = ({ reference, cards }) => [...(reference ? [reference] : []), ...cards].map(({ frames }) => frames);
