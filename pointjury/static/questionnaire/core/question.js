// One question, from loading its pictures to the answer. It joins a method's controls to a display's viewer.

import { boot, find, modules, say, write } from "./boot.js";
import { Record } from "./record.js";
import { beforeRetry } from "./retry.js";
import { showScreen } from "./screens.js";
import { readDraft, watchDraft, writeDraft } from "./storage.js";
import { openViewer, viewer, viewerEvents } from "./viewer.js";
import { board } from "./viewing/board.js";
import { hold } from "./viewing/downloads.js";
import { inspector } from "./viewing/inspector.js";
import { zoom } from "./viewing/zoom.js";

const TICK_MS = 100;
const screen = find("#question");
const next = find("#next");
const loading = find("#loading");

/** "loading", "looking" (shown, but not to be answered yet), "ready" or "saving". */
function setPhase(phase, nextText = say(phase === "saving" ? "saving" : "next")) {
  if (screen.dataset.phase !== phase) {
    screen.dataset.phase = phase;
    loading.hidden = phase !== "loading";
    for (const control of screen.querySelectorAll("[data-answers]")) control.setAttribute("aria-disabled", phase !== "ready");
    board.list.inert = phase === "saving";
  }
  write(next, nextText);
}

function showHeading(question) {
  const { id, number, total } = question;
  find("h1", screen).textContent = modules.Method.wording("question", question);
  find("#count").textContent = id === "practice" ? say("practice") : say("progress", { number, total });
  Object.assign(find("#progress"), { max: total || 1, value: Math.max(0, number - 1) });
  find("#lesson").textContent = question.lesson ?? "";
  find("#announcer").textContent = "";
}

function showLoading(downloads, damaged) {
  const failing = damaged || downloads.some(({ failures }) => failures);
  const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
  write(find("p", loading), say(failing ? "load_failed" : "loading"));
  find("button", loading).hidden = !failing;
  find("progress", loading).max = sum([...board.views.values()].map(({ stimulus }) => stimulus.bytes));
  find("progress", loading).value = sum(downloads.map(({ received }) => received));
}

/** `ready`, `signal`, `moved` and `answer` are for the method. */
class Visit {
  #over = new AbortController();
  signal = this.#over.signal;
  #downloads = [];
  #shown = false;
  #loads = 0;
  #overtaken = false; // Another tab has worked on this question since this one last did.

  constructor(question, resolve) {
    const draft = readDraft(question.id);
    Object.assign(this, { question, resolve, record: new Record(draft?.totals) });
    openViewer(new modules.Display(question));
    document.body.dataset.display = viewer.display.mode;
    showHeading(question);
    showScreen("question");
    find("#answer").replaceChildren();
    board.deal(question, modules.Method.arrangement(question));
    this.method = new modules.Method(question, this, draft);
    next.hidden = !this.method.next;
    if (!draft) this.#save();
    this.#listen();
    this.#load();
  }

  get ready() {
    return screen.dataset.phase === "ready";
  }

  moved() {
    this.record.countMove();
    this.#save();
  }

  answer(response) {
    if (!this.ready || this.signal.aborted) return;
    if (!this.method.next) this.record.noteInput();
    this.#tick();
    const displayed = this.question.crop.slice(2).map((length) => length * board.layout.scale);
    const answer = { ...this.record.summary(displayed, viewer.observations()), question: this.question.id, ...response };
    this.#save(answer);
    this.#end(answer);
  }

  #listen() {
    const { signal, record } = this;
    const on = (target, type, handle) => target.addEventListener(type, handle, { signal });
    const timer = setInterval(() => this.#tick(), TICK_MS);
    signal.addEventListener("abort", () => clearInterval(timer));
    for (const type of ["focus", "blur"]) on(window, type, () => this.#tick());
    on(document, "visibilitychange", () => (this.#tick(), this.#overtaken || this.#save()));
    on(zoom, "change", () => (record.totals.max_zoom = Math.max(record.totals.max_zoom, zoom.factor)));
    on(board, "enlarge", ({ detail }) => (record.totals.inspections++, inspector.open(detail, this.question.still_size)));
    on(inspector, "change", () => this.#tick());
    on(viewerEvents, "error", () => this.#load());
    on(next, "click", () => this.ready && this.method.next());
    on(document, "keydown", (event) => {
      if (find("dialog[open]") || event.ctrlKey || event.metaKey || event.altKey) return;
      if (this.method.key(event)) event.preventDefault();
    });
    watchDraft(this.question.id, ({ answer }) => (answer ? this.#end(answer) : (this.#overtaken = true)), signal);
  }

  #save(answer) {
    this.#overtaken = false;
    writeDraft(this.question.id, { ...this.method.draft, totals: this.record.totals, answer });
  }

  /** Runs again, past every cache, if a picture turns out to be damaged. */
  async #load() {
    const fresh = this.#loads++ > 0;
    const views = [...board.views.values()];
    const urls = views.map(({ stimulus }) => stimulus.frames);
    inspector.close();
    this.#shown = false;
    this.#tick();
    if (fresh) await beforeRetry(this.#loads);
    if (this.signal.aborted) return;
    this.#downloads = hold(urls, { fresh });
    const data = await Promise.all(this.#downloads.map((download) => download.data));
    if (this.signal.aborted) return;
    views.forEach((view, i) => (view.data = data[i]));
    try {
      await viewer.load(views);
      if (this.signal.aborted) return;
      board.mountSurfaces();
      await viewer.show(views);
    } catch (error) {
      console.warn(error);
      return this.#load();
    }
    this.#shown = true;
    viewer.play(true);
    this.#tick();
    hold([...urls, ...this.question.next]);
  }

  #tick() {
    if (this.signal.aborted) return;
    const waiting = !this.#shown || inspector.waiting || viewer.waiting;
    const visible = !document.hidden && !find("dialog[open]:not(#inspector)");
    this.record.update({ loading: waiting, visible, focused: !document.hidden && document.hasFocus() });
    Object.assign(viewer, { inSight: visible && !waiting, secondsInSight: this.record.inSight });

    const left = Math.ceil(boot.page.min_view_seconds - this.record.inSight);
    const wait = left > 0 ? say("wait", { seconds: left }) : "";
    const seen = modules.Method.waitsForTurn && boot.page.min_view_seconds ? viewer.seen : 1;
    // Without a Next button, the advice must also say what that button would.
    const withoutNext = !this.method.next && (wait || (!board.seenAll && say("scroll")));
    const demand = viewer.demand || (seen < 1 && say("watch")) || withoutNext;
    write(find("#hint"), this.method.hint);
    write(find("#advice"), demand || this.method.advice);
    Object.assign(find("#seen"), { value: seen, hidden: seen >= 1 });
    if (!this.#shown) {
      setPhase("loading");
      showLoading(this.#downloads, this.#loads > 1);
    } else setPhase(demand || wait ? "looking" : "ready", wait || this.method.nextText);
  }

  #end(answer) {
    this.#over.abort();
    inspector.close();
    setPhase("saving");
    viewer.play(false);
    this.resolve(answer);
  }
}

/** Shows the question, and resolves with the body to post. */
export const ask = (question) => new Promise((resolve) => new Visit(question, resolve));
