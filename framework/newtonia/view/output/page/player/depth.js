// Hidden surfaces without a depth buffer: a shape is cut where an earlier solid's plane is nearer.
//
// A patch is a convex outline with a plane: depth = a x + b y + c, in pixels towards the eye.

const DEPTH_SLACK = 0.5; // pixels; more than the rounding of what is stored
const LEAST_HIDDEN = 2; // square pixels; faces that share an edge must not cut each other
const DISC_CORNERS = 32;

function patch(outline, [a, b], [x, y], depth) {
  const [xs, ys] = [0, 1].map((axis) => outline.map((point) => point[axis]));
  const box = [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)];
  const depths = outline.map(([u, v]) => depth + a * (u - x) + b * (v - y));
  return { outline, box, plane: [a, b, depth - a * x - b * y], near: Math.max(...depths), far: Math.min(...depths) };
}

function disc(x, y, radius) {
  const angles = Array.from({ length: DISC_CORNERS }, (_, k) => (2 * Math.PI * k) / DISC_CORNERS);
  return angles.map((angle) => [x + radius * Math.cos(angle), y + radius * Math.sin(angle)]);
}

// Sutherland and Hodgman's method: the part of an outline where a x + b y + c ≥ 0.
function cut(outline, [a, b, c]) {
  let inside = 0;
  for (const point of outline) inside += a * point[0] + b * point[1] + c >= 0;
  if (inside === 0 || inside === outline.length) return inside ? outline : [];
  const kept = [];
  outline.forEach((point, k) => {
    const last = outline[(k || outline.length) - 1];
    const [before, now] = [a * last[0] + b * last[1] + c, a * point[0] + b * point[1] + c];
    const share = before / (before - now);
    if (before < 0 !== now < 0) kept.push(last.map((start, axis) => start + share * (point[axis] - start)));
    if (now >= 0) kept.push(point);
  });
  return kept;
}

function signedArea(outline) {
  const next = (k) => outline[(k + 1) % outline.length];
  return outline.reduce((sum, [x, y], k) => sum + x * next(k)[1] - y * next(k)[0], 0) / 2;
}

// The half planes whose common part a convex outline is.
function sidesOf(outline) {
  const sides = outline.map(([x, y], k) => {
    const [u, v] = outline[(k + 1) % outline.length];
    return [y - v, u - x, x * v - y * u];
  });
  const turn = Math.sign(signedArea(outline));
  return turn ? sides.map((side) => side.map((part) => turn * part)) : [[0, 0, -1]];
}

class Solids {
  constructor() {
    this.patches = [];
  }

  add(solid) {
    const { box, plane, near, outline } = solid;
    this.patches.push({ box, plane, near, sides: sidesOf(outline) });
  }

  // The parts of `region` that solids hide, if they hide any of this patch.
  hiding({ outline, box, plane, far }, region) {
    const parts = [];
    for (const solid of this.patches) {
      const other = solid.box;
      if (solid.near < far + DEPTH_SLACK) continue;
      if (other[0] > box[2] || other[2] < box[0] || other[1] > box[3] || other[3] < box[1]) continue;
      const nearer = solid.plane.map((part, k) => part - plane[k] - (k === 2 ? DEPTH_SLACK : 0));
      const inFront = (shape) => solid.sides.reduce(cut, cut(shape, nearer));
      if (outline.length === 2) parts.push(inFront(region));
      else if (Math.abs(signedArea(inFront(outline))) > LEAST_HIDDEN) parts.push(inFront(region));
    }
    return parts.filter((part) => part.length);
  }

  // Calls `paint` with the hidden parts of a patch and its rim cut away.
  paintVisible(pen, shape, paint) {
    const [left, top, right, bottom] = shape.box.map((edge, k) => edge + (k < 2 ? -3 : 3));
    const around = [[left, top], [right, top], [right, bottom], [left, bottom]];
    pen.save();
    for (const part of this.hiding(shape, around)) {
      pen.beginPath();
      pen.rect(left - 1, top - 1, right - left + 2, bottom - top + 2);
      part.forEach((point, k) => (k ? pen.lineTo(...point) : pen.moveTo(...point)));
      pen.clip("evenodd");
    }
    paint();
    pen.restore();
  }

  // The stretches of a line that can be seen, as pairs of points.
  visibleStretches(line) {
    const [start, end] = line.outline;
    const hidden = this.hiding(line, [[...start, 0], [...end, 1]])
      .map((part) => part.map((point) => point[2]))
      .map((shares) => [Math.min(...shares), Math.max(...shares)]);
    const at = (share) => start.map((from, axis) => from + share * (end[axis] - from));
    const least = hidden.length ? 1 / Math.hypot(end[0] - start[0], end[1] - start[1]) : 0;
    const stretches = [];
    let reached = 0;
    for (const [from, to] of [...hidden.sort((a, b) => a[0] - b[0]), [1, 1]]) {
      if (from > reached + least) stretches.push([at(reached), at(from)]);
      reached = Math.max(reached, to);
    }
    return stretches;
  }
}
