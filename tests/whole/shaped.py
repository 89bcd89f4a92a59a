"""Random scenes of tracks, wires, concave and welded shapes and solids, at sizes from 1e-6 to 1e6.

Each must keep the laws of `machines.py`, and move the same when it is built in another way.

python tests/whole/shaped.py 2000          checks that many seeds

From the seed 1,000,000 on, half of the bodies are capsules.
"""

import itertools
import math
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

sys.path.append(str(Path(__file__).parents[1]))
from builders import bits, is_approximate
from newtonia import (
    AngularVelocity,
    Collision,
    Fixed,
    Friction,
    Gravity,
    Impact,
    Inertia,
    Integrator,
    Joints,
    Mass,
    Orientation,
    Pivot,
    Position,
    RigidRotation,
    Rod,
    Rope,
    Spring,
    Springs,
    Velocity,
    WallBounce,
    Weld,
    Wire,
    World,
    load,
    save,
)
from solid_scenes import UNTURNED, facing
from whole.figures import FLAT, GROUNDS, SOLID, Floor, Pill, Thread, depth_between
from whole.machines import G, Machine, any_fall_together, check_seeds, length_of, own, point_on

DURATION, EVERY = 0.8, 0.1
WITH_CAPSULES = 1_000_000
PITCH = 0.8  # between the cells in which the bodies start. None reaches further than half of it

# Two builds of a scene may end a run of bounces at different heights, up to this share of a size.
# That grows in a chaotic scene, and so does a nudge to its start. So they may differ by no more
# than such nudges bring about, times the second figure.
NUDGE, LEEWAY, NUDGES = 1e-6, 10, 4
WEDGED = 20  # times the impulse that would stop every body at a blow's speed


class Build(NamedTuple):
    """Ways to write one scene down."""

    unit: float = 1.0
    turn: Rotation = UNTURNED
    shift: tuple = (0, 0, 0)
    order: int = 0
    nudge: int = 0


class Body(NamedTuple):
    figure: object
    at: np.ndarray
    turn: Rotation
    mass: float = 0.0  # none for what is fixed
    velocity: tuple = (0, 0, 0)
    spin: tuple = (0, 0, 0)


class Design:
    """A few bodies that are thrown at each other and at some ground, in metres."""

    def __init__(self, seed, count=None):
        self.rng = rng = np.random.default_rng(seed)
        self.spatial, self.has_capsules = rng.random() < 0.5, seed >= WITH_CAPSULES
        self.mask = np.array([1, 1, self.spatial])
        self.bounce, self.friction = rng.choice([0, 0, 0.4, 1]), rng.choice([0, 0.2, 0.7])
        self.ground = GROUNDS[rng.integers(len(GROUNDS))](rng, self.spatial)
        self.bodies, self.links = [Body(self.ground, np.zeros(3), UNTURNED)], []
        last = None
        for cell in rng.permutation(4)[: count or rng.integers(1, 4)]:
            place = PITCH * np.array([cell % 2 - 0.5, cell // 2 + 0.85, 0])
            last = self.add_body(place + rng.uniform(-0.02, 0.02, 3) * self.mask, last)

    def any_turn(self):
        rng = self.rng
        if self.spatial:
            return Rotation.random(rng=rng)
        return Rotation.from_rotvec((0, 0, rng.uniform(-3, 3)))

    def any_body(self, place, size, may_be_point=True):
        rng, kinds = self.rng, (SOLID if self.spatial else FLAT)[not may_be_point :]
        kinds += (Pill,) * len(kinds) * self.has_capsules
        figure = kinds[rng.integers(len(kinds))](rng, size)
        figure.is_plate = self.spatial
        velocity = (rng.normal(0, 0.5, 3) - (2 * place[0], 1, 0)) * self.mask
        spin = rng.normal(0, 2, 3) * (self.spatial, self.spatial, 1)
        return Body(figure, place, self.any_turn(), 10 ** rng.uniform(-0.7, 0.7), velocity, spin)

    def add_body(self, place, last):
        rng, this, kind = self.rng, len(self.bodies), self.rng.random()
        if kind < 0.2:
            apart = self.any_turn().apply((0.12, 0, 0))
            a, b = (self.any_body(place + way * apart, 0.2, False) for way in (-1, 1))
            b = b._replace(velocity=a.velocity + np.cross(a.spin, 2 * apart), spin=a.spin)
            self.bodies += [a, b]
            self.links.append((Weld, this, this + 1, None))
        elif kind < 0.35:
            thread, turn = Thread(rng, self.spatial), self.any_turn()
            if not thread.rise:  # it extends along its z, and must cut through nothing
                turn = Rotation.from_rotvec((0, 0, turn.magnitude()))
            at, along = turn.apply(thread.start)
            bead = self.any_body(place + at, 0.1)._replace(velocity=rng.normal(0, 1) * along)
            self.bodies += [bead, Body(thread, place, turn)]
            self.links.append((Wire, this, this + 1, rng.choice([0, 0.2])))
        else:
            self.bodies.append(self.any_body(place, rng.uniform(0.2, 0.34)))
        if last and rng.random() < 0.3:
            self.links.append(((Rod, Rope, Spring, Pivot)[rng.integers(4)], this, last, None))
        return this


class Shaped(Machine):
    def __init__(self, design, build):
        self.design, self.build, self.unit = design, build, build.unit
        self.field = build.turn.apply((0, -G * build.unit, 0))
        systems = Collision(design.bounce), Springs(), Joints(), RigidRotation(), Integrator()
        self.world = world = World(Gravity(field=self.field), *systems)
        if design.friction:
            world.add(Friction(design.friction))
        count, shuffler = len(design.bodies), np.random.default_rng(build.order)
        self.nudges = np.random.default_rng(build.nudge).normal(0, NUDGE, (count, 3))
        self.nudges *= design.mask * bool(build.nudge)
        order = shuffler.permutation(count) if build.order else range(count)
        self.bodies = dict(sorted((int(k), self.spawn(k)) for k in order))
        for link in design.links[:: -1 if build.order else 1]:
            self.join(*link)
        self.pins = [(p, *(own(end, p.at) for end in (p.a, p.b))) for _, p in world.query(Pivot)]
        self.welds = [(w, own(w.a, w.b[Position].vector)) for _, w in world.query(Weld)]
        self.scale = G * build.unit**2 * PITCH * sum(body.mass for body in design.bodies)

    def placed(self, point):
        return self.unit * (self.build.turn.apply(point) + self.build.shift)

    def spawn(self, k):
        body, u, turn = self.design.bodies[k], self.unit, self.build.turn
        shape = body.figure.shape(u)
        if shape is None and not body.mass:
            self.world.add(WallBounce(bottom=self.placed((0, 0, 0))[1], restitution=0.2))
            return None
        parts = Position(*self.placed(body.at)), facing(turn * body.turn)
        if not body.mass:
            return self.world.spawn(*parts, shape, Fixed())
        parts += Velocity(*u * turn.apply(body.velocity + self.nudges[k])), Mass(body.mass)
        if shape is not None:
            parts += shape, Inertia.of(shape, body.mass), AngularVelocity(*turn.apply(body.spin))
        return self.world.spawn(*parts)

    def join(self, kind, a, b, friction):
        a, b = self.bodies[a], self.bodies[b]
        here, there = a[Position].vector, b[Position].vector
        span = math.dist(here, there)
        settings = {Wire: [friction], Rope: [1.1 * span], Spring: [30, span]}.get(kind, [])
        self.world.spawn(
            kind(a, b, at=(here + there) / 2) if kind is Pivot else kind(a, b, *settings)
        )

    def energy(self):
        total, origin = 0.0, self.placed((0, 0, 0))
        for body, mass, velocity in self.world.query(Mass, Velocity):
            height = self.field @ (origin - body[Position].vector)
            total += mass.value * (velocity.speed**2 / 2 + height)
            if Inertia in body:
                spin = body[AngularVelocity].vector @ body[Orientation].matrix
                total += spin @ body[Inertia].matrix @ spin / 2
        for _, spring in self.world.query(Spring):
            total += spring.stiffness * (length_of(spring) - spring.rest_length) ** 2 / 2
        return total

    def pose(self, k):
        """A body's place and rotation in the design's own frame and unit."""
        body, back = self.bodies[k], self.build.turn.as_matrix().T
        if body is None:
            return np.zeros(3), np.eye(3)
        at = back @ (body[Position].vector / self.unit - self.build.shift)
        return at, back @ body[Orientation].matrix

    def widest_joint(self):
        errors = [math.dist(point_on(w.a, at), w.b[Position].vector) for w, at in self.welds]
        threaded = [wire.body for _, wire in self.world.query(Wire) if wire._left_at < 0]
        for kind, a, b, _ in self.design.links:
            if kind is Wire and self.bodies[a] in threaded:
                at, turn = self.pose(b)
                away = self.design.bodies[b].figure.distance((self.pose(a)[0] - at) @ turn)
                errors.append(self.unit * away)
        return max([super().widest_joint(), *errors])

    def overlaps(self):
        """The deepest between two bodies, and with the ground."""
        bodies, deepest = self.design.bodies, [0.0, 0.0]
        exempt = [{a, b} for kind, a, b, _ in self.design.links if kind in (Weld, Wire, Pivot)]
        placed = [(body.figure, *self.pose(k)) for k, body in enumerate(bodies)]
        for a, b in itertools.combinations(range(len(bodies)), 2):
            if {a, b} not in exempt and (bodies[a].mass or bodies[b].mass):
                depth = self.unit * depth_between(placed[a], placed[b])
                deepest[a == 0] = max(deepest[a == 0], depth)
        return deepest

    def places(self):
        return np.array([self.pose(k)[0] for k in self.bodies])

    def wedges(self, blow):
        """Bodies that are caught at two places can press on them with many forces. With friction,
        some of those let them stick and others let them slip, and all obey Coulomb's law.

        That shows in a blow far above their momentum, or in one that shuts a pivot like a vice.
        """
        mass = sum(body.mass for body in self.design.bodies)
        is_caught = blow.impulse > WEDGED * mass * blow.speed
        ones, others = self.welded_to(blow.a), self.welded_to(blow.b)
        for pivot, _, _ in self.pins:
            is_between = {pivot.a, pivot.b} & ones and {pivot.a, pivot.b} & others
            is_caught |= bool(is_between) and self.design.bounce == 0
        return is_caught and self.design.friction > 0

    def meets_third(self, blow):
        """Two bodies that meet on the ground do so corner to corner, and either one's face may give
        the normal."""
        at = self.build.turn.inv().apply(blow.point / self.unit - self.build.shift)
        both_move = all(body is not None and Mass in body for body in (blow.a, blow.b))
        return both_move and abs(self.design.ground.depth(at[None])[0]) < 1e-9

    def welded_to(self, body):
        pairs = [{weld.a, weld.b} for weld, _ in self.welds]
        return {body}.union(*(pair for pair in pairs if body in pair))

    def path(self):
        """Where the bodies are at each look, for as long as that has one exact answer."""
        found, blows = np.full((round(DURATION / EVERY), len(self.bodies), 3), math.nan), []
        self.world.on(Impact, blows.append)
        for look in found:
            self.world.run(EVERY)
            has_several = any(self.wedges(blow) or self.meets_third(blow) for blow in blows)
            if is_approximate(self.world) or has_several or any_fall_together(blows, self.unit):
                break
            look[:] = self.places()
        return found


def other_build(design, first, seed):
    """Rescaled, turned, shifted and reordered. A floor stays level, and a plane stays the plane."""
    rng, turn = np.random.default_rng([seed, 1]), design.any_turn()
    if type(design.ground) is Floor:
        turn = Rotation.from_rotvec((0, rng.uniform(-3, 3) * design.spatial, 0))
    shift = rng.uniform(-10, 10, 3) * design.mask
    return Build(10 ** rng.uniform(-6, 6), turn, shift, order=seed + 1)


def unlikeness(design, first, path, second):
    """How far the second build strays from the first one's path, as a share of what is allowed."""
    apart = np.abs(Shaped(design, second).path() - path).max(axis=(1, 2))
    chaos = np.full(len(path), NUDGE * PITCH)
    for nudge in range(NUDGES):
        if not (apart > LEEWAY * chaos).any():
            break
        moved = np.abs(Shaped(design, first._replace(nudge=nudge + 1)).path() - path)
        chaos = np.maximum.accumulate(np.maximum(chaos, moved.max(axis=(1, 2))))
    return np.nan_to_num(apart / (LEEWAY * chaos)).max()


class Trial:
    """One seed: the laws in one build, the same bits after a save, the same path in another."""

    duration = DURATION

    def __init__(self, seed, count=None):
        self.seed, self.design = seed, Design(seed, count)
        self.first = Build(unit=10.0 ** (seed % 5 * 3 - 6))
        self.second = other_build(self.design, self.first, seed)

    def worst_faults(self, _duration):
        scene, path, worst = Shaped(self.design, self.first), [], {}
        for look in range(round(DURATION / EVERY)):
            if look == 2 + self.seed % 5:
                with tempfile.TemporaryDirectory() as folder:
                    save(scene.world, Path(folder, "midway"))
                    loaded = load(Path(folder, "midway"))
                loaded.run(EVERY)
            for name, share in scene.worst_faults(EVERY, EVERY).items():
                worst[name] = max(worst.get(name, 0.0), share)
            if look == 2 + self.seed % 5:
                worst["changed by saving"] = 0.0 if bits(loaded) == bits(scene.world) else math.inf
            path.append(scene.places() * (math.nan if is_approximate(scene.world) else 1))
        worst["built another way"] = unlikeness(
            self.design, self.first, np.array(path), self.second
        )
        return worst


if __name__ == "__main__":
    check_seeds(Trial)
