// The true size of a pixel, from a drawing that the participant fits to a bank card.

import { say } from "../boot.js";
import { button, element, present, pressed } from "./screen.js";

const CARD_CM = 5.398; // The short side of an ISO/IEC 7810 ID-1 card. The long one would not fit a phone.

export default async function screenSize() {
  const card = element("div", { className: "bank-card" });
  // It starts too small for any screen, so that nobody passes it by.
  const slider = element("input", { type: "range", min: 100, max: 480, value: 100, ariaLabel: say("screen_size_slider") });
  const done = Object.assign(button(say("screen_size_done"), "button primary"), { disabled: true });
  const resize = () => (card.style.width = `${slider.value}px`);
  slider.addEventListener("input", () => (resize(), (done.disabled = false)));
  resize();
  present("screen_size", "", card, [slider, done]);
  await pressed([done]);
  const pixelsPerCm = card.getBoundingClientRect().width / CARD_CM;
  // The window, since a browser's zoom changes its pixels and the card's alike, and leaves the screen's alone.
  return { pixels_per_cm: pixelsPerCm, window_cm: Math.hypot(innerWidth, innerHeight) / pixelsPerCm };
}
