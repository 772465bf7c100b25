// Keeps the #live part of a dashboard page current, and shows that a slow form is at work.

const REFRESH_MS = 10_000;
const live = document.getElementById("live");
let shown = live?.innerHTML;

async function refresh() {
  try {
    if (!document.hidden || live.hasAttribute("data-at-once")) await load();
    document.getElementById("offline").hidden = true;
  } catch {
    document.getElementById("offline").hidden = false;
  }
  setTimeout(refresh, REFRESH_MS);
}

async function load() {
  const reply = await fetch(live.dataset.source);
  const fresh = new DOMParser().parseFromString(await reply.text(), "text/html").getElementById("live");
  live.removeAttribute("data-at-once");
  // Replacing the page would end a selection, such as a panel id that is being copied.
  if (fresh.innerHTML === shown || !getSelection().isCollapsed) return;
  shown = fresh.innerHTML;
  const stops = () => [...live.querySelectorAll("a, button, [tabindex]")];
  const focused = stops().indexOf(document.activeElement);
  const scrolled = [...live.querySelectorAll(".scroll")].map((box) => [box.id, box.scrollLeft]);
  live.replaceChildren(...fresh.childNodes);
  for (const [id, left] of scrolled) document.getElementById(id)?.scrollTo(left, 0);
  stops()[focused]?.focus({ preventScroll: true });
}

if (live?.dataset.source) setTimeout(refresh, live.hasAttribute("data-at-once") ? 0 : REFRESH_MS);

for (const form of document.querySelectorAll("form[data-slow]")) {
  const button = form.querySelector("button");
  const label = button.textContent;
  form.addEventListener("submit", () => Object.assign(button, { disabled: true, textContent: form.dataset.slow }));
  addEventListener("pageshow", () => Object.assign(button, { disabled: false, textContent: label }));
}
