// Pause, angle and zoom: one bar and one set of keys, for the board and the large view alike.

import { find, label, say } from "../boot.js";
import { viewer, viewerEvents } from "../viewer.js";
import { inspector } from "./inspector.js";
import { Lens, zoom } from "./zoom.js";

const PAN_STEP = 40;
const play = find("#play");
const angle = find("#angle");
const views = [...find("#views").children];

function update() {
  const detail = inspector.still !== null;
  const { frames, mode, still_frames: stillFrames } = viewer.display;
  play.hidden = viewer.frames === 1;
  angle.hidden = mode === "views" || (detail ? stillFrames.length === 1 : play.hidden);
  find("#views").hidden = mode !== "views";
  if (play.dataset.playing !== String(viewer.playing)) {
    play.dataset.playing = viewer.playing;
    label(play, say(viewer.playing ? "pause" : "play"));
  }
  views.forEach((view, frame) => view.setAttribute("aria-pressed", frame === viewer.frame));
  angle.max = (detail ? stillFrames.length : frames) - 1;
  angle.value = detail ? inspector.still : viewer.frame;
  angle.setAttribute("aria-valuetext", `${Math.round((360 * viewer.frame) / frames)}°`);
}

function togglePlay() {
  const playing = !viewer.playing;
  inspector.leaveDetail();
  viewer.play(playing);
}

function onKey(event) {
  const elsewhere = find("#question").hidden || find("dialog[open]:not(#inspector)");
  if (elsewhere || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
  const pan = event.shiftKey && { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] }[event.key];
  if (pan) Lens.active.pan(pan[0] * PAN_STEP, pan[1] * PAN_STEP);
  else if (event.key === "+") zoom.step(1);
  else if (event.key === "-") zoom.step(-1);
  else if ((event.code === "KeyP" || event.key === "p") && !play.hidden) togglePlay();
  else if (!viewer.key?.(event)) return;
  event.preventDefault();
}

export function connectControls() {
  viewerEvents.addEventListener("change", update);
  inspector.addEventListener("change", update);
  zoom.addEventListener("change", () => {
    const percent = `${Math.round(100 * zoom.factor)}%`;
    find("#zoom-reset").textContent = percent;
    find("#zoom-reset").setAttribute("aria-label", `${percent}: ${say("zoom_reset")}`);
    find("#zoom-out").setAttribute("aria-disabled", zoom.factor === 1);
  });
  play.addEventListener("click", togglePlay);
  // The turn would otherwise pull the thumb from under the finger.
  angle.addEventListener("pointerdown", () => viewer.play(false));
  angle.addEventListener("input", () => {
    if (inspector.still === null) viewer.seek(angle.valueAsNumber);
    else inspector.seekStill(angle.valueAsNumber);
  });
  views.forEach((view, frame) => view.addEventListener("click", () => inspector.seek(frame)));
  find("#zoom-in").addEventListener("click", () => zoom.step(1));
  find("#zoom-out").addEventListener("click", () => zoom.step(-1));
  find("#zoom-reset").addEventListener("click", () => zoom.reset());
  addEventListener("keydown", onKey);
  update();
}
