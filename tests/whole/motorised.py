"""Random machines that also have hinges, sliders, welds, gears, pulleys, drives and plugins.

python tests/whole/motorised.py 500        checks that many seeds
"""

import math
import sys
from pathlib import Path

import attrs
import numpy as np

sys.path.append(str(Path(__file__).parents[1]))
from newtonia import (
    Breakable,
    Constraint,
    Conveyor,
    Driven,
    Fixed,
    Force,
    Gear,
    Hinge,
    Mass,
    Motor,
    Orientation,
    Position,
    Radius,
    Rate,
    Rod,
    Rope,
    SimulationError,
    Slider,
    Spring,
    Weld,
    component,
    energy,
)
from whole.machines import Machine, check_seeds, length_of, own, point_on


@attrs.define
class Wave:
    size: float
    omega: float
    about: tuple | None = None

    def __call__(self, time):
        value = self.size * math.sin(self.omega * time)
        return value if self.about is None else (self.about[0] + value, self.about[1])


@component
class Blown:
    x: float
    y: float


class Wind(Force):
    requires = (Blown,)

    def force(self, bodies, time):
        return math.cos(5 * time) * np.column_stack([bodies.blown.x, bodies.blown.y])


@component
class Leak:
    share: float


class Leaking(Rate):
    requires = (Leak, Mass)

    def rate(self, bodies, time):
        return {Mass: -bodies.leak * bodies.mass}


@component
class Hoop:
    x: float
    y: float
    radius: float


class OnHoop(Constraint):
    requires = (Hoop,)
    friction = 0

    def error(self, bodies, time):
        return np.hypot(*self.gradient(bodies, time).T[:2]) ** 2 / 2 - bodies.hoop.radius**2 / 2

    def gradient(self, bodies, time):
        return bodies.position - np.column_stack([bodies.hoop.x, bodies.hoop.y, 0 * bodies.hoop.x])


class Motorised(Machine):
    """Every motor has a limit or is a plain effort, so that every scene is possible."""

    exponents, counts, duration = (0, 0, -6, -3, 3, 6), (3, 9), 1.0

    def __init__(self, seed, count=None):
        self.guides, self.held, self.axes = [], [], {}
        super().__init__(seed, count)
        rng, world = self.rng, self.world
        if len(self.guides) > 1 and rng.random() < 0.5:
            a, b = (self.guides[k] for k in rng.choice(len(self.guides), 2, replace=False))
            world.spawn(
                Gear(
                    a, b, rng.uniform(0.5, 2) * rng.choice([-1, 1]) * self.lever(a) / self.lever(b)
                )
            )
        for segment, *_ in world.query(Fixed) if "Friction(" in world.describe() else ():
            segment[Conveyor] = Conveyor(rng.normal(0, self.unit))
        self.add_plugin(rng.choice([b for b in self.bodies.values() if Fixed not in b] or [None]))
        pieces = {body: {body} for body in self.bodies.values()}
        for _, weld in world.query(Weld):
            whole = pieces[weld.a] | pieces.get(weld.b, set())
            pieces.update(dict.fromkeys(whole, whole))
        self.pivoted += [{a, b} for a, whole in pieces.items() for b in whole]
        self.pivoted += [{joint.a, joint.b} for _, joint, *_ in self.held]

    def add_plugin(self, body):
        rng, u, kind = self.rng, self.unit, self.rng.integers(12) if body else None
        if kind == 0:
            body[Blown] = Blown(*rng.normal(0, 5 * u, 2))
        elif kind == 1:
            body[Leak] = Leak(rng.uniform(-0.5, 0.5))
        elif kind == 2:
            arm = rng.uniform(0.2, 0.5, 2) * u
            body[Hoop] = Hoop(*body[Position].vector[:2] + arm, math.hypot(*arm))
        if kind in (0, 1, 2):
            self.world.add((Wind, Leaking, OnHoop)[kind]())

    def lever(self, guide):
        return self.unit if Hinge in guide else 1.0

    def add_link(self, a, b):
        rng, u, here = self.rng, self.unit, a[Position].vector
        there = b[Position].vector if b else np.add(here, [*rng.uniform(0.2, 0.5, 2) * u, 0])
        weight, kind = a[Mass].value * 9.81 * u, rng.integers(8)
        if kind == 0:
            link = self.add_joint(
                Hinge(a, b, at=(here + there) / 2, **self.fittings(weight * u, 1))
            )
            self.drive(link, "torque", weight * u, 1)
        elif kind == 1:
            axis = rng.normal(size=2)
            link = self.add_joint(Slider(a, b, axis=axis, **self.fittings(weight, 0.5 * u)))
            self.drive(link, "force", weight, u)
        elif kind == 2:
            link = self.add_joint(Weld(a, b))
        elif kind == 3:
            anchor = self.world.spawn(
                Driven(Wave(0.1 * u, rng.uniform(2, 20), (here[0], self.width)))
            )
            link = self.world.spawn(Spring(a, anchor, 40, damping=rng.choice([0, 0.5])))
        elif kind == 4:
            link = self.world.spawn(Rope(a, (here[0], self.width + u)))
            link[Motor] = Motor(speed=Wave(u, 3), limit=2 * weight)
        elif kind == 5:
            link = self.world.spawn(
                Rope(a, (here[0] + 0.1 * u, self.width + u), at_a=(0.1 * u, 0), wound=True)
            )
        elif kind == 6:  # over a wheel above the room, so that neither end can reach it
            top = Position(here[0] + 0.3 * u, self.width + 2 * u)
            wheel = self.world.spawn(top, Radius(0.3 * u), Fixed())
            link = self.world.spawn(Rope(a, (2 * self.width, 0), over=[wheel], friction=0))
        else:
            return super().add_link(a, b)
        if rng.random() < 0.25:
            link[Breakable] = Breakable(
                rng.uniform(1, 5) * weight, rng.choice([None, 0.3 * weight])
            )
        return None

    def add_joint(self, joint):
        link = self.world.spawn(joint)
        joint, point = link[type(joint)], getattr(joint, "at", joint.a[Position].vector)
        self.held.append(
            (link, joint, own(joint.a, point), own(joint.b, point), turn_between(joint))
        )
        if Slider in link and joint.b:
            self.axes[link] = joint.axis @ joint.b[Orientation].matrix
        self.guides += [link] * (Weld not in link)
        return link

    def fittings(self, effort, way):
        rng = self.rng
        stops = {
            "limits": tuple(rng.uniform(0, 1, 2) * (-way, way)),
            "restitution": rng.choice([0, 0.5]),
        }
        spring = {"stiffness": 2 * effort / way, "damping": rng.choice([0, 0.05]) * effort / way}
        choices = stops, spring, {"friction": 0.1 * effort}
        return {k: v for choice in choices if rng.random() < 0.4 for k, v in choice.items()}

    def drive(self, link, name, effort, way):
        rng = self.rng
        motors = [
            Motor(**{name: Wave(0.3 * effort, rng.uniform(2, 9))}),
            Motor(speed=rng.normal(0, way), limit=effort),
            Motor(position=Wave(0.3 * way, 4), limit=effort),
        ]
        if (k := rng.integers(6)) < len(motors):
            link[Motor] = motors[k]

    def run(self, duration):
        """A belt can wedge a body, which has no finite answer. The remedy must then work."""
        try:
            self.world.run(duration)
        except SimulationError as error:
            if "Stop the Conveyor" not in str(error):
                raise
            for _, belt in self.world.query(Conveyor):
                belt.speed = 0
            self.world.run(duration)

    def energy(self):
        """Less what has been supplied, so that it should never rise."""
        total = -energy(self.world).supplied
        for link, joint, *_ in self.held:
            if link.alive and Weld not in link:
                total += joint.stiffness * coordinate(joint) ** 2 / 2
        return total + super().energy()

    def widest_joint(self):
        errors = [abs(length_of(rod) - rod.length) for _, rod in self.world.query(Rod)]
        ropes = [rope for _, rope in self.world.query(Rope) if not (rope.wound or rope.over)]
        errors += [length_of(rope) - rope.length for rope in ropes]
        for _, hoop, place in self.world.query(Hoop, Position):
            errors.append(abs(math.hypot(place.x - hoop.x, place.y - hoop.y) - hoop.radius))
        for link, joint, on_a, on_b, turn in (held for held in self.held if held[0].alive):
            apart = np.subtract(point_on(joint.a, on_a), point_on(joint.b, on_b))
            if Slider in link:
                axis = joint.axis if joint.b is None else rotated(joint.b, self.axes[link])
                apart = np.cross(apart, axis) / np.linalg.norm(axis)
            errors.append(np.linalg.norm(apart))
            if Hinge not in link:
                errors.append(self.unit * abs(math.sin(turn_between(joint) - turn)))
            if Weld not in link and joint.limits:
                past = max(joint.limits[0] - coordinate(joint), coordinate(joint) - joint.limits[1])
                errors.append(past * self.lever(link))
        return max(errors, default=0)


def rotated(body, vector):
    return body[Orientation].matrix @ vector


def turn_between(joint):
    return joint.a[Orientation].angle - (joint.b[Orientation].angle if joint.b else 0)


def coordinate(joint):
    return joint.angle if isinstance(joint, Hinge) else joint.distance


if __name__ == "__main__":
    check_seeds(Motorised)
