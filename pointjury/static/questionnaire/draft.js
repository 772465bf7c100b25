// The question in hand, kept in the browser so that a reload loses neither an order nor an unsent answer.
// Question ids differ between participants, so the next person on this browser inherits nothing.

import { boot } from "./boot.js";

function stored(id, use) {
  if (boot.preview || id === "practice") return null;
  try {
    return use(localStorage, `pointjury:${id}`);
  } catch {
    return null; // Storage is blocked or full. The open page still holds the answer and retries.
  }
}

export const readDraft = (id) => stored(id, (storage, key) => JSON.parse(storage.getItem(key)));

export const writeDraft = (id, draft) => stored(id, (storage, key) => storage.setItem(key, JSON.stringify(draft)));

export const dropDraft = (id) => stored(id, (storage, key) => storage.removeItem(key));
