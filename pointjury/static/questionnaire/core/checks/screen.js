// The screen that all checks share: words, a picture, and controls under it.

import { find, say } from "../boot.js";
import { showScreen } from "../screens.js";

export const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

export const randomBelow = (count) => Math.floor(Math.random() * count);

/** Shows the check of this name, with `note` under its instructions. */
export function present(name, note, picture, controls) {
  const screen = find("#check");
  screen.dataset.check = name;
  find("h1", screen).textContent = say(`${name}_title`);
  find(".prose p", screen).textContent = say(`${name}_help`);
  find(".aside", screen).textContent = note;
  find(".check-picture", screen).replaceChildren(picture);
  find(".check-controls", screen).replaceChildren(...controls);
  showScreen("check");
}

/** A square canvas of `side` CSS pixels with one of its pixels to each of the screen's, and its context. */
export function squareCanvas(side, name) {
  const pixels = Math.round(side * devicePixelRatio);
  const canvas = element("canvas", { width: pixels, height: pixels, role: "img", ariaLabel: say(`${name}_title`) });
  canvas.style.width = `${pixels / devicePixelRatio}px`;
  return [canvas, canvas.getContext("2d")];
}

/** Resolves with the index of the first of these buttons that is pressed. */
export const pressed = (buttons) =>
  new Promise((resolve) => buttons.forEach((button, index) => button.addEventListener("click", () => resolve(index))));

export const button = (textContent, className = "button") => element("button", { type: "button", className, textContent });
