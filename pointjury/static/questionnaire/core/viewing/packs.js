// Packs of lossless frames, as render/frames.py writes them.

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
