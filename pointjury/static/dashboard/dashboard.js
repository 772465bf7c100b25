// Keeps the #live part of a dashboard page current, and shows that a slow form is at work.

const REFRESH_MS = 10_000;
const SOON_MS = 700; // While the server is working something out.
const live = document.getElementById("live");

/** Changes only what differs, so that selected text, the focus and scroll positions stay as they are. */
function patch(shown, fresh) {
  if (shown.nodeType !== Node.ELEMENT_NODE) {
    if (shown.data !== fresh.data) shown.data = fresh.data;
    return;
  }
  for (const name of shown.getAttributeNames()) if (!fresh.hasAttribute(name)) shown.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (shown.getAttribute(name) !== value) shown.setAttribute(name, value);
  const left = [...shown.childNodes];
  let before = null;
  for (const child of [...fresh.childNodes]) {
    const index = left.findIndex(({ nodeName, id }) => nodeName === child.nodeName && id === child.id);
    // Text is matched only in its place, since passing over an element would remove it.
    const found = index === 0 || (index > 0 && child.nodeType === Node.ELEMENT_NODE);
    if (found) for (const gone of left.splice(0, index)) gone.remove();
    if (found) patch(left[0], child);
    before = found ? left.shift() : shown.insertBefore(child, before ? before.nextSibling : shown.firstChild);
  }
  for (const gone of left) gone.remove();
}

async function refresh() {
  try {
    if (!document.hidden) {
      const address = new URL(location);
      address.searchParams.set("live", "");
      const reply = await fetch(address);
      patch(live, new DOMParser().parseFromString(await reply.text(), "text/html").getElementById("live"));
    }
    document.getElementById("offline").hidden = true;
  } catch {
    document.getElementById("offline").hidden = false;
  }
  refreshLater();
}

const refreshLater = () => setTimeout(refresh, live.hasAttribute("data-soon") ? SOON_MS : REFRESH_MS);
if (live) refreshLater();

for (const form of document.querySelectorAll("form[data-slow]")) {
  const button = form.querySelector("button");
  const label = button.textContent;
  form.addEventListener("submit", () => Object.assign(button, { disabled: true, textContent: form.dataset.slow }));
  addEventListener("pageshow", () => Object.assign(button, { disabled: false, textContent: label }));
}
