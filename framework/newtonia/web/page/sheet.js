// Turning what live/frames.py sends into the items that the recorded page's painter paints.

class SheetReader {
  constructor(fine) {
    this.fine = fine;
    this.images = new Map();
  }

  // Gives the painter's film and frame.
  read({ items, size }, bytes, pixels) {
    Object.assign(this, { pixels, place: 0, palette: new Map(), held: this.images, images: new Map() });
    this.numbers = new Float32Array(bytes.buffer, bytes.byteOffset, bytes.length / 4);
    const frame = [{ kind: "frame", settings: [], fields: [null, this.colors(this.take(4))] }];
    for (const [kind, ...rest] of items) {
      const [settings, fields] = this[kind](...rest);
      frame.push({ kind, settings: ["", true, ...settings], fields });
    }
    const colors = Array.from(this.palette.keys(), (code) => `#${code.toString(16).padStart(8, "0")}`);
    return [{ size, colors }, Object.assign(frame, { images: this.images })];
  }

  take(count) {
    return this.numbers.subarray(this.place, (this.place += count));
  }

  // Their numbers in the palette. Each is the last four of a row.
  colors(parts, row = 4) {
    const found = new Int32Array(parts.length / row);
    for (let k = 0; k < found.length; k++) {
      let code = 0;
      for (let n = row * (k + 1) - 4; n < row * (k + 1); n++) code = 256 * code + Math.round(255 * Math.min(1, Math.max(0, parts[n])));
      if (!this.palette.has(code)) this.palette.set(code, this.palette.size);
      found[k] = this.palette.get(code);
    }
    return found;
  }

  depths(count, ...settings) {
    return [settings, [this.take(2 * count), this.take(count)]];
  }

  balls(count, finish) {
    const [centers, radii] = [this.take(2 * count), this.take(count).map((radius) => radius * this.fine)];
    return [[1, finish], [centers, radii, this.colors(this.take(4 * count))]];
  }

  lines(count) {
    const [starts, ends] = [this.take(2 * count), this.take(2 * count)];
    const offsets = new Float64Array(starts).map((start, k) => start - ends[k]);
    const widths = this.take(count).map((width) => Math.round(4 * this.fine * width));
    return [[1, false], [ends, offsets, widths, this.colors(this.take(4 * count))]];
  }

  polygons(count, corners, edgeWidth) {
    const places = this.take(2 * corners * count);
    return [[1, corners, edgeWidth], [places, this.colors(this.take(4 * count)), this.colors(this.take(4 * count))]];
  }

  pictures(count, number, width, isNew, smooth, opacity) {
    if (isNew) {
      const data = new ImageData(new Uint8ClampedArray(this.pixels.shift()), width);
      const image = Object.assign(document.createElement("canvas"), { width, height: data.height });
      image.getContext("2d").putImageData(data, 0, 0);
      this.held.set(number, image);
    }
    this.images.set(number, this.held.get(number));
    return [[1, 1, smooth], [this.take(8 * count), this.take(4 * count), [number], [opacity]]];
  }

  texts(lines) {
    const rows = this.take(8 * lines.length);
    const places = lines.flatMap((_, k) => [rows[8 * k], rows[8 * k + 1]]);
    const styles = lines.map(([, align, bold], k) => `${rows[8 * k + 2]} ${align} ${+bold} ${rows[8 * k + 3]}`);
    return [[1], [places, lines.map(([text]) => text), styles, this.colors(rows, 8)]];
  }
}
