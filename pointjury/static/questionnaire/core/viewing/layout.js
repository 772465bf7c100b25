// Chooses the rows and columns that show the object largest. All lengths are CSS pixels.

// Between cards there is room for a tie button, and between rows for the label above a card.
const ROOMY = { margin: 24, gap: 24, rowGap: 44 };
const TIGHT = { margin: 12, gap: 12, rowGap: 12 };
const BAR = 40; // Under a picture.
const PADDING = 2; // Between the object and its picture's edge.
const HEADROOM = 44; // Keeps the letter off the object, where there is height to spare.
const APART = 14; // Added to the gap after the reference.
const NARROWEST = 124; // A card's bar holds two arrows and the handle.
const COMFORTABLE = 190; // Below this size of picture, scrolling through larger ones serves better.

/** The narrowest window that holds one card of this size. */
export const widthFor = (minSize) => minSize + 2 * (PADDING + ROOMY.margin);

const share = (length, count, gap) => Math.floor((length - (count - 1) * gap) / count);

/** Gives up a little size where that makes each pixel of a frame a whole number of the screen's. */
export function wholePixels(scale, pixelRatio) {
  const whole = Math.floor(scale * pixelRatio + 1e-9) / pixelRatio;
  return whole >= 0.82 * scale ? whole : scale;
}

/**
 * room: the board's [width, height]; object: the crop's, in pixels of a frame; minSize: least longer side.
 * atOnce: everything is to be in sight together if it can be; bars: whether cards have one.
 * Gives {columns, placing of the reference, scrolls, scale, size of a picture, spacing}.
 */
export function arrange({ room, object, cards, reference, minSize, pixelRatio, atOnce = false, bars = true }) {
  const spacing = atOnce ? TIGHT : ROOMY;
  const bar = bars ? BAR : 0;
  const [width, height] = room.map((length) => length - 2 * spacing.margin);
  const longer = Math.max(...object);
  const smallest = minSize / longer;
  const counts = Array.from({ length: cards + 1 }, (_, i) => i + 1);

  const candidate = (columns, placing, scrolls) => {
    const [beside, above, among] = [placing === "beside", placing === "above", placing === "among"];
    const cells = among ? cards + 1 : cards;
    const rows = Math.ceil(cells / columns);
    const cellWidth = beside ? share(width - APART, columns + 1, spacing.gap) : share(width, columns, spacing.gap);
    // While scrolling, a row of cards must be in sight together with the reference.
    const rowsInSight = scrolls ? Math.min(rows, above ? 1.3 : 1.15) : rows;
    const cellHeight = above ? share(height - APART, rowsInSight + 1, spacing.rowGap) : share(height, rowsInSight, spacing.rowGap);
    const byWidth = (cellWidth - 2 * PADDING) / object[0];
    const byHeight = (cellHeight - bar - 2 * PADDING) / object[1];
    const scale = Math.min(byWidth, scrolls ? Math.max(byHeight, smallest) : byHeight);
    // One row reads most plainly as an order, and a reference set apart as no part of it.
    const merit = scale * (rows === 1 ? 1.1 : 1) * (among ? 0.87 : 1) * (above ? 0.93 : 1) - columns * 1e-6;
    const possible = cellWidth >= NARROWEST && scale >= smallest && columns <= cells && !(atOnce && among && rows > 1);
    return { columns, placing, scrolls, scale, cellWidth, cellHeight, merit, possible };
  };
  const possible = (placings, scrolls) =>
    (reference ? placings : ["none"])
      .flatMap((placing) => counts.map((columns) => candidate(columns, placing, scrolls)))
      .filter((each) => each.possible);

  const [fitting] = possible(atOnce ? ["above", "among"] : ["beside", "above", "among"], false).sort((a, b) => b.merit - a.merit);
  const [above, beside] = ["above", "beside"].map((placing) => possible([placing], true).at(-1));
  const scrolling = !above || beside?.scale > (width > height ? 0.8 : 1.5) * above.scale ? beside : above;
  const cramped = !fitting || (!atOnce && fitting.scale * longer < COMFORTABLE && scrolling?.scale > 1.25 * fitting.scale);
  const { columns, placing, scrolls, cellWidth, cellHeight, ...chosen } =
    (cramped ? scrolling : fitting) ?? candidate(1, reference ? "above" : "none", true);

  const whole = wholePixels(chosen.scale, pixelRatio);
  const scale = whole >= smallest ? whole : chosen.scale;
  const [objectWidth, objectHeight] = object.map((length) => Math.ceil(length * scale - 1e-6) + 2 * PADDING);
  // A thin object gets some room to its sides, which zooming needs.
  const pictureWidth = Math.min(cellWidth, Math.max(objectWidth + 24, Math.round(0.62 * objectHeight), 150));
  const spare = scrolls ? 0 : Math.min(HEADROOM, cellHeight - bar - objectHeight);
  return { columns, placing, scrolls, scale, spacing, size: [pictureWidth, objectHeight + spare] };
}
