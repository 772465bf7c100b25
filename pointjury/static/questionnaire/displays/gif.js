// Plain GIFs. They can be neither paused nor turned, and start in the same instant: the nearest that they come
// to turning together. Each keeps its one image element, since giving another its address would restart it.

import { Viewer } from "../core/viewer.js";
import { startsWith } from "../core/viewing/packs.js";

export default class GifViewer extends Viewer {
  static pauses = false;

  static unpack(bytes) {
    if (!startsWith(bytes, 0, "GIF8") || bytes.at(-1) !== 0x3b) throw new Error("not a whole GIF");
    return new Blob([bytes], { type: "image/gif" });
  }

  frames = 1;
  #urls = [];

  async load(views) {
    this.close();
    this.#urls = views.map(({ data }) => URL.createObjectURL(data));
    views.forEach((view, i) => (view.surface = Object.assign(new Image(), { src: this.#urls[i], alt: "" })));
    await Promise.all(views.map(({ surface }) => surface.decode()));
  }

  close() {
    for (const url of this.#urls) URL.revokeObjectURL(url);
  }
}
