// Painting a frame's shapes on a canvas, as view/paint/ does in a window and a picture.

const [LIT, GLOW] = [1, 2];
const LARGEST_SPRITE = 24; // pixels of radius; a larger ball's shading is clipped afresh
const GLOW_STOPS = 12;

class Painter {
  constructor(canvas, { capitalHeight, fine }, shading) {
    Object.assign(this, { canvas, capitalHeight, fine, shading });
    this.pen = canvas.getContext("2d", { alpha: false });
    this.sprites = new Map();
  }

  // `shows(name, asked)` says whether a switch is on.
  paint(film, frame, shows) {
    const pen = this.pen;
    this.scale = this.canvas.width / film.size[0];
    Object.assign(this, { colors: film.colors, images: frame.images, solids: new Solids(), planes: null });
    pen.setTransform(this.scale, 0, 0, this.canvas.height / film.size[1], 0, 0);
    pen.lineCap = pen.lineJoin = "round";
    pen.fillStyle = film.colors[frame[0].fields[1][0]];
    pen.fillRect(0, 0, ...film.size);
    for (const { kind, settings: [name, asked, ...settings], fields } of frame) {
      if (kind === "trails") {
        if (shows(name, asked)) paintTrails(pen, film.paths, settings, fields);
      } else if (["balls", "lines", "polygons", "pictures", "texts"].includes(kind) && shows(name, asked)) {
        this[kind](settings, fields);
      }
      this.planes = kind === "depths" ? [...settings, ...fields] : null;
    }
  }

  // Row k of the item that has depths, whose plane was stored at this point.
  patchOf(k, outline, point) {
    const [steps, , slopes, depths] = this.planes;
    return patch(outline, [slopes[2 * k] / steps, slopes[2 * k + 1] / steps], point, depths[k] / this.fine);
  }

  inDepth(k, outline, point, paint) {
    if (!this.planes) return paint();
    const shape = this.patchOf(k, outline(), point);
    this.solids.paintVisible(this.pen, shape, paint);
    if (this.planes[1]) this.solids.add(shape);
  }

  balls([steps, finish], [centers, radii, colors]) {
    const pen = this.pen;
    for (let k = 0; k < radii.length; k++) {
      const [x, y] = [centers[2 * k] / steps, centers[2 * k + 1] / steps];
      const [radius, color] = [radii[k] / this.fine, this.colors[colors[k]]];
      this.inDepth(k, () => disc(x, y, radius), [x, y], () => {
        if (finish === GLOW) this.glow(x, y, radius, color);
        else if (finish === LIT && radius * this.scale <= LARGEST_SPRITE) this.sprite(x, y, radius, color);
        else this.ball(pen, x, y, Math.max(radius, 0.5), color, finish === LIT);
      });
    }
  }

  ball(pen, x, y, radius, color, lit) {
    pen.beginPath();
    pen.arc(x, y, radius, 0, 2 * Math.PI);
    pen.fillStyle = color;
    pen.fill();
    if (!lit) return;
    pen.save();
    pen.clip();
    pen.globalAlpha = parseInt(color.slice(7), 16) / 255;
    pen.imageSmoothingQuality = "high";
    pen.drawImage(this.shading, x - radius, y - radius, 2 * radius, 2 * radius);
    pen.restore();
  }

  // A crowd's balls are copied from small pictures, which is far quicker than clipping each.
  sprite(x, y, radius, color) {
    const pixels = Math.ceil(1.5 * radius * this.scale) || 1;
    const key = color + pixels;
    if (!this.sprites.has(key)) {
      if (this.sprites.size > 2000) this.sprites.clear();
      const sprite = document.createElement("canvas");
      sprite.width = sprite.height = 2 * pixels + 2;
      this.ball(sprite.getContext("2d"), pixels + 1, pixels + 1, pixels, color, true);
      this.sprites.set(key, sprite);
    }
    const reach = (radius * (pixels + 1)) / pixels;
    this.pen.drawImage(this.sprites.get(key), x - reach, y - reach, 2 * reach, 2 * reach);
  }

  glow(x, y, radius, color) {
    const gradient = this.pen.createRadialGradient(x, y, 0, x, y, radius);
    for (let k = 0; k <= GLOW_STOPS; k++) {
      const opacity = Math.round(255 * (1 - k / GLOW_STOPS) ** 2);
      gradient.addColorStop(k / GLOW_STOPS, color.slice(0, 7) + opacity.toString(16).padStart(2, 0));
    }
    this.ball(this.pen, x, y, radius, gradient, false);
  }

  lines([steps, chained], [ends, offsets, widths, colors]) {
    const pen = this.pen;
    for (let k = 0; k < widths.length; k++) {
      const from = chained ? 2 * k - 2 : 2 * k;
      const x = (ends[from] || 0) + offsets[2 * k];
      const y = (ends[from + 1] || 0) + offsets[2 * k + 1];
      const opens = !k || widths[k] !== widths[k - 1] || colors[k] !== colors[k - 1] || k % 64 === 0;
      if (opens) {
        if (k) pen.stroke();
        pen.beginPath();
        pen.lineWidth = Math.max(widths[k] / (4 * this.fine), 0.5);
        pen.strokeStyle = this.colors[colors[k]];
      }
      const line = [[x / steps, y / steps], [ends[2 * k] / steps, ends[2 * k + 1] / steps]];
      const joined = !opens && !this.planes && x === ends[2 * k - 2] && y === ends[2 * k - 1];
      for (const [start, end] of this.planes ? this.solids.visibleStretches(this.patchOf(k, line, line[1])) : [line]) {
        if (!joined) pen.moveTo(...start);
        pen.lineTo(...end);
      }
    }
    pen.stroke();
  }

  polygons([steps, count, edgeWidth], [corners, fills, edges]) {
    const pen = this.pen;
    for (let k = 0; k < fills.length; k++) {
      const outline = Array.from({ length: count }, (_, n) =>
        [corners[2 * (count * k + n)] / steps, corners[2 * (count * k + n) + 1] / steps]);
      this.inDepth(k, () => outline, outline[0], () => {
        pen.beginPath();
        for (const point of outline) pen.lineTo(...point);
        pen.closePath();
        pen.fillStyle = this.colors[fills[k]];
        pen.fill("evenodd");
        if (edgeWidth) {
          pen.lineWidth = edgeWidth;
          pen.strokeStyle = this.colors[edges[k]];
          pen.stroke();
        }
      });
    }
  }

  pictures([steps, partSteps, smooth], [corners, parts, [number], [opacity]]) {
    for (let k = 0; k < parts.length / 4; k++) {
      const quad = [0, 2, 4, 6].map((n) => [corners[8 * k + n] / steps, corners[8 * k + n + 1] / steps]);
      const part = Array.from(parts.subarray(4 * k, 4 * k + 4), (edge) => edge / partSteps);
      this.inDepth(k, () => quad, quad[0], () =>
        paintPicture(this.pen, this.images.get(number), quad, part, smooth, opacity));
    }
  }

  texts([steps], [places, texts, styles, colors]) {
    const pen = this.pen;
    pen.textRendering = "geometricPrecision";
    texts.forEach((text, k) => {
      const [size, align, bold, spread] = styles[k].split(" ");
      const x = places[2 * k] / steps;
      const y = places[2 * k + 1] / steps + (size * this.capitalHeight) / 2;
      pen.font = `${+bold ? "bold " : ""}${size}px Sheet, sans-serif`;
      pen.textAlign = align;
      pen.fillStyle = pen.strokeStyle = this.colors[colors[k]];
      if (+spread) {
        pen.lineWidth = 2 * spread;
        pen.strokeText(text, x, y);
      }
      pen.fillText(text, x, y);
    });
  }

  // Around the body whose numbers are shown.
  ring({ x, y, radius }, color) {
    const pen = this.pen;
    pen.beginPath();
    pen.arc(x, y, radius + 6, 0, 2 * Math.PI);
    pen.lineWidth = Math.max(2, (1.5 * devicePixelRatio) / this.scale);
    pen.strokeStyle = color;
    pen.stroke();
  }
}
