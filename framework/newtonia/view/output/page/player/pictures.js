// Painting a picture on four corners. A canvas has no perspective, so that takes many small tiles.

const MOST_TILES = 32; // along a side
const TILE_ERROR = 0.5; // pixels by which a tile may miss its fourth corner

// From shares across and down the picture to the sheet, as in paint/perspective.py.
function perspective(quad) {
  const at = (k) => quad[k % 4];
  const area = ([a, b], [c, d], [e, f]) => Math.abs((c - a) * (f - d) - (d - b) * (e - c));
  const [first, second, , fourth] = quad.map(([x, y], k) =>
    [x, y, 1].map((part) => part * area(at(k + 1), at(k + 2), at(k + 3))));
  return (u, v) => {
    const [x, y, distance] = first.map((part, k) => part + u * (second[k] - part) + v * (fourth[k] - part));
    return [x / distance, y / distance];
  };
}

function paintPicture(pen, image, quad, part, smooth, opacity) {
  const skew = Math.hypot(...[0, 1].map((k) => quad[0][k] - quad[1][k] + quad[2][k] - quad[3][k]));
  const count = Math.min(MOST_TILES, Math.ceil(Math.sqrt(skew / TILE_ERROR)));
  pen.save();
  pen.globalAlpha = opacity;
  if (count <= 1) {
    paintTile(pen, image, [quad[0], quad[1], quad[3]], part, smooth);
  } else {
    const layer = tiled(pen, image, quad, part, smooth, count);
    pen.resetTransform();
    pen.drawImage(layer, 0, 0);
  }
  pen.restore();
}

// On a layer of their own, where they overlap a little and leave no seams.
function tiled(onto, image, quad, [left, top, right, bottom], smooth, count) {
  const { width, height } = onto.canvas;
  const layer = (tiled.layer = Object.assign(tiled.layer || document.createElement("canvas"), { width, height }));
  const [pen, place] = [layer.getContext("2d"), perspective(quad)];
  pen.setTransform(onto.getTransform());
  for (let k = 0; k < count * count; k++) {
    const [u, v] = [(k % count) / count, Math.floor(k / count) / count];
    const [nextU, nextV] = [u, v].map((share) => Math.min(1, share + 1.3 / count));
    const edges = [u, v, nextU, nextV].map((share, n) => (n % 2 ? top + share * (bottom - top) : left + share * (right - left)));
    pen.save();
    paintTile(pen, image, [place(u, v), place(nextU, v), place(u, nextV)], edges, smooth);
    pen.restore();
  }
  return layer;
}

function paintTile(pen, image, [[x, y], across, down], [left, top, right, bottom], smooth) {
  const { width, height } = image;
  Object.assign(pen, { imageSmoothingEnabled: smooth, imageSmoothingQuality: "high" });
  pen.transform(across[0] - x, across[1] - y, down[0] - x, down[1] - y, x, y);
  pen.drawImage(image, left * width, top * height, (right - left) * width, (bottom - top) * height, 0, 0, 1, 1);
}
