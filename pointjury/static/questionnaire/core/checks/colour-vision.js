// Red-green colour vision, by plates of dots that are drawn anew each time. A plate's digit differs from its ground
// in what one kind of cone sees, so it vanishes for someone who lacks that kind. Random lightness hides the rest.

import { say } from "../boot.js";
import { button, present, pressed, randomBelow, squareCanvas } from "./screen.js";

// In linear sRGB. The steps change only the L cones' response, or only the M cones' (Viénot, Brettel and Mollon 1999).
const MIDDLE = [0.36, 0.3, 0.08];
const STEPS = [
  [0.1943, -0.0246, -0.0009],
  [0.1827, -0.0756, 0.0058],
];
const DIGITS = [2, 3, 4, 5, 6, 7, 8, 9];
const DOT_RADII = [0.016, 0.012, 0.008]; // As shares of the plate.
const THROWS = 4000; // For each radius.

const encoded = (linear) => Math.round(255 * (1.055 * linear ** (1 / 2.4) - 0.055));

function scatterDots() {
  const dots = [];
  for (const radius of DOT_RADII) {
    for (let i = 0; i < THROWS; i++) {
      const [x, y] = [Math.random(), Math.random()];
      const clear = (dot) => (dot.x - x) ** 2 + (dot.y - y) ** 2 > (dot.radius + radius + 0.001) ** 2;
      if (Math.hypot(x - 0.5, y - 0.5) + radius < 0.5 && dots.every(clear)) dots.push({ x, y, radius });
    }
  }
  return dots;
}

function drawPlate(context, digit, step) {
  const { width } = context.canvas;
  Object.assign(context, { font: `bold ${0.85 * width}px sans-serif`, textAlign: "center" });
  context.fillText(digit, width / 2, 0.8 * width);
  const { data } = context.getImageData(0, 0, width, width);
  context.clearRect(0, 0, width, width);
  for (const { x, y, radius } of scatterDots()) {
    const inDigit = data[4 * (Math.floor(y * width) * width + Math.floor(x * width)) + 3] > 127;
    const lightness = 0.6 + 0.9 * Math.random();
    const colour = MIDDLE.map((level, channel) => encoded(lightness * (level + (inDigit ? 1 : -1) * step[channel])));
    context.fillStyle = `rgb(${colour})`;
    context.beginPath();
    context.arc(x * width, y * width, radius * width, 0, 2 * Math.PI);
    context.fill();
  }
}

export default async function colourVision({ tries }) {
  const digits = [...DIGITS];
  let right = 0;
  for (let number = 1; number <= tries; number++) {
    const [digit] = digits.splice(randomBelow(digits.length), 1);
    const [canvas, context] = squareCanvas(280, "colour_vision");
    drawPlate(context, digit, STEPS[number % STEPS.length]);
    const choices = [...DIGITS, say("colour_vision_none")].map((label) => button(label));
    present("colour_vision", say("check_progress", { number }), canvas, choices);
    if (DIGITS[await pressed(choices)] === digit) right++;
  }
  return { right };
}
