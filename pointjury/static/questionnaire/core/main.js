// The participant's way through the study. The server alone knows which question is next.

import { join, leave, nextQuestion, Refusal, sendAnswer, showSignsOfLife } from "./api.js";
import { boot, find, loadModules, modules, rightToLeft, say, touchScreen } from "./boot.js";
import { takeCheck } from "./checks/take.js";
import { guardAgainstDoublePresses } from "./presses.js";
import { ask } from "./question.js";
import * as screens from "./screens.js";
import { readDraft, tab, unsentAnswers } from "./storage.js";
import { connectControls } from "./viewing/controls.js";
import { hold, urlsOf } from "./viewing/downloads.js";

const TURNED_AWAY = ["closed", "full", "needs_id"];
let sending = null; // The answer on its way, if any.

function device() {
  if (!touchScreen) return "desktop";
  return Math.min(screen.width, screen.height) < 600 ? "phone" : "tablet";
}

/** Resolves with whether the visitor takes part. Nothing is sent before they agree. */
async function enrol() {
  if (boot.practice) hold(urlsOf(boot.practice));
  if (!(await screens.askConsent())) {
    screens.showNotice(say("declined"));
    if (boot.declined_url) location.assign(boot.declined_url);
    return false;
  }
  const about = await screens.askAbout();
  const attempt = crypto.getRandomValues(new BigUint64Array(2)).join("x").padEnd(16, "x");
  await join({ consent: true, about, panel_id: boot.panel_id, device: device(), attempt });
  return true;
}

/** Instructions and practice, while the first question loads. */
async function prepare(first) {
  const { practice } = boot;
  const urls = [...(practice ? urlsOf(practice) : []), ...urlsOf(first)];
  hold(urls);
  await screens.showInstructions();
  for (const question of practice ? modules.Method.training(practice, first) : []) await ask({ ...question, next: urls });
}

/** Not before the last two questions. */
function isTimeForBreak(seconds, { number, total }) {
  return boot.page.break_minutes > 0 && seconds >= 60 * boot.page.break_minutes && total - number >= 2;
}

async function answerAll() {
  let question = await nextQuestion();
  const endSignsOfLife = question.check || question.number === 1 ? showSignsOfLife() : () => {};
  for (; question.check; question = await nextQuestion()) await takeCheck(question.check);
  let criterion = null;
  let secondsSinceBreak = 0;
  document.body.classList.toggle("no-ties", !question.ties);
  if (question.number === 1 && !readDraft(question.id)) await prepare(question);
  while (question.cards) {
    if (question.criterion !== criterion && !readDraft(question.id)) {
      hold(urlsOf(question));
      await screens.showInterlude(...["title", "intro"].map((part) => modules.Method.wording(part, question)));
      secondsSinceBreak = 0;
    } else if (isTimeForBreak(secondsSinceBreak, question)) {
      await screens.showInterlude(say("break_title"), say("break_text"));
      secondsSinceBreak = 0;
    }
    criterion = question.criterion;
    const answer = readDraft(question.id)?.answer ?? (await ask(question));
    secondsSinceBreak += answer.seconds;
    sending = sendAnswer(answer);
    if (!(await sending)) await screens.tell(say("already_answered"));
    endSignsOfLife();
    question = await nextQuestion();
  }
  hold([]);
  endSignsOfLife();
  if (question.done) return screens.showDone(question);
  screens.showNotice(say("screened_out"));
  if (question.url && !boot.preview) location.assign(question.url);
}

/** Sends what closed tabs left behind, each answer as the person who gave it. */
async function sendLeftovers() {
  for (const { answer, ticket } of unsentAnswers()) {
    const stored = await sendAnswer(answer, ticket).catch(() => null);
    if (stored === false && ticket === tab.ticket) await screens.tell(say("already_answered"));
  }
}

async function startNextPerson() {
  find("#help").close(); // It would hide the word that an answer is not saved yet.
  await Promise.allSettled([sending]);
  await sendLeftovers();
  await leave();
  tab.become(null);
  location.replace(location.pathname); // Without the last person's id.
}

async function run() {
  await loadModules();
  find("#not-started").remove();
  document.body.classList.toggle("no-pause", !modules.Display.pauses);
  if (!navigator.cookieEnabled) return screens.showNotice(say("needs_cookies"), { reload: true });
  await sendLeftovers();
  if (!tab.ticket && boot.lab && boot.state === "needs_id") return screens.showScreen("enter-id");
  if (!tab.ticket && TURNED_AWAY.includes(boot.state)) return screens.showNotice(say(boot.state));
  const unsupported = await modules.Display.unsupported();
  if (unsupported) return screens.showNotice(unsupported);
  screens.guardWindowSize();
  try {
    if (tab.ticket || (await enrol())) await answerAll();
  } catch (error) {
    if (TURNED_AWAY.includes(error.code)) return screens.showNotice(say(error.code));
    if (error.code === "not_joined") tab.become(null);
    screens.showNotice(say(error.code === "not_joined" ? "not_joined" : "refused"), { reload: true });
    if (!(error instanceof Refusal)) throw error;
  }
}

document.documentElement.dir = rightToLeft ? "rtl" : "ltr";
guardAgainstDoublePresses();
connectControls();
find("#open-help").addEventListener("click", () => find("#help").showModal());
for (const element of document.querySelectorAll("[data-say]")) element.textContent = say(element.dataset.say);
for (const button of document.querySelectorAll(".next-person")) button.addEventListener("click", startNextPerson);
find("#abandon")?.addEventListener("click", async () => {
  if (await screens.confirmed(say("leave"), say("next_person"))) startNextPerson();
});
run();
