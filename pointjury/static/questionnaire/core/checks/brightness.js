// Whether the screen and the room let faint differences be seen, from near black to near white.

import { say } from "../boot.js";
import { button, element, present, pressed, randomBelow, squareCanvas } from "./screen.js";

const GREYS = [15, 72, 128, 185, 240];
const DIFFERENCE = 5; // Between a shape and its cell, of 255.
const CELLS = 4; // Along each side.
const SHAPES = ["circles", "triangles"];

const fillWith = (context, level) => (context.fillStyle = `rgb(${level} ${level} ${level})`);

/** Returns how many of each shape there are. Every grey holds at least one. */
function drawGrid(context) {
  const side = Math.floor(context.canvas.width / CELLS);
  const places = Array.from({ length: CELLS * CELLS }, (_, place) => place);
  const counts = SHAPES.map(() => 0);
  for (let cell = 0; places.length; cell++) {
    const [place] = places.splice(randomBelow(places.length), 1);
    const grey = GREYS[cell % GREYS.length];
    const shape = randomBelow(SHAPES.length + (cell < GREYS.length ? 0 : 2));
    context.setTransform(side, 0, 0, side, side * (place % CELLS), side * Math.floor(place / CELLS));
    fillWith(context, grey);
    context.fillRect(0, 0, 1, 1);
    if (shape >= SHAPES.length) continue;
    counts[shape]++;
    context.beginPath();
    if (shape === 0) context.arc(0.5, 0.5, 0.28, 0, 2 * Math.PI);
    else for (const corner of [[0.5, 0.2], [0.82, 0.78], [0.18, 0.78]]) context.lineTo(...corner);
    fillWith(context, grey + DIFFERENCE);
    context.fill();
  }
  return counts;
}

function counter(shape) {
  const field = element("label", { className: "field" });
  const choices = element("select");
  choices.append(new Option(""), ...Array.from({ length: CELLS * CELLS + 1 }, (_, count) => new Option(count)));
  field.append(element("span", { textContent: say(`brightness_${shape}`) }), choices);
  return field;
}

export default async function brightness({ tries }) {
  for (let number = 1; number <= tries; number++) {
    const [canvas, context] = squareCanvas(280, "brightness");
    const counts = drawGrid(context);
    const fields = SHAPES.map(counter);
    const given = () => fields.map(({ control }) => control.value);
    const done = Object.assign(button(say("proceed"), "button primary"), { disabled: true });
    for (const field of fields) field.addEventListener("change", () => (done.disabled = given().includes("")));
    present("brightness", number > 1 ? say("brightness_again") : "", canvas, [...fields, done]);
    await pressed([done]);
    if (String(given()) === String(counts)) return { right: 1, tries: number };
  }
  return { right: 0, tries };
}
