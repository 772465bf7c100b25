// Calls to the server. Each is safe to repeat, and is repeated until the server itself has replied.

import { boot, find, say, write } from "./boot.js";
import { beforeRetry, watchdog } from "./retry.js";

const PATIENCE_MS = 20_000;
// The codes that no retry can change. Any other failure, a proxy's included, may pass.
const REFUSALS = ["invalid", "not_joined", "closed", "full", "needs_id", "cross_site", "already_answered", "wrong_question"];
const trouble = find("#trouble");

/** The server understood and said no; `code` is one of those in docs/answers.md. */
export class Refusal extends Error {
  constructor(code) {
    super(`refused: ${code}`);
    this.code = code;
  }
}

async function attempt(name, body) {
  const { signal, stop } = watchdog(PATIENCE_MS);
  const post = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  try {
    const response = await fetch(`api/${name}`, { ...post, signal, cache: "no-store" });
    return await response.json();
  } catch {
    return null; // No network, or a page from a proxy or a Wi-Fi login in place of the study's JSON.
  } finally {
    stop();
  }
}

/** Resolves with the first reply that `isReply` knows as the study's own, saying `troubleText` meanwhile. */
async function call(name, body, isReply, troubleText = "offline") {
  try {
    for (let failures = 1; ; failures++) {
      const reply = await attempt(name, body);
      if (REFUSALS.includes(reply?.error)) throw new Refusal(reply.error);
      if (reply && isReply(reply)) return reply;
      trouble.hidden = false;
      write(find("p", trouble), say(troubleText));
      await beforeRetry(failures);
    }
  } finally {
    trouble.hidden = true;
    write(find("p", trouble), "");
  }
}

export const join = (details) => call("join", details, (reply) => "participant" in reply);

export const nextQuestion = () => call("question", null, (reply) => reply.done || reply.cards);

export const leave = () => call("leave", {}, () => true);

export async function sendAnswer(answer) {
  const warn = (event) => event.preventDefault();
  addEventListener("beforeunload", warn);
  try {
    await call("answer", answer, (reply) => reply.stored === !boot.preview, "unsent");
  } catch (refusal) {
    // Another tab or device has moved on. The server's next question is then the one to answer.
    if (!["already_answered", "wrong_question"].includes(refusal.code)) throw refusal;
  } finally {
    removeEventListener("beforeunload", warn);
  }
}
