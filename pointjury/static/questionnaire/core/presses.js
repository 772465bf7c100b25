// A double click, a double tap or a held key acts once. After a press, a small invisible shield covers that
// spot for a moment, so a second press reaches neither the same button nor whatever has taken its place.

const SHIELD_MS = 500;
const { classList, style } = document.documentElement;
let timer;
let dragged = false;
let keysWereBusyAt = -Infinity;

function onClick(event) {
  const pressed = event.target.closest("button:not([data-repeats]), a");
  // A click from a key or a screen reader has no count.
  if (!event.detail) return;
  // The system's double click may be slower than the shield.
  if (dragged || (pressed && event.detail > 1)) {
    event.preventDefault();
    event.stopImmediatePropagation();
  }
  if (dragged || !pressed) return;
  style.setProperty("--press-x", `${event.clientX}px`);
  style.setProperty("--press-y", `${event.clientY}px`);
  classList.add("shielded");
  clearTimeout(timer);
  timer = setTimeout(() => classList.remove("shielded"), SHIELD_MS);
}

/** Keeps the click that ends a drag from pressing the picture under it. */
export const swallowClick = () => (dragged = true);

/** Ignores the keys that flip in the large view until they have rested, since on the board they answer. */
export function waitForKeysToRest() {
  keysWereBusyAt = performance.now();
}

function onKey(event) {
  const flips = /^(Arrow|Digit|Numpad\d)/.test(event.code) && !event.target.closest("dialog");
  const busy = flips && performance.now() - keysWereBusyAt < SHIELD_MS;
  if (busy) waitForKeysToRest();
  if (busy || (event.repeat && event.key === "Enter")) {
    event.preventDefault();
    event.stopImmediatePropagation();
  }
}

export function guardAgainstDoublePresses() {
  addEventListener("click", onClick, { capture: true });
  addEventListener("pointerdown", () => (dragged = false), { capture: true });
  // The shield takes neither the focus nor a selection.
  addEventListener("mousedown", (event) => {
    if (classList.contains("shielded") && event.target.matches("body, dialog")) event.preventDefault();
  });
  addEventListener("keydown", onKey, { capture: true });
}
