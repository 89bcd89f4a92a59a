"""Random passive machines, and the laws that they must keep, worked out from the components alone.

python tests/whole/machines.py 2000        checks that many seeds
"""

import itertools
import math
import sys
import warnings

import numpy as np

from newtonia import (
    AngularVelocity,
    Box,
    Collision,
    Drag,
    Fixed,
    Friction,
    Gravity,
    Inertia,
    Integrator,
    Joints,
    Mass,
    Orientation,
    Pivot,
    Polygon,
    Position,
    Radius,
    RigidRotation,
    Rod,
    Rope,
    SceneWarning,
    Segment,
    SimulationError,
    Spring,
    Springs,
    Velocity,
    WallBounce,
    World,
    energy,
)

G = 9.81
CELL = 1.2  # each body starts in a cell of its own, so every scene is possible

# What may be amiss: in a scene that was solved exactly, and in one that says that it was not.
# Energies are shares of the machine's weight times the height of its room, and lengths of a cell.
LIMITS = {
    "energy rise": (1e-8, 1e-3),
    "account": (1e-6, 2e-2),
    "open joint": (1e-9, 1e-6),
    "overlap": (1e-8, 5e-2),
    "beyond a wall": (1e-8, 1e-2),
}


class Machine:
    """Discs, boxes and polygons in a closed room, with rods, ropes, pivots and springs."""

    exponents, counts, duration, limits = (0, 0, -3, 3), (4, 17), 3.0, LIMITS

    def __init__(self, seed, count=None):
        self.rng = rng = np.random.default_rng(seed)
        self.unit = u = 10.0 ** rng.choice(self.exponents)
        count = count or rng.integers(*self.counts)
        self.side = math.ceil(math.sqrt(count))
        self.width = self.side * CELL * u
        bounce = rng.choice([0, 0, 0.3, 0.8, 1])
        walls = WallBounce(0, self.width, 0, self.width, restitution=bounce)
        systems = walls, Collision(bounce), Springs(), Joints(), RigidRotation(), Integrator()
        self.world = World(Gravity(field=(0, -G * u)), *systems)
        if rng.random() < 0.75:
            kinetic = rng.uniform(0.05, 0.9)
            self.world.add(
                Friction(kinetic, kinetic * rng.choice([1, 1.3]), rng.choice([0, 0, 0.02]))
            )
        if rng.random() < 0.2:
            self.world.add(Drag(linear=0.3, quadratic=0.03 / u))
        cells = rng.permutation(self.side**2)[:count]
        self.bodies = {divmod(int(cell), self.side): None for cell in cells}
        for cell in self.bodies:
            self.bodies[cell] = self.add_body(CELL * u * (np.array(cell) + 0.5))
        for (column, row), body in self.bodies.items():
            for neighbour in ((column + 1, row), (column, row + 1)):
                if Fixed not in body and rng.random() < 0.3:
                    self.add_link(body, self.bodies.get(neighbour))
        self.pivoted = [{pivot.a, pivot.b} for _, pivot in self.world.query(Pivot)]
        self.pins = [
            (p, *(own(end, p.at) for end in (p.a, p.b))) for _, p in self.world.query(Pivot)
        ]
        self.scale = G * u * self.width * self.world.array(Mass).sum()

    def add_body(self, place):
        rng, u = self.rng, self.unit
        mass, size, kind = 10 ** rng.uniform(-0.7, 0.7), rng.uniform(0.2, 0.45) * u, rng.integers(5)
        pose = Position(*place + rng.uniform(-0.05, 0.05, 2) * u), Orientation(rng.uniform(-3, 3))
        if rng.random() < 0.08:
            return self.world.spawn(*pose, Segment((-size, 0), (size, 0)), Mass(mass), Fixed())
        if kind < 2:
            shape = Radius(size), Inertia.disc(mass, size)
        elif kind < 4:
            height = size * rng.uniform(0.4, 1.2)
            shape = Box(2 * size, height), Inertia.box(mass, 2 * size, height)
        else:
            angles = np.linspace(0, math.tau, rng.integers(3, 7), endpoint=False)
            corners = size * np.column_stack([np.cos(angles), np.sin(angles)])
            shape = Polygon(corners), Inertia(mass * size**2 / 3)
        motion = Velocity(*rng.normal(0, 1.5 * u, 2)), AngularVelocity(rng.normal(0, 2))
        return self.world.spawn(*pose, *motion, Mass(mass), *shape)

    def add_link(self, a, b):
        """To another body, or else to a fixed point."""
        rng, u, here = self.rng, self.unit, a[Position].vector
        there = b[Position].vector if b else np.add(here, [*rng.uniform(0.2, 0.5, 2) * u, 0])
        at_a = rng.uniform(-0.1, 0.1, 2) * u * (rng.random() < 0.4)
        span, kind = math.dist(point_on(a, (*at_a, 0)), there), rng.integers(4)
        if kind == 0:
            link = Rod(a, b or there, at_a=at_a)
        elif kind == 1:
            link = Rope(a, b or there, span * rng.choice([1, rng.uniform(1, 1.6)]), at_a=at_a)
        elif kind == 2:
            link = Spring(a, b or there, rng.uniform(5, 80), span, rng.choice([0, 0.6]), at_a=at_a)
        else:
            link = Pivot(a, b, at=(here + there) / 2)
        self.world.spawn(link)

    def energy(self):
        total = 0.0
        for body, mass, velocity in self.world.query(Mass, Velocity):
            total += mass.value * (velocity.speed**2 / 2 + G * self.unit * body[Position].y)
            total += body[Inertia].zz * body[AngularVelocity].z ** 2 / 2
        for _, spring in self.world.query(Spring):
            total += spring.stiffness * (length_of(spring) - spring.rest_length) ** 2 / 2
        return total

    def widest_joint(self):
        errors = [abs(length_of(rod) - rod.length) for _, rod in self.world.query(Rod)]
        errors += [length_of(rope) - rope.length for _, rope in self.world.query(Rope)]
        errors += [math.dist(point_on(p.a, a), point_on(p.b, b)) for p, a, b in self.pins]
        return max(errors, default=0)

    def overlaps(self):
        """The deepest between two bodies, and with a wall."""
        bodies = list(self.bodies.values())
        shapes, deepest = [outline_of(body) for body in bodies], 0.0
        beyond = max(max(r - c.min(), c.max() + r - self.width) for c, r in shapes)
        centres = np.array([corners.mean(axis=0) for corners, _ in shapes])
        near = np.linalg.norm(centres[:, None] - centres, axis=2) < 1.1 * self.unit
        for i, j in np.argwhere(np.triu(near, 1)):
            if {bodies[i], bodies[j]} not in self.pivoted:
                deepest = max(deepest, depth_of_overlap(shapes[i], shapes[j]))
        return deepest, beyond

    def run(self, duration):
        self.world.run(duration)

    def worst_faults(self, duration, every=0.1):
        """Run it. Gives each fault's largest size as a share of what is allowed."""
        worst, lowest, cell = dict.fromkeys(LIMITS, 0.0), self.energy(), CELL * self.unit
        for _ in range(round(duration / every)):
            self.run(every)
            now, (overlap, beyond) = self.energy(), self.overlaps()
            found = {
                "energy rise": (now - lowest) / self.scale,
                "account": abs(energy(self.world).error) / self.scale,
                "open joint": self.widest_joint() / cell,
                "overlap": overlap / cell,
                "beyond a wall": beyond / cell,
            }
            lowest, approximated = min(lowest, now), "Approximate" in self.world.describe()
            for name, size in found.items():
                share = size / self.limits[name][approximated]
                worst[name] = max(worst[name], share) if math.isfinite(share) else math.inf
        return worst


def any_fall_together(blows, size):
    """At two places within a microsecond. Rigid bodies have no one answer to that: it depends on
    which is taken first, and no nudge parts a collapse of bounces."""
    return any(
        second.time - first.time < 1e-6 and math.dist(first.point, second.point) > 1e-3 * size
        for first, second in itertools.pairwise(blows)
    )


def own(body, point):
    """A world point in a body's frame."""
    return point if body is None else (point - body[Position].vector) @ body[Orientation].matrix


def point_on(end, offset):
    if end is None or isinstance(end, tuple):
        return offset if end is None else end
    return end[Position].vector + end[Orientation].matrix @ offset


def length_of(link):
    return math.dist(point_on(link.a, link.at_a), point_on(link.b, link.at_b))


def outline_of(body):
    """Its corners in the world, and the radius by which they are rounded."""
    if Radius in body:
        corners = [(0, 0)]
    elif Box in body:
        corners = (
            np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * (body[Box].width, body[Box].height) / 2
        )
    else:
        corners = (
            body[Polygon].vertices if Polygon in body else (body[Segment].start, body[Segment].end)
        )
    turned = np.array(corners)[:, :2] @ body[Orientation].matrix[:2, :2].T
    return turned + body[Position].vector[:2], body[Radius].value if Radius in body else 0.0


def depth_of_overlap(first, second):
    """The least overlap along any face's normal, or any line from a corner to a corner."""
    (a, radius_a), (b, radius_b) = first, second
    edges = np.concatenate([np.roll(corners, 1, axis=0) - corners for corners in (a, b)])
    axes = np.concatenate([edges[:, ::-1] * (1, -1), [p - q for p, q in itertools.product(a, b)]])
    axes = axes[axes.any(axis=1)]
    axes /= np.linalg.norm(axes, axis=1, keepdims=True)
    on_a, on_b = a @ axes.T, b @ axes.T
    along = np.minimum(on_a.max(axis=0) - on_b.min(axis=0), on_b.max(axis=0) - on_a.min(axis=0))
    return along.min() + radius_a + radius_b


def broken_laws(seed, count=None, duration=None, kind=Machine):
    faults = kind(seed, count).worst_faults(duration or kind.duration)
    return {name: float(f"{share:.3g}") for name, share in faults.items() if share > 1}


def check_seeds(kind, check=broken_laws):
    """The arguments are those of `range`. A fault is printed as a multiple of its limit."""
    warnings.simplefilter("error", SceneWarning)
    warnings.filterwarnings("ignore", "Collision has nothing to act on")  # all may be points
    warnings.filterwarnings("ignore", "RigidRotation turns nothing")
    failures = 0
    for seed in range(*map(int, sys.argv[1:])):
        try:
            broken = check(seed, kind=kind)
        except (SimulationError, SceneWarning) as error:
            broken = error
        if broken:
            print(f"seed {seed}: {broken}", flush=True)
            failures += 1
    sys.exit(f"{failures} seeds failed" if failures else None)


if __name__ == "__main__":
    check_seeds(Machine)
