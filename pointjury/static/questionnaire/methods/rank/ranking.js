// An order of card ids with ties, best first. Immutable, so that a drag can start again from where it began.

import { clamp } from "../../core/boot.js";

export class Ranking {
  /** Neighbours with the same mark are tied. */
  constructor(entries) {
    this.entries = entries;
  }

  /** From the form that the server takes: [[best], [tied, tied], ...]. */
  static of(tiers) {
    return new Ranking(tiers.flatMap((tier, mark) => tier.map((id) => ({ id, mark }))));
  }

  get ids() {
    return this.entries.map(({ id }) => id);
  }

  get tiers() {
    const tiers = [];
    this.ids.forEach((id, index) => (this.tiedToPrevious(index) ? tiers.at(-1).push(id) : tiers.push([id])));
    return tiers;
  }

  tiedToPrevious(index) {
    return index > 0 && this.entries[index].mark === this.entries[index - 1].mark;
  }

  /** From 1; tied cards share the better place. */
  place(index) {
    return this.tiedToPrevious(index) ? this.place(index - 1) : index + 1;
  }

  /** A card that moves leaves its tie, and never joins one by itself. It ends a tie that it is put into. */
  moved(id, index) {
    if (this.ids[index] === id) return this;
    const entries = this.entries.filter((entry) => entry.id !== id);
    entries.splice(index, 0, { id, mark: Math.max(...this.entries.map(({ mark }) => mark)) + 1 });
    return Ranking.of(new Ranking(entries).tiers);
  }

  /** Moves a card by this many places, and on past any tied cards that it would part. */
  stepped(id, places) {
    const others = this.entries.filter((entry) => entry.id !== id);
    let index = clamp(this.ids.indexOf(id) + places, 0, others.length);
    while (index > 0 && others[index - 1].mark === others[index]?.mark) index += Math.sign(places);
    return this.moved(id, index);
  }

  /** Ties the card at `index` to the one before it, or parts them. */
  toggledTie(index) {
    let mark = 0;
    const tied = (i) => this.tiedToPrevious(i) !== (i === index);
    return new Ranking(this.ids.map((id, i) => ({ id, mark: tied(i) ? mark : ++mark })));
  }
}
