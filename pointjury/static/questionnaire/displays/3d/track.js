// Where the camera was, over the time for which the cards were in sight. docs/answers.md describes the entries.

const MOST_ENTRIES = 800; // About 30 kB, well inside the limit on an answer.

export class Track {
  entries = [];
  #interval = 0.2; // Seconds. It doubles whenever the track has to be thinned.

  note(seconds, { azimuth, elevation, zoom, centre, byHand }) {
    const round = (value, digits) => Number(value.toFixed(digits));
    const camera = [Math.round(azimuth) % 360, Math.round(elevation), round(zoom, 2), ...centre.map((x) => round(x, 3)), Number(byHand)];
    const [beforeLast, last] = [this.entries.at(-2), this.entries.at(-1)];
    if (String(last?.slice(1)) === String(camera)) return;
    // The place where the camera comes to rest matters most, so a quick move overwrites its own way there.
    if (beforeLast && seconds - beforeLast[0] < 2 * this.#interval && seconds - last[0] < this.#interval) this.entries.pop();
    this.entries.push([round(seconds, 2), ...camera]);
    if (this.entries.length > MOST_ENTRIES) this.#thin();
  }

  /** Keeps the half of the entries at which the camera stayed longest. */
  #thin() {
    const { entries } = this;
    const stay = (i) => (i === 0 || i === entries.length - 1 ? Infinity : entries[i + 1][0] - entries[i][0]);
    this.entries = entries.filter((_, i) => (i % 2 ? stay(i) > stay(i - 1) : i + 1 === entries.length || stay(i) >= stay(i + 1)));
    this.#interval *= 2;
  }
}
