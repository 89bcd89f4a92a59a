// Putting a frame on the screen: as the whole sheet, or on a small one as the scene and each card.

const LEAST_SCALE = 0.7; // of the whole sheet, at which its text can still be read
const CONTROLS_HEIGHT = 70; // CSS pixels
const LEAST_BESIDE = 640; // CSS pixels of width, for the scene and the cards side by side
const CARD_WIDTH = 312; // pixels of the sheet, with the border
const LARGEST_CANVAS = 4096; // pixels a side

const byId = (id) => document.getElementById(id);

// With a pixel for each of the screen's, also when pinched.
function sharpen(canvas, sides) {
  const zoom = devicePixelRatio * (window.visualViewport ? visualViewport.scale : 1);
  const pixels = sides.map((side) => Math.round(side * Math.min(zoom, LARGEST_CANVAS / Math.max(...sides))));
  if (canvas.width !== pixels[0] || canvas.height !== pixels[1]) [canvas.width, canvas.height] = pixels;
}

class Layout {
  constructor(data, shading) {
    this.newPainter = (canvas) => new Painter(canvas, data, shading);
    this.painter = this.newPainter(byId("sheet"));
    this.cardPainters = [];
  }

  // Arranges the page for this screen, and gives the film of the view that suits it.
  arrange(film) {
    const { clientWidth: width, clientHeight: height } = document.documentElement;
    const scale = Math.min(width / film.size[0], (height - CONTROLS_HEIGHT) / film.size[1]);
    const shown = film.phone && scale < LEAST_SCALE ? film.phone : film;
    const isBeside = width > height && width >= LEAST_BESIDE;
    document.body.className = shown === film ? "whole" : isBeside ? "parts beside" : "parts";
    document.documentElement.style.setProperty("--shape", shown.size[0] / shown.size[1]);
    return shown;
  }

  // As large as there is room.
  paintScene(film, frame, shows) {
    const [{ canvas }, [width, height], room] = [this.painter, film.size, byId("stage")];
    const scale = Math.min(room.clientWidth / width, (room.clientHeight + 0.5) / height);
    const sides = [width, height].map((side) => Math.max(1, Math.floor(side * scale + 1e-6)));
    [canvas.style.width, canvas.style.height] = sides.map((side) => `${side}px`);
    sharpen(canvas, sides);
    this.painter.paint(film, frame, shows);
  }

  paintCards(film, frame) {
    const first = frame.findIndex(({ kind }) => kind === "cards");
    const [places] = frame[first].fields;
    const items = Object.assign([frame[0], ...frame.slice(first)], { images: frame.images });
    for (const { canvas } of this.cardPainters.splice(places.length / 4)) canvas.remove();
    for (let k = 0; k < places.length / 4; k++) {
      const part = Array.from(places.subarray(4 * k, 4 * k + 4), (edge, n) => edge + (n < 2 ? -1 : 1));
      const [painter, width, height] = [this.cardPainter(k), part[2] - part[0], part[3] - part[1]];
      const { canvas } = painter;
      Object.assign(canvas.style, { width: `${(100 * width) / CARD_WIDTH}%`, aspectRatio: `${width} / ${height}` });
      sharpen(canvas, [canvas.clientWidth, (canvas.clientWidth * height) / width]);
      painter.paint(film, items, () => true, part);
    }
  }

  cardPainter(k) {
    if (!this.cardPainters[k]) {
      const canvas = byId("cards").appendChild(document.createElement("canvas"));
      canvas.setAttribute("role", "img");
      canvas.setAttribute("aria-label", "A plot or readings");
      this.cardPainters[k] = this.newPainter(canvas);
    }
    return this.cardPainters[k];
  }
}
