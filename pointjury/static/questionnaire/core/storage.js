// What the browser keeps: whom this tab answers for, and each question's work so far or unsent answer.
// Question ids differ between participants, so the next person on this browser inherits nothing.

import { boot } from "./boot.js";

const PREFIX = "pointjury:";

function stored(use) {
  try {
    return boot.preview ? null : use();
  } catch {
    return null; // Storage is blocked or full. The open page still holds the answer and retries.
  }
}

/** All tabs share the cookie, so each names its own person with a ticket, which outlasts a reload. */
export const tab = {
  ticket: null,
  become(ticket) {
    this.ticket = ticket;
    stored(() => sessionStorage.setItem(boot.study, ticket ?? ""));
  },
};
// A link with an id says whose tab this is.
tab.become((!boot.panel_id && stored(() => sessionStorage.getItem(boot.study))) || boot.ticket);

export const readDraft = (id) => stored(() => JSON.parse(localStorage.getItem(PREFIX + id)));

/** A draft that holds an answer is final: nothing but the server's reply removes it. */
export function writeDraft(id, draft) {
  if (id === "practice" || readDraft(id)?.answer) return;
  const sender = draft.answer && { study: boot.study, ticket: tab.ticket };
  stored(() => localStorage.setItem(PREFIX + id, JSON.stringify({ ...draft, ...sender })));
}

export const dropDraft = (id) => stored(() => localStorage.removeItem(PREFIX + id));

/** [{answer, ticket}] of everyone who left an unsent answer to this study on this browser. */
export function unsentAnswers() {
  const keys = stored(() => Object.keys(localStorage).filter((key) => key.startsWith(PREFIX))) ?? [];
  return keys.map((key) => readDraft(key.slice(PREFIX.length))).filter((draft) => draft?.study === boot.study);
}

/** Calls `handle` with each draft of this question that another tab writes. */
export function watchDraft(id, handle, signal) {
  const changed = ({ key, newValue }) => key === PREFIX + id && newValue && handle(JSON.parse(newValue));
  addEventListener("storage", changed, { signal });
}
