// The pause between two attempts. "Try now" and a network that comes back cut it short.

const LONGEST_MS = 8000;
const wakeUp = new EventTarget();
const wake = () => wakeUp.dispatchEvent(new Event("wake"));

addEventListener("online", wake);
for (const button of document.querySelectorAll("[data-retry]")) button.addEventListener("click", wake);

export function beforeRetry(failures) {
  // The jitter keeps a whole study from returning to a restarted server in the same instant.
  const wait = Math.min(500 * 2 ** (failures - 1), LONGEST_MS) * (0.75 + Math.random() / 2);
  return new Promise((resolve) => {
    const end = () => {
      clearTimeout(timer);
      wakeUp.removeEventListener("wake", end);
      resolve();
    };
    const timer = setTimeout(end, wait);
    wakeUp.addEventListener("wake", end);
  });
}

/** Aborts a request that has made no progress for `ms`. Call `alive` on progress and `stop` at the end. */
export function watchdog(ms) {
  const controller = new AbortController();
  let timer;
  const stop = () => clearTimeout(timer);
  const alive = () => {
    stop();
    timer = setTimeout(() => controller.abort(), ms);
  };
  alive();
  return { signal: controller.signal, alive, stop, abort: () => controller.abort() };
}
