// Drawing a bitmap or a video's frame on a card's canvas, at any size, without aliasing.

const BACKGROUND = "#808080";
const MILD_SCALE = 0.8; // Above it, plain interpolation comes closer to an ideal filter than halving does.
const working = [];

function onBackground(canvas, width, height) {
  const context = canvas.getContext("2d", { alpha: false });
  context.fillStyle = BACKGROUND;
  context.fillRect(0, 0, width, height);
  return context;
}

/** One of two working canvases, of at least this size. */
function workingCanvas(step, width, height) {
  const canvas = (working[step % 2] ??= document.createElement("canvas"));
  if (canvas.width < width) canvas.width = width;
  if (canvas.height < height) canvas.height = height;
  return canvas;
}

/**
 * Draws a square frame of `side` pixels, of which `source` covers a part from `left` and `top` on. Where the screen
 * has fewer pixels for it, `shownSide`, the canvas gets just those, each the mean of what it covers.
 *
 * A browser that shrinks a picture reads four pixels for each that it draws, and skips the rest, which aliases.
 * That is exact only for halving. So the source is first stretched to 2, 4, 8... times its final size, and then halved.
 */
export function paint(canvas, source, { side, left = 0, top = 0 }, shownSide = side) {
  const size = Math.max(1, Math.min(side, Math.round(shownSide)));
  if (canvas.width !== size || canvas.height !== size) canvas.width = canvas.height = size;
  const context = onBackground(canvas, size, size);
  const scale = size / side;
  const sourceSize = [source.displayWidth ?? source.width, source.displayHeight ?? source.height];
  const box = [left, top, ...sourceSize].map((length) => length * scale);
  if (scale > MILD_SCALE) return context.drawImage(source, ...box);

  // Only the whole pixels that the source reaches are worked on.
  const [x, y] = box.map(Math.floor);
  const [width, height] = [Math.ceil(box[0] + box[2]) - x, Math.ceil(box[1] + box[3]) - y];
  let halvings = Math.ceil(Math.log2(1 / scale));
  const at = (times, ...lengths) => lengths.map((length) => length * 2 ** times);
  let larger = workingCanvas(halvings, ...at(halvings, width, height));
  onBackground(larger, ...at(halvings, width, height)).drawImage(source, ...at(halvings, box[0] - x, box[1] - y, box[2], box[3]));
  for (; halvings > 1; halvings--) {
    const half = at(halvings - 1, width, height);
    const smaller = workingCanvas(halvings - 1, ...half);
    onBackground(smaller, 0, 0).drawImage(larger, 0, 0, ...at(halvings, width, height), 0, 0, ...half);
    larger = smaller;
  }
  context.drawImage(larger, 0, 0, 2 * width, 2 * height, x, y, width, height);
}
