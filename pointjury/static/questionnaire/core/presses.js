// A double click, a double tap or a held key acts once. After a press, a small invisible shield covers that
// spot for a moment, so a second press reaches neither the same button nor whatever has taken its place.

const SHIELD_MS = 500;
const { classList, style } = document.documentElement;
let timer;

function onClick(event) {
  const pressed = event.target.closest("button:not([data-repeats]), a");
  // A click from a key or a screen reader has no count.
  if (!pressed || !event.detail) return;
  if (event.detail > 1) {
    // The system's double click may be slower than the shield.
    event.preventDefault();
    event.stopImmediatePropagation();
  }
  style.setProperty("--press-x", `${event.clientX}px`);
  style.setProperty("--press-y", `${event.clientY}px`);
  classList.add("shielded");
  clearTimeout(timer);
  timer = setTimeout(() => classList.remove("shielded"), SHIELD_MS);
}

/** Keeps the click that ends a drag from opening the picture under it. */
export function swallowClick() {
  const over = new AbortController();
  const options = { capture: true, signal: over.signal };
  // Only a pointer's click has a count; a screen reader's passes.
  addEventListener("click", (event) => event.detail && (event.stopPropagation(), over.abort()), options);
  addEventListener("pointerdown", () => over.abort(), options);
}

export function guardAgainstDoublePresses() {
  addEventListener("click", onClick, { capture: true });
  // The shield takes neither the focus nor a selection.
  addEventListener("mousedown", (event) => {
    if (classList.contains("shielded") && event.target.matches("body, dialog")) event.preventDefault();
  });
  addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.preventDefault());
}
