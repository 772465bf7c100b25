// Calls to the server. Each is safe to repeat, and is repeated until the server itself has replied.

import { find, say, write } from "./boot.js";
import { beforeRetry, watchdog } from "./retry.js";
import { dropDraft, tab } from "./storage.js";

const PATIENCE_MS = 20_000;
// The codes that no retry can change. Any other failure, a proxy's included, may pass.
const REFUSALS = ["invalid", "not_joined", "closed", "full", "needs_id", "cross_site", "already_answered", "wrong_question"];
const ALIVE_MS = 20_000;
const TICKET = "Pointjury-Ticket";
const trouble = find("#trouble");
const failing = new Map(); // What to say about each call that is being retried.

/** The server understood and said no; `code` is one of those in docs/answers.md. */
export class Refusal extends Error {
  constructor(code) {
    super(`refused: ${code}`);
    this.code = code;
  }
}

async function attempt(name, body, ticket) {
  const { signal, stop } = watchdog(PATIENCE_MS);
  const headers = { [TICKET]: ticket ?? "none", "Content-Type": "application/json" };
  const post = body && { method: "POST", body: JSON.stringify(body) };
  try {
    const response = await fetch(`api/${name}`, { ...post, headers, signal, cache: "no-store", keepalive: name === "alive" });
    return { ...(await response.json()), ticket: response.headers.get(TICKET) };
  } catch {
    return null; // No network, or a page from a proxy or a Wi-Fi login in place of the study's JSON.
  } finally {
    stop();
  }
}

function showTrouble() {
  const [text] = failing.values();
  trouble.hidden = !text;
  write(find("p", trouble), text ? say(text) : "");
}

/** Resolves with the first reply that `isReply` knows as the study's own, saying `meanwhile` until then. */
export async function call(name, body, isReply, { meanwhile = "offline", ticket = tab.ticket } = {}) {
  const thisCall = Symbol(name);
  try {
    for (let failures = 1; ; failures++) {
      const reply = await attempt(name, body, ticket);
      if (REFUSALS.includes(reply?.error)) throw new Refusal(reply.error);
      if (reply && isReply(reply)) return reply;
      failing.set(thisCall, meanwhile);
      showTrouble();
      await beforeRetry(failures);
    }
  } finally {
    failing.delete(thisCall);
    showTrouble();
  }
}

export const join = async (details) => tab.become((await call("join", details, (reply) => reply.participant)).ticket);

export const nextQuestion = () => call("question", null, (reply) => reply.done || reply.cards || reply.check || reply.screened_out);

export const leave = () => call("leave", {}, (reply) => reply.left);

/** Holds the place of someone who has not answered yet, for as long as their page is open. Returns its end. */
export function showSignsOfLife() {
  const over = new AbortController();
  const report = (present) => attempt("alive", { present }, tab.ticket);
  const timer = setInterval(() => document.hidden || report(true), ALIVE_MS);
  addEventListener("pagehide", () => report(false), { signal: over.signal });
  report(true);
  return () => (clearInterval(timer), over.abort());
}

/** Resolves with whether the server holds this answer. If not, it holds another, from another tab or device. */
export async function sendAnswer(answer, ticket = tab.ticket) {
  const warn = (event) => event.preventDefault();
  addEventListener("beforeunload", warn);
  try {
    await call("answer", answer, (reply) => reply.stored, { meanwhile: "unsent", ticket });
    dropDraft(answer.question);
    return true;
  } catch (refusal) {
    // An answer that can never be accepted would meet every reload. Any other waits for the next visit.
    if (["invalid", "already_answered"].includes(refusal.code)) dropDraft(answer.question);
    if (refusal.code === "already_answered") return false;
    throw refusal;
  } finally {
    removeEventListener("beforeunload", warn);
  }
}
