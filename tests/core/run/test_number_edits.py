"""A number that is edited in place must act just as it would in a plan that was built afresh."""

import gc
import math
import sys
import tracemalloc

import attrs
import numpy as np
import pytest

from newtonia import (
    Collision,
    Drag,
    Force,
    Friction,
    Gravity,
    Inertia,
    Integrator,
    Joints,
    Mass,
    PairForce,
    Pivot,
    Position,
    Radius,
    RigidRotation,
    Rod,
    Spring,
    Springs,
    System,
    Velocity,
    WallBounce,
    World,
    compiled,
    component,
    energy,
)
from newtonia.core.world.access import simulation_of


@component
class Charge:
    value: float


@attrs.define
class Field(Force):
    strength: float = 2.0
    requires = (Charge,)

    def force(self, bodies, time):
        return np.outer(bodies.charge * bodies.mass, (self.strength, 0, 0))

    def potential(self, bodies, time):
        return -self.strength * bodies.charge * bodies.mass * bodies.position[:, 0]


@attrs.define
class Repulsion(PairForce):
    strength: float = 2.0
    requires = (Charge,)

    @compiled
    def force(self, a, b, r):
        return self.strength * a.charge * b.charge / r**2


def weights(*systems):
    world = World(*systems, Integrator(), dt=1 / 64)
    a = world.spawn(Position(0, 1), Velocity(1.6, 0), Mass(1), Radius(0.2), Charge(1))
    b = world.spawn(Position(1.2, 1), Velocity(0, 0.3), Mass(2), Radius(0.2), Charge(1))
    return world, a, b


def sprung():
    world, a, b = weights(Springs(), Gravity(field=(0, -3)), Drag(0.2), Field(), Repulsion())
    return world, a, world.spawn(Spring(a, b, 30, damping=0.5))


def bouncing():
    world, a, b = weights(
        Gravity(field=(0, -9)), Collision(0.8), WallBounce(bottom=0), Friction(0.3), Field(0.5)
    )
    b[Velocity].x = -0.6  # so that they meet, and their masses matter
    return world, a, b


def flying():
    world, a, b = weights(Gravity(field=(0, -1)), Collision(0.8))
    del a[Charge], b[Charge]
    return world, a, b


def swinging():
    world, a, b = weights(Gravity(field=(0, -9)), Joints(), RigidRotation(), Field())
    a[Inertia] = Inertia.disc(1, 0.2)
    world.spawn(Pivot(a, at=(0, 1.5)))
    world.spawn(Rod(a, b))
    return world, a, b


def orbiting():
    return weights(Gravity(G=0.3, softening=0.5), Field(0))


def setter(kind, name, value):
    def edit(world, *bodies):
        holder = next((body[kind] for body in bodies if kind in body), None)
        setattr(holder or world.system(kind), name, value)

    return edit


EDITS = [
    *[(scene, Mass, "value", 3.5) for scene in (sprung, bouncing, flying, swinging, orbiting)],
    (sprung, Spring, "stiffness", 45),
    (sprung, Spring, "rest_length", 0.7),
    (sprung, Spring, "damping", 2),
    (sprung, Charge, "value", -0.3),
    (sprung, Field, "strength", -1),
    (sprung, Repulsion, "strength", 7),
    (sprung, Drag, "quadratic", 0.4),
    (sprung, Drag, "wind", (3, 1)),
    (sprung, Gravity, "field", (1, 2)),
    (bouncing, Gravity, "field", (1, -4)),
    (bouncing, Friction, "kinetic", 0.05),
    (bouncing, WallBounce, "restitution", 0.2),
    (flying, Collision, "restitution", 0.1),
    (orbiting, Gravity, "G", 0.9),
]


@pytest.mark.parametrize(("scene", "kind", "name", "value"), EDITS)
def test_an_edit_keeps_the_plan_and_acts_as_in_a_new_one(scene, kind, name, value):
    (world, *bodies), (rebuilt, *others), (unedited, *_) = scene(), scene(), scene()
    for each in (world, rebuilt, unedited):
        each.run(0.25)
    plan = simulation_of(world).engine.plan
    setter(kind, name, value)(world, *bodies)
    setter(kind, name, value)(rebuilt, *others)
    rebuilt.spawn().destroy()
    twin = world.copy()
    for each in (world, rebuilt, unedited, twin):
        each.run(1.5)
    found = world.array(Position)
    assert simulation_of(world).engine.plan is plan
    assert found.tobytes() == twin.array(Position).tobytes()
    assert found == pytest.approx(rebuilt.array(Position), abs=1e-9)
    assert found != pytest.approx(unedited.array(Position), abs=1e-4)
    assert energy(world).supplied == pytest.approx(energy(rebuilt).supplied, abs=1e-8)
    assert abs(energy(world).error) < 1e-8


def test_a_damper_or_drag_that_starts_from_nothing_is_noticed():
    world = World(Springs(), Drag(0), Integrator("verlet"), dt=1e-3)
    body = world.spawn(Position(1, 0), Velocity(1, 0), Mass(1))
    spring = world.spawn(Spring(body, (0, 0), 0))
    world.run(1)
    spring[Spring].damping = 2
    world.run(1)
    world.system(Drag).linear = 1
    world.run(1)
    assert body[Velocity].x == pytest.approx(math.exp(-5), rel=1e-5)


def test_the_step_follows_a_spring_that_a_rule_stiffens():
    class Stiffen(System):
        def process(self, dt):
            spring[Spring].stiffness = min(1e6, 1.05 * spring[Spring].stiffness)

    world = World(Springs(), Integrator("verlet"), Stiffen())
    body = world.spawn(Position(1, 0), Velocity(0, 0), Mass(1))
    spring = world.spawn(Spring(body, (0, 0), 1, rest_length=0.99))
    for _ in range(400):
        world.step()
        assert world.dt * math.sqrt(spring[Spring].stiffness) < 1.1 / 32


@pytest.mark.parametrize("kind", [Mass, Radius])
def test_memory_stays_flat_under_an_edit_at_every_step(kind):
    class Edit(System):
        def process(self, dt):
            bodies[0][kind].value += 1e-6

    world = World(Gravity(field=(0, -1)), Drag(0.1), Integrator("verlet"), Edit())
    parts = {Position: np.zeros((2000, 2)), Velocity: (1, 0), Mass: 1, Radius: 1}
    bodies, held = world.spawn_many(parts), []
    tracemalloc.start()
    for _ in range(4):
        world.run(40 * world.dt)
        gc.collect()
        sys._clear_type_cache()  # each call of a kernel leaves a name there, up to 4,096 of them
        held.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert np.diff(held).min() < 1_000  # a leak shows in each, unlike Python's own tables
