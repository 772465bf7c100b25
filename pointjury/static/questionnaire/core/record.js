// What is recorded with an answer, besides the response. docs/answers.md defines each number.

let lastUsed = "none";
addEventListener("pointerdown", (event) => (lastUsed = event.pointerType), { capture: true });
addEventListener("keydown", () => (lastUsed = "keyboard"), { capture: true });

export class Record {
  totals = {
    seconds: 0,
    load_seconds: 0,
    focus_losses: 0,
    unfocused_seconds: 0,
    moves: 0,
    inspections: 0,
    max_zoom: 1,
    input: "none",
  };
  inSight = 0; // Seconds for which the cards could really be seen. A reload starts this again.

  #since = performance.now();
  #state = { loading: true, visible: false, focused: true };

  /** `earlier` holds the totals from before a reload. */
  constructor(earlier) {
    Object.assign(this.totals, earlier);
  }

  /** Books the time since the last call to the state that held then, and notes the state from now on. */
  update(state) {
    const now = performance.now();
    const seconds = (now - this.#since) / 1000;
    const { loading, visible, focused } = this.#state;
    this.totals[loading ? "load_seconds" : "seconds"] += seconds;
    if (!loading && visible) this.inSight += seconds;
    if (!loading && !focused) this.totals.unfocused_seconds += seconds;
    if (!state.loading && focused && !state.focused) this.totals.focus_losses++;
    [this.#since, this.#state] = [now, state];
  }

  countMove() {
    this.totals.moves++;
    this.noteInput();
  }

  noteInput() {
    this.totals.input = lastUsed;
  }

  /** `displayed` is the object's crop on a card, in CSS pixels. */
  summary(displayed, observations) {
    const summary = {
      ...this.totals,
      viewport_width: innerWidth,
      viewport_height: innerHeight,
      pixel_ratio: devicePixelRatio,
      card_width: Math.round(displayed[0]),
      card_height: Math.round(displayed[1]),
      ...observations,
    };
    const rounded = (value) => (typeof value === "number" ? Math.round(value * 1000) / 1000 : value);
    return Object.fromEntries(Object.entries(summary).map(([key, value]) => [key, rounded(value)]));
  }
}
