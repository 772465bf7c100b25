// Visual acuity, by Landolt rings whose gap points in one of eight directions.

import { boot, say } from "../boot.js";
import { button, present, pressed, randomBelow, squareCanvas } from "./screen.js";

const DISTANCE_CM = 50;
const GAP_ARCMINUTES = 1.5; // 20/30 vision.
const FEWEST_GAP_PIXELS = 1.5; // A narrower gap would test the screen, and not the eyes.
const ARCMINUTE_CM = DISTANCE_CM * Math.tan(Math.PI / 180 / 60);
const DIRECTIONS = 8; // Clockwise from the top.

/** A ring is five gaps across, and one gap thick. */
function drawRing(context, gap, direction) {
  const { width } = context.canvas;
  context.fillStyle = "#fff";
  context.fillRect(0, 0, width, width);
  context.translate(width / 2, width / 2);
  context.rotate((2 * Math.PI * direction) / DIRECTIONS);
  context.lineWidth = gap;
  context.arc(0, 0, 2 * gap, 0, 2 * Math.PI);
  context.stroke();
  context.fillRect(-gap / 2, -3 * gap, gap, 3 * gap);
}

function choice(direction) {
  const [ring, context] = squareCanvas(32, "acuity");
  drawRing(context, ring.width / 5.5, direction);
  const chooser = Object.assign(button(""), { ariaLabel: boot.texts.directions[direction] });
  chooser.append(Object.assign(ring, { ariaHidden: "true" }));
  return chooser;
}

export default async function acuity({ tries, needed, pixels_per_cm: pixelsPerCm }) {
  const arcminute = ARCMINUTE_CM * pixelsPerCm * devicePixelRatio;
  const gap = Math.max(GAP_ARCMINUTES * arcminute, FEWEST_GAP_PIXELS);
  let right = 0;
  for (let number = 1, direction = randomBelow(DIRECTIONS); number <= tries && right < needed; number++) {
    direction = (direction + 1 + randomBelow(DIRECTIONS - 1)) % DIRECTIONS; // Never the same twice running.
    const [canvas, context] = squareCanvas(80, "acuity");
    drawRing(context, gap, direction);
    const choices = Array.from({ length: DIRECTIONS }, (_, each) => choice(each));
    present("acuity", say("check_progress", { number }), canvas, choices);
    if ((await pressed(choices)) === direction) right++;
  }
  return { right, gap_arcminutes: gap / arcminute };
}
