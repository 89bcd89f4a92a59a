"""A user's Force: what it is given, how it moves bodies, and how its energy is booked."""

import dataclasses
import math

import attrs
import numpy as np
import pytest
from pytest import approx

from builders import Well, one_body
from newtonia import (
    AngularVelocity,
    Fixed,
    Force,
    Inertia,
    Integrator,
    Mass,
    Orientation,
    Position,
    Radius,
    RigidRotation,
    SceneWarning,
    Velocity,
    World,
    component,
    energy,
)


@component
class Tank:
    mass: float
    valves: int = 2
    open: bool = True
    nozzle: tuple = (0, 1, 0)


@component
class Chosen:
    pass


@dataclasses.dataclass
class DataWell(Force):
    k: float

    def force(self, bodies, time):
        return -self.k * bodies.position[:, :2]


class PlainWell(Force):
    def __init__(self, k):
        self.k = k

    def force(self, bodies, time):
        return [[-self.k * x, -self.k * y] for x, y, _ in bodies.position]


@pytest.mark.parametrize("kind", [Well, DataWell, PlainWell])
def test_any_kind_of_class_gives_the_oscillation_and_follows_its_field(kind):
    world, body = one_body(well := kind(8), Integrator(), mass=2)
    world.run(math.pi)
    assert body[Position].x == approx(1, abs=1e-10)
    well.k = 2
    world.run(1)
    assert body[Position].x == approx(math.cos(1), abs=1e-10)
    assert abs(energy(world).error) < 1e-10


def test_it_acts_on_the_moving_bodies_that_have_what_it_requires():
    class Jet(Force):
        requires = (Chosen, Tank)

        def force(self, bodies, time):
            tank = bodies.tank
            assert (len(bodies), tank.valves.dtype.kind, tank.open.dtype.kind) == (2, "i", "b")
            return (tank.mass * tank.valves * tank.open * bodies.radius)[:, None] * tank.nozzle

    world = World(Jet(), Integrator())
    moving = Position(0, 0), Velocity(0, 0), Mass(2)
    first = world.spawn(*moving, Chosen(), Tank(3), Radius(1))
    world.spawn(*moving, Tank(3))
    world.spawn(*moving, Chosen(), Tank(3), Fixed())
    world.spawn(*moving, Chosen(), Tank(5, 1, nozzle=(1, 0, 0)), Radius(2))
    world.run(1)
    first[Radius].value = 2
    world.run(1)
    assert world.array(Velocity) == approx(np.array([[0, 9, 0], [0] * 3, [0] * 3, [10, 0, 0]]))


@pytest.mark.parametrize(
    ("method", "order"),
    [("euler", 1), ("symplectic-euler", 1), ("verlet", 2), ("rk4", 4), ("yoshida", 4)],
)
def test_each_method_keeps_its_order_when_the_force_reads_velocity_and_time(method, order):
    def through_a_closure(bodies, time):  # so that only running it shows the velocity is read
        return np.array([[math.sin(time), 0, 0]]) - bodies.velocity

    class Driven(Force):
        def force(self, bodies, time):
            return through_a_closure(bodies, time)

    def error(dt):
        world, body = one_body(Driven(), Integrator(method), v=1, dt=dt)
        world.run(1)
        return abs(body[Velocity].x - (1.5 / math.e + (math.sin(1) - math.cos(1)) / 2))

    assert math.log2(error(1 / 32) / error(1 / 64)) == approx(order, abs=0.2)


@pytest.mark.parametrize("lossy", [False, True])
def test_work_is_booked_as_supplied_or_dissipated(lossy):
    class Brake(Force):
        dissipative = lossy

        def force(self, bodies, time):
            return -bodies.velocity

    world, _ = one_body(Brake(), Integrator(), v=2)
    world.run(1)
    lost, account = 2 * (1 - math.exp(-2)), energy(world)
    assert (account.dissipated, account.supplied) == approx((lost, 0) if lossy else (0, -lost))


def test_a_wrong_potential_shows_in_the_error():
    class Wrong(Well):
        def potential(self, bodies, time):
            return 2 * super().potential(bodies, time) + 0 * time

    world, _ = one_body(Wrong(1), Integrator())
    world.run(math.pi / 2)
    assert energy(world).error == approx(-0.5)


@attrs.define
class Field(Force):
    strength: object

    def force(self, bodies, time):
        return np.tile([self.strength(time), 0], (len(bodies), 1))

    def potential(self, bodies, time):
        return -self.strength(time) * bodies.position[:, 0]


def test_a_changing_potential_supplies_its_slope():
    world, _ = one_body(Field(math.sin), Integrator(), x=0)
    world.run(2)
    # x = t − sin t, and the supply is −∫ x cos t dt.
    expected = -(2 * math.sin(2) + math.cos(2) - 1 - math.sin(2) ** 2 / 2)
    assert energy(world).supplied == approx(expected, abs=1e-9)


@pytest.mark.parametrize("start", [1.0, 0.7123])
@pytest.mark.parametrize("test", [float.__ge__, float.__gt__])
def test_a_field_that_is_switched_on_supplies_its_jump(start, test):
    world, body = one_body(Field(lambda t: 3.0 * test(t, start)), Integrator(), x=2, v=1)
    world.run(2)
    assert body[Velocity].x == approx(1 + 3 * (2 - start), rel=1e-9)
    assert energy(world).supplied == approx(-3 * (2 + start), rel=1e-9)


@attrs.define
class Torsion(Force):
    requires = (Inertia,)

    def torque(self, bodies, time):
        return -8 * bodies.orientation.angle[:, None] * np.array([0, 0, 1])

    def potential(self, bodies, time):
        return 4 * bodies.orientation.angle**2


@pytest.mark.parametrize("moving", [(Velocity(1, 0), Mass(1)), ()])
def test_a_torque_swings_a_torsion_pendulum(moving):
    world = World(Torsion(), Integrator(), RigidRotation())
    body = world.spawn(Position(0, 0), Inertia(2), Orientation(0.5), *moving)
    world.run(3)
    assert body[Orientation].angle == approx(0.5 * math.cos(6), abs=1e-9)
    assert abs(energy(world).error) < 1e-9


def test_a_force_along_a_spinning_nose_sees_it_turn_within_the_step():
    class Nose(Force):
        def force(self, bodies, time):
            return bodies.orientation.matrix[:, :, 0]

    world = World(Nose(), Integrator(), RigidRotation())
    body = world.spawn(Position(0, 0), Velocity(0, 0), Mass(1), Inertia(1), AngularVelocity(5))
    world.run(1)
    assert body[Velocity].vector == approx([math.sin(5) / 5, (1 - math.cos(5)) / 5, 0], abs=1e-9)


def test_a_torque_on_bodies_that_cannot_spin_is_doubted():
    class Twist(Force):
        def torque(self, bodies, time):
            return np.ones_like(bodies.position)

    with pytest.warns(SceneWarning, match="Give them an Inertia"):
        one_body(Twist(), Integrator())[0].step()


@pytest.mark.parametrize("method", ["auto", "verlet"])
@pytest.mark.parametrize("start", [(1e-10, 0), (0, 500)])
def test_an_atom_in_si_gets_a_step_of_its_own(method, start):
    omega, mass = 1e13, 6.6e-26
    world, _ = one_body(
        Well(mass * omega**2), Integrator(method), x=start[0], v=start[1], mass=mass
    )
    assert 0.01 < world.dt * omega <= 0.25
    world.run(1e-12)
    x = start[0] * math.cos(10) + start[1] / omega * math.sin(10)
    assert world.array(Position)[0, 0] == approx(x, rel=1e-3, abs=0)


def test_a_students_own_gravity_takes_the_earth_round_in_si():
    mu, au = 1.32712440018e20, 1.495978707e11

    class Sun(Force):
        def force(self, bodies, time):
            r = np.linalg.norm(bodies.position, axis=1, keepdims=True)
            return -mu * bodies.mass[:, None] * bodies.position / r**3

    world = World(Sun(), Integrator())
    earth = world.spawn(Position(au, 0), Velocity(0, math.sqrt(mu / au)), Mass(6e24))
    assert 1e4 < world.dt < 3e5
    world.run(2 * math.pi * math.sqrt(au**3 / mu))
    assert earth[Position].vector / au == approx([1, 0, 0], abs=1e-9)


@pytest.mark.parametrize(
    "law", [lambda b: -1e-9 * b.position, lambda b: -np.sign(b.velocity - [1, 0, 0])]
)
def test_a_feeble_or_jumping_force_leaves_an_everyday_step_alone(law):
    class Odd(Force):
        def force(self, bodies, time):
            return law(bodies)

    assert one_body(Odd(), Integrator("rk4"), v=1)[0].dt == 1 / 60


def test_a_stated_time_scale_sets_the_step_and_warns_of_a_long_one():
    class Stated(Well):
        def time_scale(self, bodies):
            return np.sqrt(bodies.mass / self.k)

    assert 1e-3 / 64 < one_body(Stated(1e6), Integrator())[0].dt <= 1e-3 / 32
    for kind in (Stated, Well):
        with pytest.warns(SceneWarning, match="safe step"):
            one_body(kind(1e6), Integrator("verlet"), dt=0.01)[0].step()


@pytest.mark.parametrize("method", ["auto", "verlet"])
def test_a_copy_and_a_look_leave_the_same_bits(method):
    world, _ = one_body(Well(3), Field(math.sin), Integrator(method))
    world.run(0.5)
    twin = world.copy()
    world.run(1)
    for _ in range(2):
        energy(twin)
        twin.run(0.5)
    assert (twin.array(Velocity) == world.array(Velocity)).all()
    assert energy(twin) == energy(world)


@pytest.mark.parametrize(("method", "order"), [("verlet", 2), ("yoshida", 4)])
def test_work_is_booked_to_the_order_of_the_method(method, order):
    class Shake(Force):
        def force(self, bodies, time):
            return [(math.cos(time), 0)]

    def error(dt):
        world, _ = one_body(Shake(), Integrator(method), dt=dt)
        world.run(1)
        return abs(energy(world).supplied - math.sin(1) ** 2 / 2)

    assert math.log2(error(1 / 16) / error(1 / 32)) == approx(order, abs=0.2)
