// Packs of lossless frames, as render/frames.py writes them.

const BACKGROUND = "#808080";

export const startsWith = (bytes, at, word) => [...word].every((letter, i) => bytes[at + i] === letter.charCodeAt(0));

/** Cuts a pack into [{side, left, top, webp}]. Each RIFF header gives its file's length. */
export function splitFrames(bytes) {
  const numbers = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  const frames = [];
  let at = 0;
  while (startsWith(bytes, at + 6, "RIFF") && startsWith(bytes, at + 14, "WEBP")) {
    const [side, left, top] = [0, 2, 4].map((offset) => numbers.getUint16(at + offset, true));
    const end = at + 14 + numbers.getUint32(at + 10, true);
    frames.push({ side, left, top, webp: bytes.subarray(at + 6, end) });
    at = end;
  }
  if (at !== bytes.length || !frames.length) throw new Error("not a whole pack of frames");
  return frames;
}

export const decodeFrame = ({ webp }) =>
  createImageBitmap(new Blob([webp], { type: "image/webp" }), { colorSpaceConversion: "none" });

/**
 * Draws a square frame of `side` pixels, of which `source` covers a part from `left` and `top` on. Where the screen
 * has fewer pixels for it, `shownSide`, the canvas gets just those: a browser that shrinks a canvas skips pixels.
 */
export function paint(canvas, source, { side, left = 0, top = 0 }, shownSide = side) {
  const size = Math.min(side, Math.round(shownSide));
  if (canvas.width !== size || canvas.height !== size) canvas.width = canvas.height = size;
  const context = canvas.getContext("2d", { alpha: false });
  context.setTransform(size / side, 0, 0, size / side, 0, 0);
  context.imageSmoothingQuality = "high";
  context.fillStyle = BACKGROUND;
  context.fillRect(0, 0, side, side);
  context.drawImage(source, left, top);
}
