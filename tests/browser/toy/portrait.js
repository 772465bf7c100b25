import { Viewer } from "../core/viewer.js";

export default class Portrait extends Viewer {
  async load(views) {
    for (const view of views) {
      const src = URL.createObjectURL(new Blob([view.data], { type: "image/png" }));
      view.surface = Object.assign(new Image(), { src, alt: view.stimulus.caption });
      await view.surface.decode();
    }
  }
}
