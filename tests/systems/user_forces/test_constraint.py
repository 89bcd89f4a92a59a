"""`Constraint` plugins: surfaces and curves of a user's own."""

import math

import numpy as np
import pytest
from scipy.special import ellipk

from newtonia import (
    Collision,
    Constraint,
    Gravity,
    Integrator,
    Position,
    Radius,
    Rod,
    SceneError,
    SimulationError,
    Velocity,
    WallBounce,
    World,
    compiled,
    component,
    energy,
    forces,
)
from systems.machines.parts import G, assert_account_closes, body, near, shop


@component
class Bead:
    pass


class OnSphere(Constraint):
    requires = (Bead,)
    one_sided = True

    def error(self, bodies, time):
        return np.linalg.norm(bodies.position, axis=1) - 1


class WithGradient(OnSphere):
    def gradient(self, bodies, time):
        return bodies.position / np.linalg.norm(bodies.position, axis=1)[:, None]


class Compiled(OnSphere):
    @compiled
    def error(self, bodies, time):
        return (bodies.position**2).sum(axis=1) - 1

    @compiled
    def gradient(self, bodies, time):
        return 2 * bodies.position


def surface(function, one_sided=False, **more):
    members = {"error": lambda _, b, time: function(*b.position.T, time), "one_sided": one_sided}
    return type("Surface", (Constraint,), members | more)()


@pytest.mark.parametrize("kind", [OnSphere, WithGradient, Compiled])
def test_a_bead_leaves_a_sphere_at_two_thirds_of_its_height(kind):
    world = World(Gravity(field=(0, -G)), kind(), Integrator())
    bead = body(world, (0, 1), 2.0, Bead(), v=(6e-5, 0, 8e-5))
    world.run(9, until=lambda: bead[Position].y <= 0.9)
    assert np.linalg.norm(forces(bead)[kind]) == near(2 * G * 0.7)
    world.run(1)
    assert math.hypot(bead[Velocity].x, bead[Velocity].z) == near(2 / 3 * math.sqrt(2 * G / 3))
    assert_account_closes(world)


@pytest.mark.parametrize(("size", "offset"), [(1, 0), (1e-6, 0), (1e6, 0), (0.01, 100)])
def test_a_bead_on_a_circle_is_a_pendulum_at_any_size(size, offset):
    hoop = surface(lambda x, y, z, t: np.hypot(x - offset, y) - size)
    world = World(Gravity(field=(0, -G * size)), hoop, Integrator())
    bead = body(world, (offset + size, 0))
    world.run(2 * ellipk(0.5) / math.sqrt(G))
    assert (bead[Position].vector - (offset, 0, 0)) / size == near([-1, 0, 0], 1e-7)


def test_two_conditions_make_a_helix():
    helix = surface(lambda x, y, z, t: np.column_stack([x - np.cos(5 * y), z - np.sin(5 * y)]))
    world = World(Gravity(field=(0, -G)), helix, Integrator())
    beads = [
        world.spawn(Position(math.cos(5 * y), y, math.sin(5 * y)), Velocity(0, 0)) for y in (0, 1)
    ]
    world.run(1)
    assert [bead[Position].y for bead in beads] == near([-G / 52, 1 - G / 52])


def test_a_turning_rod_flings_its_bead_out_and_pays_for_it():
    world = World(surface(lambda x, y, z, t: y * np.cos(2 * t) - x * np.sin(2 * t)), Integrator())
    bead = body(world, (1, 0), v=(0, 2))
    world.run(1)
    assert math.hypot(*bead[Position].vector) == near(math.cosh(2))
    assert energy(world).supplied == near(4 * math.sinh(2) ** 2)


def test_a_ball_falls_through_the_centre_of_a_hollow_sphere_and_rests_in_it():
    world = shop(surface(lambda x, y, z, t: 1 - np.sqrt(x * x + y * y + z * z), True), g=G)
    ball = body(world)
    world.run(1)
    assert (ball[Position].y, energy(world).dissipated) == near((-1, G))


def test_it_is_solved_together_with_joints_and_contacts():
    wall = surface(lambda x, y, z, t: x, requires=(Bead,))
    world = shop(wall, WallBounce(bottom=-0.1, right=0.7), Collision(), g=G)
    top, foot = body(world, (0, 0.8), 2.0, Bead()), body(world, (0.6, 0), 1.0, Radius(0.1))
    rod = world.spawn(Rod(top, foot))
    world.run(0.2)
    assert rod[Rod].tension == near(-2.5 * G)
    assert forces(foot).normal == near([-1.5 * G, 3 * G, 0])


@pytest.mark.parametrize(
    ("plugin", "message"),
    [
        (surface(lambda x, y, z, t: float(x[0])), r"single number, but must return shape \(1,\)"),
        (surface(lambda x, y, z, t: y * y), "no slope where entity 1 is"),
        (surface(lambda x, y, z, t: np.log(y - 1)), "gave NaN or infinity for entity 1"),
        (surface(lambda x, y, z, t: y, gradient=lambda s, b, t: b.position), "not the slope"),
        (surface(lambda x, y, z, t: y, gradient=lambda s, b, t: b.mass), r"shape \(1, 3\)"),
        (surface(lambda x, y, z, t: y / (1 // (1 + int(t > 0.51)))), "NaN or infinity"),
        (surface(lambda x, y, z, t: y + math.sqrt(0.5 - t) * 0), "Surface.error raised ValueError"),
    ],
)
def test_mistakes_are_named_and_the_body_stays_on_its_last_good_step(plugin, message):
    world = World(plugin, Integrator())
    bead = body(world, (1, 0), v=(1, 0))
    with pytest.raises(SimulationError, match=message), np.errstate(all="ignore"):
        world.run(1)
    assert bead[Position].vector == near([1 + world.time, 0, 0])


def test_a_constraint_on_the_velocity_is_refused():
    class Skate(Constraint):
        def error(self, bodies, time):
            return bodies.velocity[:, 1]

    world = World(Skate(), Integrator())
    body(world)
    with pytest.raises(SceneError, match="reads the velocity"):
        world.step()
