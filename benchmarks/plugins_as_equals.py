"""What a plugin costs beside the built-in that does the same, and a ray beside pymunk's."""

import numpy as np
import pymunk

import newtonia as nt
from harness import Report, best_times, seconds
from plugins import DT, CompiledAtoms

STEPS, RAYS = 50, 500


class Air(nt.Force):
    dissipative = True
    local = True

    @nt.compiled
    def force(self, bodies, time):
        v = bodies.velocity
        push = np.empty((len(bodies), 3))
        for i in range(len(bodies)):
            size = -(0.1 + 0.2 * np.sqrt(v[i, 0] ** 2 + v[i, 1] ** 2 + v[i, 2] ** 2))
            for axis in range(3):
                push[i, axis] = size * v[i, axis]
        return push


@nt.component
class Elastic(nt.Link):
    stiffness: float


class Hooke(nt.LinkForce):
    requires = (Elastic,)

    @nt.compiled
    def tension(self, links, time):
        return links.elastic * (links.length - 1)

    @nt.compiled
    def potential(self, links, time):
        return links.elastic * (links.length - 1) ** 2 / 2


def row_of_bodies(count, system, link=None):
    world = nt.World(system, nt.Integrator("rk4"), dt=0.01)
    places = np.outer(np.arange(count), (1, 0, 0))
    motion = {nt.Position: places, nt.Velocity: world.rng.normal(size=places.shape), nt.Mass: 1}
    bodies = world.spawn_many(motion)
    for k in range(count - 1 if link else 0):
        world.spawn(link(bodies[k], bodies[k + 1]))
    return world


def race_twins(report, work, plugin, built_in):
    steps = 200_000 // len(plugin.array(nt.Mass))
    times = best_times(*(lambda w=w: w.run(steps * w.dt) for w in (plugin, built_in)))
    apart = np.abs(plugin.array(nt.Velocity) - built_in.array(nt.Velocity)).max()
    errors = (abs(nt.energy(world).error) for world in (plugin, built_in))
    sides = [f"{seconds(t / steps)}, error {e:.0e}" for t, e in zip(times, errors, strict=True)]
    report.add(f"{work}; they differ by {apart:.0e}", *sides, times[0] / times[1], at_most=1.5)


def race_periodic(report):
    """The open block has fewer pairs, since its surface has no neighbours beyond it."""
    cell = np.array([(0, 0, 0), (0, 0.5, 0.5), (0.5, 0, 0.5), (0.5, 0.5, 0)])
    places = 1.6 * (np.indices((10, 10, 10)).reshape(3, -1).T[:, None] + cell + 0.25).reshape(-1, 3)
    worlds = []
    for box in ([nt.Periodic(0, 16, 0, 16, 0, 16)], []):
        world = nt.World(CompiledAtoms(), *box, nt.Integrator(), dt=DT)
        speeds = world.rng.normal(0, 0.7, places.shape)
        world.spawn_many({nt.Position: places, nt.Velocity: speeds, nt.Mass: 1})
        worlds.append(world)
    times = best_times(*(lambda w=w: w.run(STEPS * DT) for w in worlds))
    errors = (abs(nt.energy(w).error / nt.energy(w).total) for w in worlds)
    sides = [f"{seconds(t / STEPS)}, error {e:.0e}" for t, e in zip(times, errors, strict=True)]
    report.add("4,000 atoms: periodic, beside open", *sides, times[0] / times[1], at_most=1.3)


def race_rays(report, count):
    rng = np.random.default_rng(0)
    side = round(count**0.5)
    places = np.indices((side, side)).reshape(2, -1).T + rng.uniform(-0.3, 0.3, (side**2, 2))
    world = nt.World(nt.Collision(), nt.Integrator())
    world.spawn_many({nt.Position: places, nt.Velocity: (0, 0), nt.Mass: 1, nt.Radius: 0.1})
    space = pymunk.Space()
    for place in places.tolist():
        body = pymunk.Body(1, 1)
        body.position = place
        space.add(body, pymunk.Circle(body, 0.1))
    starts = (rng.integers(0, side, (RAYS, 2)) + 0.5).tolist()
    angles = rng.uniform(0, 2 * np.pi, RAYS)
    ways = (2 * side * np.column_stack([np.cos(angles), np.sin(angles)])).tolist()
    ends = np.add(starts, ways).tolist()
    anything = pymunk.ShapeFilter()

    def ours():
        return [nt.ray(world, start, way) for start, way in zip(starts, ways, strict=True)]

    def theirs():
        rays = zip(starts, ends, strict=True)
        return [space.segment_query_first(start, end, 0, anything) for start, end in rays]

    hits = [(a.point[:2], b.point) for a, b in zip(ours(), theirs(), strict=True) if a or b]
    apart = np.abs(np.diff(hits, axis=1)).max()
    times = best_times(ours, theirs)
    work = f"A ray among {side**2:,}, beside pymunk; they differ by {apart:.0e}"
    report.add(work, *(seconds(t / RAYS) for t in times), times[0] / times[1], at_most=1)


if __name__ == "__main__":
    report = Report("Time as a multiple of the other's")
    for count in (10, 10_000):
        drags = (row_of_bodies(count, system) for system in (Air(), nt.Drag(0.1, 0.2)))
        race_twins(report, f"Drag on {count:,}", *drags)
        plugin = row_of_bodies(count, Hooke(), lambda a, b: Elastic(a, b, 5))
        built_in = row_of_bodies(count, nt.Springs(), lambda a, b: nt.Spring(a, b, 5))
        race_twins(report, f"Springs between {count:,}", plugin, built_in)
    race_periodic(report)
    for count in (100, 10_000):
        race_rays(report, count)
    report.show()
