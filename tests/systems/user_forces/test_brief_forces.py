"""A push of a quarter of a millisecond, a narrow region and a jump are all met exactly."""

import math

import numpy as np
import pytest
from scipy.interpolate import interp1d

from builders import bits, is_approximate
from newtonia import (
    Collision,
    Curve,
    Force,
    Gravity,
    Hinge,
    Inertia,
    Integrator,
    Joints,
    Mass,
    Motor,
    PairForce,
    Position,
    Radius,
    RigidRotation,
    Rod,
    Velocity,
    WallBounce,
    World,
    compiled,
    component,
    energy,
    record,
)

BRIEF = 0.00026


def pulses(start):
    """Each has an area of 1."""
    corners, heights = [start, start + BRIEF, start + 2 * BRIEF], [0, 1 / BRIEF, 0]
    table = interp1d(corners, heights, bounds_error=False, fill_value=0)
    return {
        "square": lambda t: 1 / BRIEF if start <= t < start + BRIEF else 0.0,
        "bell": lambda t: math.exp(-(((t - start) / BRIEF) ** 2)) / (BRIEF * math.sqrt(math.pi)),
        "tent": lambda t: max(0.0, 1 - abs(t - start) / BRIEF) / BRIEF,
        "table": lambda t: float(np.interp(t, corners, heights)),
        "opaque": lambda t: float(table(t)),
    }


@component
class Struck:
    pass


def bat(pulse):
    class Bat(Force):
        requires = (Struck,)

        def force(self, bodies, time):
            return np.tile((pulse(time), 0.0), (len(bodies), 1))

    return Bat()


@pytest.mark.parametrize("shape", list(pulses(0)))
@pytest.mark.parametrize("start", [0.0071, 0.25, 0.4123])
def test_a_bat_gives_its_whole_impulse(shape, start):
    world = World(bat(pulses(start)[shape]), Integrator())
    ball = world.spawn(Position(0, 0), Velocity(0, 0), Mass(0.5), Struck())
    world.run(0.5)
    assert ball[Velocity].x == pytest.approx(2, rel=1e-8)
    assert energy(world).supplied == pytest.approx(1, rel=1e-8)


@pytest.mark.parametrize("solver", ["auto", "substeps"])
def test_a_bat_hits_a_ball_that_lies_on_a_floor(solver):
    systems = Gravity(field=(0, -10)), WallBounce(bottom=0, restitution=0), Integrator()
    world = World(bat(pulses(0.2071)["square"]), *systems, solver=solver)
    ball = world.spawn(Position(0, 0.1), Velocity(0, 0), Mass(0.5), Radius(0.1), Struck())
    world.run(0.5)
    assert ball[Velocity].x == pytest.approx(2, rel=1e-2 if is_approximate(world) else 1e-8)


def test_a_bat_hits_one_star_of_a_cloud():
    world = World(Gravity(G=1), bat(pulses(0.2071)["square"]), Integrator())
    ball = world.spawn(Position(99, 99), Velocity(0, 0), Mass(0.5), Struck())
    world.spawn_many({Position: world.rng.normal(size=(200, 3)), Velocity: (0, 0), Mass: 0.01})
    world.run(0.5)
    assert ball[Velocity].x == pytest.approx(2, rel=1e-2)


def test_a_bat_hits_a_pendulum():
    world = World(bat(pulses(1.2071)["square"]), Joints(), Integrator())
    bob = world.spawn(Position(0, -1), Velocity(0, 0), Mass(0.5), Struck())
    world.spawn(Rod(bob, (0, 0)))
    world.run(2)
    assert bob[Velocity].speed == pytest.approx(2, rel=1e-6)


class Plank(Force):
    dissipative = True

    def force(self, bodies, time):
        x = bodies.position[:, 0]
        return np.outer(np.where((x > 13) & (x < 13.1), -2500.0, 0.0), np.array([1.0, 0.0]))


class CompiledPlank(Plank):
    force = compiled(
        lambda self, bodies, time: np.outer(
            np.where(np.abs(bodies.position[:, 0] - 13.05) < 0.05, -2500.0, 0.0),
            np.array([1.0, 0.0]),
        )
    )


@pytest.mark.parametrize("plank", [Plank, CompiledPlank])
@pytest.mark.parametrize("start", [0, 1.7, 3.3])
def test_a_bullet_is_slowed_by_a_plank(plank, start):
    world = World(plank(), Integrator())
    bullet = world.spawn(Position(start, 0), Velocity(300, 0), Mass(0.01))
    world.run(0.2)
    assert bullet[Velocity].x == pytest.approx(200, rel=1e-8)


def test_two_bodies_cross_a_thin_shell_of_their_force():
    class Shell(PairForce):
        def force(self, a, b, r):
            return np.where(abs(r - 1) < 0.01, 600.0, 0.0)

    world = World(Shell(), Integrator())
    world.spawn(Position(0, 0), Velocity(0, 0), Mass(1e12))
    ball = world.spawn(Position(0.5, 0), Velocity(40, 0), Mass(0.1))
    world.run(0.5)
    assert ball[Velocity].x == pytest.approx(math.sqrt(40**2 + 2 * 600 * 0.02 / 0.1), rel=1e-8)


def test_a_potential_that_is_on_for_a_moment_is_booked():
    class Flash(Force):
        def force(self, bodies, time):
            return np.array([[1000.0 * (0.2071 < time < 0.2081), 0]])

        def potential(self, bodies, time):
            return -1000.0 * (0.2071 < time < 0.2081) * bodies.position[:, 0]

    world = World(Flash(), Integrator())
    world.spawn(Position(0, 0), Velocity(1, 0), Mass(1))
    world.run(0.5)
    assert (energy(world).supplied, energy(world).error) == pytest.approx((1.5, 0), abs=1e-7)


def test_a_pulse_that_a_variable_announces_is_met():
    planned = {"start": 1e9}
    world = World(bat(lambda t: 1000.0 * (0 < t - planned["start"] < 0.001)), Integrator())
    ball = world.spawn(Position(0, 0), Velocity(1, 0), Mass(1), Struck())
    world.run(20)
    planned["start"] = 20.3
    world.run(1)
    assert ball[Velocity].x == pytest.approx(2, rel=1e-7)


def test_a_table_need_only_last_for_the_run():
    table = np.ones(21)
    world = World(bat(lambda t: table[math.floor(t * 10)]), Integrator())
    ball = world.spawn(Position(0, 0), Velocity(0, 0), Mass(1), Struck())
    world.run(2)
    assert ball[Velocity].x == pytest.approx(2, rel=1e-9)


def test_the_bits_do_not_depend_on_how_the_run_is_split():
    whole = World(Plank(), Gravity(field=(0, -10)), Integrator())
    whole.spawn(Position(0, 0), Velocity(300, 0), Mass(0.01))
    split = whole.copy()
    whole.run(0.2)
    for _ in range(12):
        split = split.copy()
        split.step()
    assert bits(split) == bits(whole)


@pytest.mark.parametrize("shape", list(pulses(0)))
def test_a_motor_gives_its_whole_impulse(shape):
    world = World(Joints(), RigidRotation(), Integrator())
    wheel = world.spawn(Position(0, 0), Velocity(0, 0), Mass(1), Inertia(0.5))
    axle = world.spawn(Hinge(wheel, at=(0, 0)), Motor(torque=pulses(0.4123)[shape]))
    world.run(0.5)
    assert axle[Hinge].speed == pytest.approx(2, rel=1e-8)


@pytest.mark.parametrize(
    "bump",
    [
        lambda x: 0.1 * math.cos(x / 0.3 * math.pi) ** 2 if abs(x) < 0.15 else 0.0,
        lambda x: 0.1 * math.exp(-((x / 0.1) ** 2)),
    ],
)
def test_a_long_road_keeps_its_speed_bump(bump):
    world = World(Gravity(field=(0, -9.81)), Collision(0), Integrator())
    world.spawn(Curve.graph(lambda x: bump(x - 731.4), 0, 2000))
    bead = world.spawn(Position(730.7, 0), Velocity(1.45, 0), Mass(1))
    heights = record(world, 1.2, 0.005, y=lambda: bead[Position].y)["y"]
    assert heights.max() > 0.099
