// Reading a film's frames, as packing.py stored them.

const CHUNKS_HELD = 3;

async function inflated(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let k = 0; k < text.length; k++) bytes[k] = text.charCodeAt(k);
  const stream = new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).json();
}

function loadedImage(address) {
  return new Promise((resolve, reject) => {
    const image = Object.assign(new Image(), { onload: () => resolve(image), onerror: reject, src: address });
  });
}

// A table's rows, one after another.
function unpackedTable(code, last = [], older = []) {
  const [inTime, down, rows, columns] = code;
  const values = new Float64Array(rows * columns);
  for (let k = 4; k < code.length; k++) values[k - 4] = code[k];
  for (let order = 0; order < down; order++) {
    for (let k = columns; k < values.length; k++) values[k] += values[k - columns];
  }
  if (inTime > 0) {
    for (let k = Math.min(last.length, values.length); k--; ) values[k] += inTime * last[k];
  }
  if (inTime > 1) {
    for (let k = Math.min(older.length, values.length); k--; ) values[k] -= older[k];
  }
  return values;
}

// Each frame is a list of items: { kind, settings, fields }.
function unpackedFrames([headers, frames]) {
  const earlier = headers.map(() => [[], []]);
  return frames.map((frame) =>
    frame.map((entry) => {
      const [slot, ...codes] = [].concat(entry);
      const [last, older] = earlier[slot];
      const fields = !codes.length ? last : codes.map((code, k) =>
        !code ? last[k] : code.list || unpackedTable(code, last[k], older[k]));
      earlier[slot] = [fields, last];
      return { kind: headers[slot][0], settings: headers[slot].slice(1), fields };
    }));
}

class Film {
  constructor(contents) {
    Object.assign(this, contents);
    this.count = this.chunks.reduce((sum, [count]) => sum + count, 0);
    this.held = new Map();
    this.images = new Map(); // of the last frame, by their numbers
  }

  open() {
    this.opened = this.opened || inflated(this.extras).then(({ trails, colors, csv }) =>
      Object.assign(this, { paths: unpackedPaths(trails), colors, csv }));
    return this.opened;
  }

  chunk(number) {
    const frames = this.held.get(number) || inflated(this.chunks[number][1]).then(unpackedFrames);
    this.held.delete(number);
    this.held.set(number, frames);
    if (this.held.size > CHUNKS_HELD) this.held.delete(this.held.keys().next().value);
    return frames;
  }

  async frame(index) {
    let number = 0;
    while (index >= this.chunks[number][0]) index -= this.chunks[number++][0];
    const [frames] = await Promise.all([this.chunk(number), this.open()]);
    if (number + 1 < this.chunks.length) this.chunk(number + 1);
    return Object.assign([...frames[index]], { images: await this.imagesIn(frames[index]) });
  }

  async imagesIn(frame) {
    const numbers = new Set(frame.filter(({ kind }) => kind === "pictures").map(({ fields }) => fields[2][0]));
    const found = [...numbers].map(async (k) => [k, this.images.get(k) || (await loadedImage(this.pictures[k]))]);
    return (this.images = new Map(await Promise.all(found)));
  }
}
