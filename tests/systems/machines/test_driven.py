"""Bodies that follow functions of time, and conveyors."""

import math

import numpy as np
import pytest
from scipy.integrate import solve_ivp

from builders import is_approximate
from newtonia import (
    AngularVelocity,
    Box,
    Collision,
    Conveyor,
    Driven,
    Fixed,
    Friction,
    Gravity,
    Hinge,
    Impact,
    Inertia,
    Integrator,
    Mass,
    Orientation,
    Position,
    Radius,
    Rod,
    Segment,
    Slider,
    Spring,
    Springs,
    Velocity,
    WallBounce,
    World,
    acceleration,
    energy,
    forces,
)
from systems.machines.parts import G, assert_account_closes, body, near, rotor, shop
from textbook import BOTH_SOLVERS, approx, in_substeps, tiny

pytestmark = BOTH_SOLVERS


def test_a_driven_body_reads_true_from_its_spawn_on():
    world = World(Gravity(field=(0, -G)), Integrator())
    point = world.spawn(
        Driven(lambda t: (math.cos(2 * t), math.sin(2 * t)), lambda t: t**3), Mass(5)
    )
    assert (*point[Position].vector, *point[Velocity].vector) == near((1, 0, 0, 0, 2, 0))
    world.run(3.21)
    c, s = math.cos(6.42), math.sin(6.42)
    assert (*point[Position].vector, *point[Velocity].vector) == near((c, s, 0, -2 * s, 2 * c, 0))
    assert acceleration(point) == near([-4 * c, -4 * s, 0], 1e-7)
    assert (point[Orientation].total_angle, point[AngularVelocity].z) == near(
        (3.21**3, 3 * 3.21**2)
    )
    assert (energy(world).total, energy(world).error) == (0, 0)


def test_with_no_function_it_keeps_whatever_velocities_it_is_given():
    world = World(Gravity(field=(0, -G)), Integrator())
    paddle = world.spawn(Position(1, 0), Velocity(2, 0), AngularVelocity(0, 3, 0), Driven())
    world.run(1)
    paddle[Velocity].x = -1
    assert acceleration(paddle) == near([0, 0, 0])
    world.run(1)
    assert paddle[Position].vector == near([2, 0, 0])
    assert paddle[Orientation].matrix[0, 0] == near(math.cos(6))


def kapitza(omega):
    world = shop(g=G)
    pivot = world.spawn(Driven(lambda t: (0, 0.01 * (1 - math.cos(omega * t)))))
    bob = body(world, (0.2 * math.sin(0.2), 0.2 * math.cos(0.2)))
    world.spawn(Rod(bob, pivot))
    return world, lambda: math.atan2(bob[Position].x, bob[Position].y - pivot[Position].y)


def test_kapitzas_pendulum_stands_if_it_is_shaken_fast_enough():
    world, angle = kapitza(300)
    world.run(2)
    assert angle() == approx(-0.2207881, abs=1e-7)
    assert_account_closes(world)
    world, angle = kapitza(100)
    assert world.run(2, until=lambda: abs(angle()) > math.pi / 2)


@pytest.mark.parametrize("link", ["spring", "slider"])
def test_a_shaken_base_drives_a_mass_at_resonance(link):
    world = shop(Springs())
    base, mass = world.spawn(Driven(lambda t: (0.01 * math.sin(10 * t), 0))), body(world, (1, 0))
    if link == "spring":
        world.spawn(Spring(mass, base, 100, damping=2))
    else:
        world.spawn(Slider(mass, base, axis=(1, 0), stiffness=100, damping=2))
    world.run(25)
    assert math.hypot(mass[Position].x - 1, mass[Velocity].x / 10) == near(
        0.01 * math.sqrt(26), 1e-10
    )
    assert_account_closes(world)


def test_a_hinge_on_a_turntable_swings_as_the_equation_says():
    world = shop()
    table = world.spawn(Driven(angle=lambda t: math.sin(2 * t) ** 2))
    hinge = world.spawn(Hinge(rotor(world, 0.25, at=(1.5, 0)), table, at=(1, 0)))[Hinge]
    world.run(2)

    def equation(t, y):  # for the arm's own direction y[0]
        lag, spin = y[0] - math.sin(2 * t) ** 2, 2 * math.sin(4 * t)
        return y[1], -(8 * math.cos(4 * t) * math.cos(lag) + spin**2 * math.sin(lag))

    exact = solve_ivp(equation, (0, 2), (0, 0), rtol=1e-12, atol=1e-12).y[0, -1]
    assert hinge.angle == near(exact - math.sin(4) ** 2)
    assert_account_closes(world)


def test_an_anchor_that_starts_suddenly_jerks_its_rod():
    world = shop()
    anchor, block = (
        world.spawn(Driven(lambda t: (max(0, 3 * (t - 0.51)), 0))),
        body(world, (1, 0), 2.0),
    )
    world.spawn(Rod(block, anchor))
    world.run(1.51)
    assert (block[Position].x, energy(world).supplied, energy(world).dissipated) == near((4, 18, 9))


def test_a_position_that_jumps_is_booked_as_an_edit():
    world = shop(Springs())
    anchor = world.spawn(Driven(lambda t: (-1.0 * (t > 0.505), 0)))
    block = body(world, (1, 0))
    world.spawn(Spring(block, anchor, 4))
    world.run(1.505)
    assert (block[Position].x, energy(world).supplied) == near((math.cos(2), 2))


def test_a_driven_star_works_on_its_planet():
    world = World(Gravity(G=1), Integrator())
    world.spawn(Position(0, 0), Velocity(0.3, 0), Mass(1), Driven())
    planet = body(world, (1, 0), 0.01, v=(0.3, 1))
    world.run(math.pi / 2)
    assert planet[Position].vector == near([0.3 * math.pi / 2, 1, 0])
    assert energy(world).supplied == near(0.01 * -0.3)
    assert_account_closes(world)


@pytest.mark.parametrize("shape", [Box(0.2, 1), Radius(0.1), Segment((0.1, -1), (0.1, 1))])
@pytest.mark.parametrize("more", [(), (Inertia(0.001), Box(0.2, 0.2))])
def test_an_elastic_ball_gains_twice_the_speed_of_a_paddle(shape, more):
    world = shop(Collision())
    world.spawn(Position(0, 0), Velocity(1, 0), shape, Driven())
    ball = body(world, (2.2, 0), 2.0, Radius(0.1), *more, v=(-3, 0))
    world.run(1)
    assert ball[Velocity].vector == near([5, 0, 0])
    assert (ball[Position].x, energy(world).supplied) == near((3.2, 16))


def test_a_fast_blade_does_not_pass_through_a_ball_at_rest():
    world = shop(Collision(), dt=0.1)
    world.spawn(Segment((0, 0), (2, 0)), AngularVelocity(100), Driven())
    ball = body(world, (0, 1), 1.0, Radius(0.01))
    world.run(0.1)
    assert ball[Velocity].speed == near(200 * math.sqrt(1 - 0.01**2))


@pytest.mark.parametrize("shape", [Radius(0.5), Box(0.5, 1)])
def test_a_passenger_in_a_lift_feels_heavier_and_never_bumps(shape):
    world, impacts = shop(Collision(), g=G), []
    lift = world.spawn(Driven(lambda t: (0, t * t + 0.1 * (1 - math.cos(3 * t)))), Box(2, 0.2))
    passenger = body(world, (0, 0.6), 70.0, shape, Inertia(3))
    world.on(Impact, impacts.append)
    world.run(7 * math.pi / 6)
    assert forces(passenger).normal == near([0, 826.7, 0])
    assert forces(lift)[passenger] == near([0, -826.7, 0])
    assert not impacts
    assert_account_closes(world)


def test_a_block_leaves_a_table_that_drops_faster_than_it_can_fall():
    world = shop(Collision(0), g=G)
    table = world.spawn(Driven(lambda t: (0, -0.2 * math.cos(10 * t))), Box(2, 0.2))
    block = body(world, (0, 0), 1.0, Box(0.2, 0.2))
    leaves = math.acos(-G / 20) / 10
    world.run(leaves + 0.1)
    assert block[Velocity].y == near(2 * math.sin(10 * leaves) - 0.1 * G)
    assert block[Position].y > table[Position].y + 0.2


def test_friction_carries_a_ball_out_of_the_plane():
    world = shop(WallBounce(bottom=-9), Collision(0), Friction(0.5), g=G)
    world.spawn(Driven(lambda t: (0, 0, 0.1 * t**3)), Box(2, 0.2))
    ball = body(world, (0, 0.2), 1.0, Radius(0.1))
    world.run(1)
    assert ball[Velocity].vector == near([0, 0, 0.3])


@pytest.mark.parametrize("belt", [Box(20, 0.2), Segment((-10, 0.1), (10, 0.1))])
def test_a_belt_brings_a_parcel_up_to_its_speed(belt):
    world = shop(Collision(0), Friction(0.4), g=G)
    world.spawn(Position(0, 0), belt, Fixed(), Conveyor(2))
    parcel = body(world, (0, 0.2), 1.0, Box(0.4, 0.2), Inertia.box(1, 0.4, 0.2))
    world.run(1, until=lambda: parcel[Velocity].x >= 2 - tiny(1e-9))
    assert world.time == near(2 / (0.4 * G), 1e-6)
    world.run(1)
    assert parcel[Velocity].x == near(2)
    assert (energy(world).supplied, energy(world).dissipated) == near((4, 2), 1e-6)


def test_a_tank_drives_on_its_own_belt():
    world = shop(WallBounce(bottom=0), Friction(0.5), g=G)
    tank = body(world, (0, 0.1), 1.0, Box(1, 0.2), Conveyor(1))
    world.run(1)
    assert (tank[Velocity].x, energy(world).supplied) == near((1, 1))


def test_a_piston_heats_a_gas_as_an_adiabat_says():
    world = World(WallBounce(left=0, bottom=0, top=1), Collision(), Integrator())
    world.spawn(Driven(lambda t: (2 - t / 20, 0.5)), Segment((0, -1), (0, 1)))
    grid = np.mgrid[0.05:1.95:30j, 0.05:0.95:20j].reshape(2, -1).T
    speeds = world.rng.normal(0, 2, grid.shape)
    world.spawn_many({Position: grid, Velocity: speeds, Mass: 1, Radius: 0.001})
    start = energy(world).kinetic
    world.run(20)
    assert energy(world).kinetic / start == approx(2, rel=0.02)  # T A is constant in 2D
    assert is_approximate(world) == in_substeps()
    assert_account_closes(world)


def crowd(world, columns=40, rows=10):
    places = [
        (0.2 * i + 0.1 * (j % 2), 0.2 + 0.18 * j) for i in range(columns) for j in range(rows)
    ]
    parts = {Velocity: (0, 0), Mass: 1, Radius: 0.1, Inertia: Inertia.disc(1, 0.1)}
    return world.spawn_many({Position: places, **parts})


@pytest.mark.parametrize("rolling", [0, 0.01])
def test_a_lift_raises_a_pile_and_pays_for_it(rolling):
    world = shop(
        WallBounce(left=-0.1, right=8, friction=0),
        Collision(0.2),
        Friction(0.5, rolling=rolling),
        g=G,
    )
    world.spawn(Driven(lambda t: (4, max(0, t - 0.5) ** 2)), Box(10, 0.2))
    crowd(world)
    world.run(1.5)
    assert is_approximate(world)
    assert world.array(Velocity)[1:, 1].mean() == approx(2, rel=0.01)
    assert energy(world).supplied == approx(400 * (G + 2), rel=0.01)
    assert_account_closes(world, 2e-3)


def test_a_belt_carries_a_pile_of_boxes_along():
    world = shop(Collision(0), Friction(0.5), g=G)
    world.spawn(Position(0, 0), Box(200, 0.2), Fixed(), Conveyor(1))
    places = [(0.4 * i, 0.2 + 0.2 * j) for i in range(160) for j in range(2)]
    parts = {Velocity: (0, 0), Mass: 1, Box: Box(0.4, 0.2), Inertia: Inertia.box(1, 0.4, 0.2)}
    world.spawn_many({Position: places, **parts})
    world.run(1)
    assert is_approximate(world)
    assert world.array(Velocity)[:, 0] == approx(1, rel=0.01)
    assert (energy(world).supplied, energy(world).dissipated) == approx((320, 160), rel=0.02)
