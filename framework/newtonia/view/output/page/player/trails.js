// Drawing trails from their stored paths (see trails.py), each fading from its newest end.

const MOST_STROKES = 3000; // in a frame; with many trails, each fades in fewer steps
const FINEST_FADE = 64;

// Each path is a list of runs, and each run has rows of (time, x, y, z).
function unpackedPaths({ step, paths }) {
  return paths.map((runs) =>
    runs.map(([anchor, code]) =>
      unpackedTable(code).map((value, k) => (k % 4 ? anchor[(k % 4) - 1] + value * step : value))));
}

// As Camera.project. Gives null for a point that is too near the eye.
function projector([x0, y0, z0, scale, middleX, middleY, ...axes], eye, nearest) {
  return (x, y, z) => {
    const along = (k) => scale * (axes[k] * (x - x0) + axes[k + 1] * (y - y0) + axes[k + 2] * (z - z0));
    if (eye && along(6) >= nearest) return null;
    const times = eye ? eye / (eye - along(6)) : 1;
    return [middleX + along(0) * times, middleY - along(3) * times];
  };
}

// The first row of a run that is later than this time.
function rowAfter(run, time) {
  let [low, high] = [0, run.length / 4];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (run[4 * middle] > time) high = middle;
    else low = middle + 1;
  }
  return low;
}

// A point of the piece that ends at this row.
function pointAt(run, row, time, project) {
  const [a, b] = [4 * row - 4, 4 * row];
  const share = time >= run[b] ? 1 : Math.max(0, (time - run[a]) / (run[b] - run[a]));
  const between = (k) => run[a + k] + share * (run[b + k] - run[a + k]);
  return project(between(1), between(2), between(3));
}

function mixedColor(first, second, share) {
  const part = (shift) => ((first >>> shift) & 255) * (1 - share) + ((second >>> shift) & 255) * share;
  return `rgba(${part(24)}, ${part(16)}, ${part(8)}, ${part(0) / 255})`;
}

function paintTrails(pen, paths, [eye, nearest, newWidth, oldWidth], fields) {
  const [camera, [since, now], shown, lasting, colors] = fields;
  const project = projector(camera, eye, nearest);
  const levels = Math.max(4, Math.min(FINEST_FADE, Math.floor(MOST_STROKES / shown.length)));
  shown.forEach((path, k) => {
    const start = Math.max(since, lasting[k] ? now - lasting[k] : since);
    const runs = paths[path].filter((run) => run[0] < now && run[run.length - 4] > start);
    for (const run of runs) {
      const span = lasting[k] || now - Math.max(start, runs[0][0]);
      let row = Math.max(1, rowAfter(run, start));
      let [from, level] = [pointAt(run, row, start, project), null];
      pen.beginPath();
      for (; 4 * row < run.length && run[4 * row - 4] < now; row++) {
        const to = pointAt(run, row, now, project);
        const worn = Math.round((levels * Math.max(0, now - run[4 * row])) / span) / levels;
        if (worn !== level) {
          pen.stroke();
          pen.beginPath();
          pen.strokeStyle = mixedColor(colors[2 * k], colors[2 * k + 1], worn);
          pen.lineWidth = newWidth + worn * (oldWidth - newWidth);
          if (from) pen.moveTo(...from);
        }
        if (to) from ? pen.lineTo(...to) : pen.moveTo(...to);
        [from, level] = [to, worn];
      }
      pen.stroke();
    }
  });
}
