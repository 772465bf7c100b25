// What the server put in the page, and the study's words.

export const boot = JSON.parse(document.getElementById("boot").textContent);

/** The study's `Method` and `Display` classes, once `loadModules` has run. */
export const modules = {};

export async function loadModules() {
  const load = async (name) => (await import(new URL(boot.modules[name], document.baseURI))).default;
  [modules.Method, modules.Display] = await Promise.all([load("method"), load("display")]);
}

export const find = (selector, within = document) => within.querySelector(selector);

export const copyOf = (template) => find(template).content.cloneNode(true);

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

export const touchScreen = matchMedia("(pointer: coarse)").matches;

/** A text of the study, in its form for a touch screen if it has one, with its {placeholders} filled in. */
export function say(key, values = {}) {
  const text = (touchScreen && boot.texts[`${key}_touch`]) || boot.texts[key];
  return text.replace(/\{(\w+)\}/g, (_, name) => values[name]);
}

/** The letter of the card at this index. Numbers follow the last. */
export const letterAt = (index) => [...boot.texts.letters][index] ?? String(index + 1);

/** The digit of a key, on any keyboard layout, or null. */
export function digitOf({ key, code }) {
  const digit = /^\d$/.test(key) ? key : !["+", "-"].includes(key) && /^Digit(\d)$/.exec(code)?.[1];
  return digit ? Number(digit) : null;
}

const RIGHT_TO_LEFT_SCRIPTS = ["Adlm", "Arab", "Hebr", "Nkoo", "Rohg", "Syrc", "Thaa"];

export const rightToLeft =
  boot.texts.direction === "auto"
    ? RIGHT_TO_LEFT_SCRIPTS.includes(new Intl.Locale(boot.texts.language).maximize().script)
    : boot.texts.direction === "rtl";

/** How many places an arrow key leads along a row, in reading order. */
export const rowStep = (key) => ({ ArrowLeft: -1, ArrowRight: 1 }[key] ?? 0) * (rightToLeft ? -1 : 1);

export function label(element, text) {
  element.title = text;
  element.setAttribute("aria-label", text);
}

/** Writes only a change, since a live region reads out every write. */
export function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}
