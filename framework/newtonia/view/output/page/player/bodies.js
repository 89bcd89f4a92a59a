// The bodies of a frame that have numbers (see readings.py), and finding the one under a click.

// Each is { id, x, y, radius, describe }, where describe() gives [name, [label, value], ...].
// A phone's frame has only their places.
function bodiesIn(frame) {
  return frame
    .filter(({ kind }) => ["bodies", "crowd", "places"].includes(kind))
    .flatMap(({ kind, settings, fields: [ids, places, [steps], ...rest] }) =>
      Array.from(ids, (id, k) => ({
        id,
        x: places[3 * k] / steps,
        y: places[3 * k + 1] / steps,
        radius: places[3 * k + 2] / steps,
        describe: () => (kind === "bodies" ? rest[0][k] : describeOneOf(settings, rest, ids, k)),
      })));
}

function describeOneOf(scales, [positions, velocities, masses, massTexts, names], ids, k) {
  const axes = positions.length / ids.length;
  const [position, velocity] = [positions, velocities].map((all) => [...all.subarray(axes * k, axes * (k + 1))]);
  const row = ([label, unit, power], parts) => {
    const text = parts.map((count) => figure(count, power)).join(", ");
    return [label, `${parts.length > 1 ? `(${text})` : text} ${unit}`];
  };
  const speed = row(["speed", ...scales[1].slice(1)], [Math.round(Math.hypot(...velocity))]);
  const mass = massTexts[masses[k]] ? [["mass", massTexts[masses[k]]]] : [];
  const name = new Map(names).get(ids[k]) || `body #${ids[k]}`;
  return [name, row(scales[0], position), row(scales[1], velocity), speed, ...mass];
}

// A whole number times a power of ten, with just the digits that it has.
function figure(count, power) {
  const value = count * 10 ** power;
  const plain = power <= 0 && power > -9;
  const text = plain ? value.toFixed(-power) : value.toExponential(String(Math.abs(count)).length - 1);
  return text.replace("e+", "e").replace(/-/g, "−");
}

// Of the bodies in reach, the one whose centre is nearest; of like ones, the largest.
function bodyNear(frame, x, y, reach) {
  const apart = (body) => Math.hypot(body.x - x, body.y - y);
  const near = bodiesIn(frame).filter((body) => apart(body) <= Math.max(reach, body.radius + 2));
  const least = Math.min(...near.map(apart));
  return near.filter((body) => apart(body) <= least + 2).sort((a, b) => b.radius - a.radius)[0];
}
