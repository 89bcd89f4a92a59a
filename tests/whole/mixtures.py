"""Random scenes from all systems and components, and random things to do to them."""

import attrs
import numpy as np

from newtonia import (
    AngularVelocity,
    Box,
    Collision,
    Drag,
    Fixed,
    Force,
    Friction,
    Gravity,
    Inertia,
    Integrator,
    Joints,
    Mass,
    Material,
    Merge,
    Orientation,
    Pivot,
    Polygon,
    Position,
    Radius,
    RigidRotation,
    Rod,
    Rope,
    Segment,
    Spring,
    Springs,
    Velocity,
    WallBounce,
    World,
)


@attrs.define
class Breeze(Force):
    strength: float

    def force(self, bodies, time):
        return np.outer(bodies.mass, (self.strength * np.sin(3 * time), 0, 0))


class Mixture:
    def __init__(self, seed):
        self.rng = rng = np.random.default_rng(seed)
        self.flat = rng.random() < 0.75
        systems = self.systems()
        self.world = World(*systems)
        self.needs_mass = any(isinstance(system, Breeze) for system in systems)
        self.bodies = []
        for _ in range(rng.integers(1, 8)):
            self.add_body()
        for _ in range(rng.integers(0, 4)):
            self.add_link()

    def chance(self, probability):
        return self.rng.random() < probability

    def pick(self, items):
        return items[self.rng.integers(len(items))]

    def vector(self, size):
        return self.rng.uniform(-size, size, 3) * (1, 1, not self.flat)

    def systems(self):
        bounce = self.pick([0, 0.5, 0.9, 1])
        walls = {"left": -3, "right": 3, "bottom": -3, "top": 3}
        candidates = [
            (0.6, Gravity(field=(0, -9.81))),
            (0.25, Gravity(G=1, softening=self.pick([0, 0.1]))),
            (0.25, Drag(self.pick([0, 0.3]), self.pick([0, 0.1]), wind=self.vector(2))),
            (0.15, Breeze(2)),
            (0.9, Springs()),
            (0.9, Joints()),
            (0.6, WallBounce(**walls, restitution=bounce)),
            (0.7, Merge() if self.chance(0.25) else Collision(self.pick([0, 0.5, 1]))),
            (0.4, Friction(0.3, self.pick([None, 0.5]), self.pick([0, 0.02]))),
            (0.9, RigidRotation()),
            (0.97, Integrator(self.pick(["auto", "auto", "auto", "fehlberg", "radau"]))),
        ]
        systems = [system for probability, system in candidates if self.chance(probability)]
        return [systems[index] for index in self.rng.permutation(len(systems))]

    def shape(self):
        size = self.rng.uniform(0.1, 0.5)
        if self.flat and self.chance(0.3):
            triangle = Polygon([(-size, -size / 2), (size, -size / 2), (0, size)])
            return self.pick([Box(2 * size, size), triangle, Segment((-size, 0), (size, 0))])
        return Radius(size)

    def add_body(self):
        mass = 10 ** self.rng.uniform(-1, 1)
        parts = [
            Position(*self.vector(2.4)),
            Fixed() if self.chance(0.15) else Velocity(*self.vector(4)),
        ]
        parts += [Mass(mass)] * (self.chance(0.98) or self.needs_mass)
        parts += [self.shape()] * self.chance(0.9)
        parts += [Material(self.pick([None, 0.3]), self.pick([None, 0.6]))] * self.chance(0.15)
        if self.chance(0.5):
            spin = self.rng.uniform(-5, 5, 3) * (not self.flat, not self.flat, 1)
            parts += [Inertia.box(mass, 0.6, 0.4, 0.2), AngularVelocity(*spin)]
            parts += [Orientation(self.rng.uniform(-3, 3))]
        self.bodies.append(self.world.spawn(*parts))

    def living(self):
        return [body for body in self.bodies if body.alive]

    def add_link(self):
        if not self.living():
            return
        a, other = self.pick(self.living()), self.pick(self.living())
        b = self.vector(2.5) if other is a or self.chance(0.4) else other
        at_a = self.vector(0.2) * self.chance(0.3)
        makers = [
            lambda: Spring(a, b, self.rng.uniform(1, 50), damping=self.pick([0, 0.5]), at_a=at_a),
            lambda: Rod(a, b, at_a=at_a),
            lambda: Rope(a, b, over=[self.vector(2.5)] * self.chance(0.3)),
            lambda: Pivot(a, b if b is other else None, at=a[Position].vector + self.vector(0.5)),
        ]
        self.world.spawn(self.pick(makers)())

    def meddle(self):
        if not self.living():
            return self.add_body()
        body = self.pick(self.living())
        actions = [
            self.add_body,
            self.add_link,
            body.destroy,
            lambda: body.apply_impulse(self.vector(1), at=body[Position].vector + self.vector(0.2)),
            lambda: body.__setitem__(Mass, Mass(self.rng.uniform(0.5, 2))),
            lambda: body.__setitem__(Position, Position(*self.vector(2.4))),
            lambda: self.world.add(Gravity(field=self.vector(3))),
        ]
        return self.pick(actions)()
