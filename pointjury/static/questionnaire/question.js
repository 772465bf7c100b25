// One question, from loading its pictures to the press of Next.

import { board } from "./board.js";
import { boot, find, say, write } from "./boot.js";
import { inspector } from "./inspector.js";
import { hold, stimuliOf, urlsOf } from "./media.js";
import { player } from "./player.js";
import { Ranking } from "./ranking.js";
import { Record } from "./record.js";
import { beforeRetry } from "./retry.js";
import { confirmed, showScreen } from "./screens.js";
import { readDraft, watchDraft, writeDraft } from "./storage.js";
import { zoom } from "./zoom.js";

const TICK_MS = 100;
const screen = find("#question");
const next = find("#next");
const loading = find("#loading");
let gifUrls = [];

/** "loading", "looking" (shown, but not for long enough), "ready" or "saving". */
function setPhase(phase, buttonText = say(phase === "saving" ? "saving" : "next")) {
  if (screen.dataset.phase !== phase) {
    screen.dataset.phase = phase;
    loading.hidden = phase !== "loading";
    next.setAttribute("aria-disabled", phase !== "ready");
    find("#cards").inert = phase === "saving";
  }
  write(next, buttonText);
}

function showHeading({ id, criterion, number, total }) {
  find("h1", screen).textContent = say(`${criterion}_question`);
  find("#count").textContent = id === "practice" ? say("practice") : say("progress", { number, total });
  Object.assign(find("#progress"), { max: total || 1, value: Math.max(0, number - 1) });
  find("#announcer").textContent = "";
}

function showLoading(question, downloads, damaged) {
  const failing = damaged || downloads.some(({ failures }) => failures);
  const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
  write(find("p", loading), say(failing ? "load_failed" : "loading"));
  find("button", loading).hidden = !failing;
  find("progress", loading).max = sum(stimuliOf(question).map(({ bytes }) => bytes));
  find("progress", loading).value = sum(downloads.map(({ received }) => received));
}

/** Starts all GIFs in the same instant: the nearest that they come to turning together. */
async function startGifs(views) {
  for (const url of gifUrls) URL.revokeObjectURL(url);
  gifUrls = views.map(({ pictures }) => URL.createObjectURL(new Blob(pictures, { type: "image/gif" })));
  await Promise.all(views.map(({ surface }, i) => Object.assign(surface, { src: gifUrls[i], alt: "" }).decode()));
}

function drawOnBoard() {
  const views = boot.display.mode === "gif" ? [] : [...board.views.values()];
  return player.show(views.map(({ surface, pictures }) => ({ canvas: surface, pictures })));
}

const isUntouched = ({ cards }, tiers) => tiers.length === cards.length && cards.every(({ id }, i) => tiers[i][0] === id);

/** Whether a ranking that may be a slip is meant. */
function isMeant(question, tiers) {
  if (question.best && tiers[0].join() !== question.best) {
    return confirmed(say("practice_hint", { card: board.views.get(question.best).name }), say("practice_skip"));
  }
  return !isUntouched(question, tiers) || confirmed(say("unchanged"), say("unchanged_yes"));
}

class Visit {
  #over = new AbortController();
  #downloads = [];
  #shown = false;
  #loads = 0;
  #overtaken = false; // Another tab has worked on this question since this one last did.

  constructor(question) {
    const draft = readDraft(question.id);
    this.question = question;
    this.record = new Record(draft?.totals);
    player.show([]);
    player.seek(0);
    player.steps = player.stepsMs = 0;
    showHeading(question);
    setPhase("loading");
    showScreen("question");
    board.deal(question, Ranking.of(draft?.ranking ?? question.cards.map(({ id }) => [id])));
    if (!draft) this.#save();
  }

  answer() {
    const { totals } = this.record;
    const timer = setInterval(() => this.#tick(), TICK_MS);
    this.#over.signal.addEventListener("abort", () => clearInterval(timer));
    for (const type of ["focus", "blur"]) this.#on(window, type, () => this.#tick());
    this.#on(document, "visibilitychange", () => (this.#tick(), this.#overtaken || this.#save()));
    this.#on(board, "move", () => (this.record.countMove(), this.#save()));
    this.#on(zoom, "change", () => (totals.max_zoom = Math.max(totals.max_zoom, zoom.factor)));
    this.#on(board, "enlarge", ({ detail }) => (totals.inspections++, inspector.open(detail, this.question.still_size)));
    this.#on(inspector, "change", () => (this.#tick(), this.#shown && !inspector.isOpen && drawOnBoard()));
    this.#on(player, "error", () => this.#load());
    this.#load();
    return new Promise((resolve) => {
      const follow = (draft) => {
        this.#overtaken = true;
        if (draft.answer) resolve(this.#end(draft.answer));
      };
      watchDraft(this.question.id, follow, this.#over.signal);
      this.#on(next, "click", async () => {
        if (screen.dataset.phase !== "ready") return;
        if (!board.seenAll) return board.scrollOn();
        const { tiers } = board.ranking;
        if (await isMeant(this.question, tiers)) resolve(this.#finish(tiers));
      });
    });
  }

  #on(target, type, handle) {
    target.addEventListener(type, handle, { signal: this.#over.signal });
  }

  #save(answer) {
    this.#overtaken = false;
    writeDraft(this.question.id, { ranking: board.ranking.tiers, totals: this.record.totals, answer });
  }

  /** Runs again, past every cache, if a picture turns out to be damaged. */
  async #load() {
    const fresh = this.#loads++ > 0;
    const urls = urlsOf(this.question);
    this.#shown = false;
    inspector.close();
    this.#tick();
    if (fresh) await beforeRetry(this.#loads);
    this.#downloads = hold(urls, { fresh });
    const pictures = await Promise.all(this.#downloads.map((download) => download.pictures));
    const views = [...board.views.values()];
    views.forEach((view, i) => (view.pictures = pictures[i]));
    try {
      await (boot.display.mode === "gif" ? startGifs(views) : drawOnBoard());
    } catch {
      return this.#load();
    }
    this.#shown = true;
    player.play(true);
    this.#tick();
    hold([...urls, ...this.question.next]);
  }

  #tick() {
    this.record.update({
      loading: !this.#shown || inspector.waiting,
      visible: !document.hidden && !find("dialog[open]:not(#inspector)"),
      focused: !document.hidden && document.hasFocus(),
    });
    const left = boot.page.min_view_seconds - this.record.inSight;
    if (!this.#shown) {
      setPhase("loading");
      showLoading(this.question, this.#downloads, this.#loads > 1);
    } else if (left > 0) setPhase("looking", say("wait", { seconds: Math.ceil(left) }));
    else setPhase("ready", say(board.seenAll ? "next" : "more"));
  }

  #finish(ranking) {
    this.#tick();
    const displayed = this.question.crop.slice(2).map((length) => length * board.layout.scale);
    const frameRate = (1000 * player.steps) / player.stepsMs;
    const answer = {
      question: this.question.id,
      ranking,
      confirmed_untouched: isUntouched(this.question, ranking),
      ...this.record.summary(displayed, frameRate),
    };
    this.#save(answer);
    return this.#end(answer);
  }

  #end(answer) {
    this.#over.abort();
    inspector.close();
    setPhase("saving");
    player.show([]);
    return answer;
  }
}

/** Shows the question, and resolves with the body to post. */
export const ask = (question) => new Visit(question).answer();
