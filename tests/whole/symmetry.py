"""A machine moves alike when it is turned, shifted, rescaled and spawned in another order.

python tests/whole/symmetry.py 500        checks that many seeds
"""

import math
import sys
from pathlib import Path

import attrs
import numpy as np

sys.path.append(str(Path(__file__).parents[1]))
import newtonia as nt
from newtonia.core.world.access import simulation_of
from whole.machines import any_fall_together, check_seeds
from whole.motorised import Blown, Hoop, Leak, Motorised, Wave

DURATION, NUDGE = 0.4, 1e-9

# The change of place that is allowed, exact and approximated. A shock is cut off at 1e-7 of its
# speed, so two exact runs can part by some 1e-7 of a cell after each.
EXACT, APPROXIMATED = 1e-6, 0.1

# The power of length in each field. A link's others are named in `Frame.component`.
POWERS = {
    nt.Inertia: dict.fromkeys(("xx", "yy", "zz"), 2),
    nt.Radius: {"value": 1},
    nt.Box: {"width": 1, "height": 1},
    nt.Polygon: {"vertices": 1},
    nt.Segment: {"start": 1, "end": 1},
    nt.Conveyor: {"speed": 1},
    nt.Breakable: {"force": 1, "impulse": 1},
    nt.Spring: {"rest_length": 1, "at_a": 1},
    nt.Rod: {"length": 1, "at_a": 1},
    nt.Rope: {"length": 1, "at_a": 1},
    nt.Hinge: {"stiffness": 2, "damping": 2, "friction": 2},
    nt.Slider: {"limits": 1, "friction": 1},
    nt.Motor: dict.fromkeys(("speed", "position", "force", "limit"), 1),
}
KINDS = (
    *(nt.Position, nt.Orientation, nt.Velocity, nt.AngularVelocity, nt.Mass, nt.Fixed, nt.Driven),
    *(nt.Pivot, nt.Weld, nt.Gear, Blown, Hoop, Leak, *POWERS),
)


@attrs.define
class Frame:
    angle: float = 0.0
    shift: tuple = (0.0, 0.0)
    scale: float = 1.0

    def vector(self, v):
        return self.parts(complex(v[0], v[1]) * self.scale * np.exp(1j * self.angle))

    def point(self, p):
        return tuple(np.add(self.vector(p), self.shift))

    def back(self, p):
        return complex(p[0] - self.shift[0], p[1] - self.shift[1]) / complex(*self.vector((1, 0)))

    def parts(self, z):
        return z.real, z.imag

    def scaled(self, value, power):
        if isinstance(value, Wave):
            return attrs.evolve(value, size=value.size * self.scale**power)
        return None if value is None else np.multiply(value, self.scale**power)

    def component(self, entity, kind, twins):
        old = entity[kind]
        if kind in (nt.Position, nt.Velocity, Blown):
            return kind(*(self.point if kind is nt.Position else self.vector)((old.x, old.y)))
        if kind is nt.Orientation:
            return kind(old.angle + self.angle)
        if kind is nt.Driven:
            return kind(lambda time: self.point(old.position(time)))
        if kind is Hoop:
            return kind(*self.point((old.x, old.y)), old.radius * self.scale)
        if kind is nt.Inertia:
            return kind(*(self.scale**2 * moment for moment in (old.xx, old.yy, old.zz)))
        powers = POWERS.get(kind, {})
        if kind is nt.Motor and nt.Hinge in entity:
            powers = {"torque": 2, "limit": 2}
        elif kind is nt.Gear:
            powers = {"ratio": (nt.Slider in old.b) - (nt.Slider in old.a)}
        new = {name: self.scaled(getattr(old, name), power) for name, power in powers.items()}
        for name in ("a", "b", "at"):
            if (end := getattr(old, name, None)) is not None:
                new[name] = twins[end] if isinstance(end, nt.Entity) else self.point(end)
        if kind is nt.Rope:
            new["over"] = [twins[wheel] for wheel in old.over]
        if kind is nt.Slider:
            new["axis"] = self.vector(old.axis)
        return attrs.evolve(old, **new)

    def system(self, old):
        if isinstance(old, nt.Gravity):
            return nt.Gravity(field=self.vector(old.field))
        if isinstance(old, nt.Drag):
            return nt.Drag(old.linear, old.quadratic / self.scale)
        return attrs.evolve(old) if attrs.has(type(old)) else type(old)()


def rebuilt(machine, frame, rng=None, nudge=0.0):
    """Segments stand in for the walls, which cannot be turned. Gives the world and its bodies."""
    old, width, twins = machine.world, machine.width, {}
    systems = simulation_of(old).systems
    world = nt.World(*(frame.system(s) for s in systems if not isinstance(s, nt.WallBounce)))
    corners = [frame.point(p) for p in ((0, 0), (width, 0), (width, width), (0, width))]
    for k in range(4):
        world.spawn(nt.Position(0, 0), nt.Segment(corners[k - 1], corners[k]), nt.Fixed())
    entities = list(simulation_of(old).store.entities.values())
    order = rng.permutation(len(entities)) if rng else range(len(entities))

    def stage(entity):
        return 0 if nt.Position in entity else 2 if nt.Gear in entity else 1

    for entity in sorted((entities[k] for k in order), key=stage):
        parts = [frame.component(entity, kind, twins) for kind in KINDS if kind in entity]
        twins[entity] = world.spawn(*parts)
    bodies = [twins[body] for body in machine.bodies.values() if nt.Fixed not in body]
    for k, body in enumerate(bodies):
        body[nt.Velocity].vector += nudge * np.array([math.cos(k), math.sin(k), 0])
    return world, bodies


def places(machine, frame, **options):
    world, bodies = rebuilt(machine, frame, **options)
    blows = []
    world.on(nt.Impact, blows.append)
    world.run(DURATION)
    found = np.array([frame.back(body[nt.Position].vector) for body in bodies]) / machine.unit
    is_open = any_fall_together(blows, frame.scale * machine.unit)
    return found, is_open or "Approximate" in world.describe()


def broken_symmetry(seed, kind=Motorised):
    """The change may be what a nudge of NUDGE makes, since chaos magnifies rounding as well."""
    machine, rng = kind(seed), np.random.default_rng([seed, 1])
    scale = 10 ** rng.uniform(-2, 2)
    shift = rng.uniform(-9, 9, 2) * scale * machine.unit
    plain, approximate = places(machine, Frame())
    moved, also = places(machine, Frame(rng.uniform(0, math.tau), shift, scale), rng=rng)
    change = np.abs(moved - plain).max(initial=0)
    limit = APPROXIMATED if approximate or also else EXACT
    if change > limit:
        nudged, _ = places(machine, Frame(), nudge=NUDGE * machine.unit)
        limit += np.abs(nudged - plain).max()
    return {"symmetry": float(f"{change / limit:.3g}")} if not change <= limit else {}


if __name__ == "__main__":
    check_seeds(Motorised, broken_symmetry)
