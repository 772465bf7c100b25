// Reads a pack of points. render/point_pack.py describes the format.

/** Resolves with the pack's header, `positions` (x, y, z in frames) and `colours` (red, green, blue, lot). */
export async function unpackPoints(pack) {
  const stream = new Blob([pack]).stream().pipeThrough(new DecompressionStream("deflate"));
  const buffer = await new Response(stream).arrayBuffer();
  let at = 0;
  const take = (length) => buffer.slice(at, (at += length));
  const header = JSON.parse(new TextDecoder().decode(take(new Uint32Array(take(4))[0])));
  const count = header.points;
  const values = header.values.map((length) => new Float32Array(take(4 * length)));

  const positions = new Float32Array(3 * count);
  for (let axis = 0; axis < 3; axis++) {
    const planes = new Uint8Array(take(4 * count));
    for (let i = 0, index = 0; i < count; i++) {
      const step = planes[i] | (planes[count + i] << 8) | (planes[2 * count + i] << 16) | (planes[3 * count + i] << 24);
      index += step % 2 ? -(step + 1) / 2 : step / 2;
      positions[3 * i + axis] = values[axis][index];
    }
  }

  const colours = new Uint8Array(4 * count);
  for (let channel = 0; header.coloured && channel < 4; channel++) {
    const plane = new Uint8Array(take(count));
    for (let i = 0, level = 0; i < count; i++) {
      level = channel < 3 ? (level + plane[i]) % 256 : plane[i];
      colours[4 * i + channel] = level;
    }
  }
  return { ...header, positions, colours };
}
