// The screens around the questions: consent, demographics, instructions, notices and the end.

import { boot, find, say } from "./boot.js";
import { widthFor } from "./viewing/layout.js";

const once = (target, type) => new Promise((resolve) => target.addEventListener(type, resolve, { once: true }));

let checkWindowSize = () => {};

export function showScreen(id) {
  for (const screen of document.querySelectorAll(".screen")) screen.hidden = screen.id !== id;
  const screen = find(`#${id}`);
  find("h1", screen).focus({ preventScroll: true });
  scrollTo(0, 0);
  checkWindowSize();
  return screen;
}

/** Plain text as paragraphs, with web addresses as links. None of it is read as HTML. */
function writeProse(screen, text) {
  const paragraphs = text.trim().split(/\n\s*\n/).map((words) => {
    const paragraph = Object.assign(document.createElement("p"), { dir: "auto" });
    words.split(/(https?:\/\/[\w\-.~:/?#@!$&*+,;=%]*[\w/=])/).forEach((part, index) => {
      const link = { href: part, textContent: part, target: "_blank", rel: "noreferrer" };
      paragraph.append(index % 2 ? Object.assign(document.createElement("a"), link) : part);
    });
    return paragraph;
  });
  find(".prose", screen).replaceChildren(...paragraphs);
}

export async function askConsent() {
  find("#duration").textContent = say("duration", { total: boot.total, minutes: boot.minutes });
  writeProse(showScreen("consent"), boot.consent);
  const { target } = await Promise.race(["#agree", "#decline"].map((id) => once(find(id), "click")));
  return target.id === "agree";
}

/** The demographic answers that were given, by key. */
export async function askAbout() {
  if (!boot.demographics.length) return {};
  const form = find("form", showScreen("about"));
  // A question's key may be any word, and would hide the form's own method of that name.
  find("#about").addEventListener("submit", (event) => event.preventDefault());
  await once(find("#about"), "submit");
  const told = [...new FormData(form)].filter(([, value]) => value.trim());
  // The answers are on their way from here on, however long an outage keeps the form in sight.
  find("fieldset", find("#about")).disabled = true;
  return Object.fromEntries(told);
}

export const showInstructions = () => once(find(".primary", showScreen("instructions")), "click");

/** A part's introduction, or a break. */
export function showInterlude(title, text) {
  find("#part h1").textContent = title;
  writeProse(find("#part"), text);
  return once(find(".primary", showScreen("part")), "click");
}

export function showNotice(text, { reload = false } = {}) {
  writeProse(showScreen("notice"), text);
  find("#reload").hidden = !reload;
  find("#reload").onclick = () => location.reload();
}

/** `done` is the server's word that it holds every answer. Only that carries the link and the code. */
export function showDone(done) {
  writeProse(showScreen("done"), say(boot.preview ? "preview" : "done"));
  find("#completion-code").hidden = !done.completion_code;
  find("#completion-code code").textContent = done.completion_code;
  if (done.completion_url) Object.assign(find("#completion-link"), { href: done.completion_url, hidden: false });
}

/** Asks in a dialog whose default, and Escape, is to go back. */
export async function confirmed(text, yes, no = say("back")) {
  const dialog = find("#confirm");
  find("p", dialog).textContent = text;
  find(".primary", dialog).textContent = no;
  Object.assign(find("[value=yes]", dialog), { textContent: yes, hidden: !yes });
  dialog.returnValue = "";
  dialog.showModal();
  await once(dialog, "close");
  return dialog.returnValue === "yes";
}

export const tell = (text) => confirmed(text, "", say("proceed"));

/** Covers the page for as long as the window is smaller than the study demands, but not once it is over. */
export function guardWindowSize() {
  const dialog = find("#small-screen");
  const smallest = widthFor(boot.page.min_card_size);
  const [width, height] = [Math.max(boot.page.min_screen_width, smallest), Math.max(boot.page.min_screen_height, smallest)];
  find("p", dialog).textContent = say("small_screen", { width, height });
  const check = () => {
    // A phone's keyboard makes the window low while someone types.
    const small = innerWidth < width || (innerHeight < height && !document.activeElement.matches("#about input"));
    if (!small || find("#done:not([hidden]), #notice:not([hidden])")) dialog.close();
    else if (!dialog.open) dialog.showModal();
  };
  addEventListener("resize", check);
  dialog.addEventListener("close", check);
  checkWindowSize = check;
}
