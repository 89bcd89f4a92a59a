"""Contacts and joints that bear on each other give the textbook's answers."""

import itertools
import math

import numpy as np
import pytest
from scipy.integrate import solve_ivp

from builders import is_approximate
from newtonia import (
    AngularVelocity,
    Collision,
    Friction,
    Gravity,
    Inertia,
    Integrator,
    Joints,
    Mass,
    Pivot,
    Position,
    Radius,
    RigidRotation,
    Rod,
    Rope,
    Segment,
    Velocity,
    World,
    angular_momentum,
    energy,
    record,
)
from systems.islands.scenes import G, block, bridge, cart, disc, pyramid, yard
from systems.joints.scenes import length_error


@pytest.mark.parametrize("ends", [(-1, 0, 0.3, 0.6, 10), (-1, 0.25, 0.75, 0.76, 6.6, 10)])
@pytest.mark.parametrize("friction", [0.2, 0.5])
def test_a_box_slides_over_seams_as_over_one_floor(ends, friction):
    world = yard(friction, floor=False)
    for left, right in itertools.pairwise(ends):
        world.spawn(Segment((left, 0), (right, 0)))
    box = block(world, 0, 0.2, 0.5, 0.4, 1, speed=5)
    world.run(3)
    assert box[Position].x == pytest.approx(5**2 / (2 * friction * G), rel=1e-9)
    assert not is_approximate(world)


@pytest.mark.parametrize("floor", [10, 0.9, 3000])
@pytest.mark.parametrize("run", [2, 0.5])
def test_a_point_keeps_its_level_speed_at_the_foot_of_a_ramp(run, floor):
    world = yard(0, floor=False)
    world.spawn(Segment((-run, 1), (0, 0)))
    world.spawn(Segment((0, 0), (floor, 0)))
    point = world.spawn(Position(-run / 2, 0.5), Velocity(0, 0), Mass(1))
    assert world.run(3, until=lambda: point[Position].x > 0.5)
    expected = math.sqrt(G) * run / math.hypot(run, 1)
    assert point[Velocity].vector == pytest.approx([expected, 0, 0], abs=1e-7)


def test_a_cart_rolls_down_a_slope_with_the_inertia_of_its_wheels():
    world = yard(0.8)
    world.system(Gravity).field = G * math.sin(0.2), -G * math.cos(0.2)
    chassis, _ = cart(world)
    world.run(2)
    assert chassis[Velocity].x == pytest.approx(2 * G * math.sin(0.2) * 54 / 56, rel=1e-10)


def test_crates_do_not_press_a_cart_into_the_floor():
    world = yard(0.8)
    _, wheels = cart(world)
    for k in range(6):
        block(world, -0.5 + 0.2 * k, 1.2 + 0.5 * k, 0.3, 0.3, 5, angle=0.3 + 0.2 * k)
    axles = record(world, 4, 1 / 60, y=lambda: min(wheel[Position].y for wheel in wheels))
    assert axles["y"].min() > 0.3 - 5e-4
    assert length_error(world) < 1e-12


def test_a_cart_beside_a_pyramid_is_exact_while_the_pyramid_is_not():
    world = yard(0.8)
    chassis, _ = cart(world, speed=1)
    pyramid(world, 20, 10)
    world.run(3)
    assert chassis[Position].vector == pytest.approx([3, 0.55, 0], abs=1e-11)
    assert "Approximate: 55 bodies" in world.describe()


@pytest.mark.parametrize("mass", [1e2, 1e4, 1e7])
def test_a_heavy_box_lands_on_a_light_one_and_stays(mass):
    world = yard(0.5)
    block(world, 0, 0.5, 1, 1, 1)
    heavy = block(world, 0.1, 2, 1, 1, mass)
    world.run(4)
    assert heavy[Position].vector == pytest.approx([0.1, 1.5, 0], abs=1e-8)
    assert energy(world).dissipated == pytest.approx(mass * G / 2, rel=1e-9)


@pytest.mark.parametrize("x", [0, 5])
def test_a_weight_turns_a_wheel_wherever_its_axle_is(x):
    world = yard(0, floor=False)
    wheel = disc(world, x, 0, 0.2, 4)
    weight = world.spawn(Position(x + 0.2, -2), Velocity(0, 0), Mass(3))
    world.spawn(Pivot(wheel, at=(x, 0)))
    world.spawn(Rod(wheel, weight, at_a=(0.2, 0)))
    world.run(1)

    def rate(_, y):
        a, b, da, db = y  # of the wheel's arm and of the rod, from straight down
        c, s = 3 * 0.4 * math.cos(a - b), 3 * 0.4 * math.sin(a - b)
        loads = [-s * db**2 - 0.6 * G * math.sin(a), s * da**2 - 6 * G * math.sin(b)]
        return [da, db, *np.linalg.solve([[0.08 + 0.12, c], [c, 12]], loads)]

    start = [math.pi / 2, 0, 0, 0]
    a, b = solve_ivp(rate, (0, 1), start, "DOP853", rtol=1e-13, atol=1e-13).y[:2, -1]
    assert weight[Position].y == pytest.approx(-0.2 * math.cos(a) - 2 * math.cos(b), abs=1e-9)


def test_rough_elastic_balls_on_ropes_close_their_account():
    systems = Collision(), Friction(0.15), Joints(), Integrator(), RigidRotation()
    world = World(Gravity(G=1), *systems)
    balls = [
        world.spawn(
            Position(x, y),
            Velocity(u, v),
            Mass(m),
            Radius(r),
            Inertia.disc(m, r),
            AngularVelocity(w),
        )
        for x, y, u, v, m, r, w in [
            (1.48, 2.45, 3.63, 0.29, 2.03, 0.23, -7.05),
            (3.53, 0.46, -0.59, -3.36, 2.27, 0.38, 2.89),
            (0.46, 2.44, 0.71, 1.92, 2.28, 0.14, -2.58),
        ]
    ]
    world.spawn(Rope(balls[2], balls[0], length=1.36))
    world.spawn(Rope(balls[1], balls[2], length=4.75))
    before = angular_momentum(world)
    world.run(5)
    assert abs(energy(world).error) < 1e-9
    assert angular_momentum(world) == pytest.approx(before, rel=1e-9)


def test_the_double_four_bar_passes_its_dead_points():
    """IFToMM's benchmark, which is exactly θ″ = (7/6) g sin θ."""
    world = World(Gravity(field=(0, -G)), Joints(), RigidRotation(), Integrator())
    crank = Velocity(0.5, 0), Mass(1), Inertia.box(1, 0, 1), AngularVelocity(-1)
    cranks = [world.spawn(Position(x, 0.5), *crank) for x in range(3)]
    for x in range(3):
        world.spawn(Pivot(cranks[x], at=(x, 0)))
    for x in range(2):
        coupler = world.spawn(Position(x + 0.5, 1), Velocity(1, 0), Mass(1), Inertia.box(1, 1, 0))
        for end in (x, x + 1):
            world.spawn(Pivot(coupler, cranks[end], at=(end, 1)))
    world.run(10)
    assert 2 * cranks[0][Position].vector == pytest.approx([0.32845811, 0.94451854, 0], abs=3e-7)


def test_a_bridge_carries_a_crowd_with_its_joints_shut():
    world = yard(0.6, floor=False)
    planks = bridge(world, 30, 0.5)
    for k in range(320):
        disc(world, 2.5 + 0.25 * (k % 40), 5.2 + 0.25 * (k // 40), 0.1, 0.2)
    world.run(6)
    assert is_approximate(world)
    assert length_error(world) < 1e-12
    assert world.array(Position)[30:, 1].min() > min(plank[Position].y for plank in planks)
    assert abs(energy(world).error) < 0.02 * energy(world).dissipated


def test_a_crowd_of_beads_on_ropes_falls_in_a_heap():
    world = yard(0.3)
    beads = [disc(world, 0.11 * k, 1, 0.05, 1) for k in range(1, 401)]
    for bead, before in zip(beads, [(0, 1), *beads], strict=False):
        world.spawn(Rope(bead, before))
    start = energy(world).total
    world.run(1.5)
    assert is_approximate(world)
    assert length_error(world) < 1e-6
    assert world.array(Position)[:, 1].min() > 0.05 - 1e-4
    assert energy(world).total < start


def test_lopsided_balls_in_a_crowd_turn_by_their_whole_inertia():
    """Each has a quarter of the moment about x that it has about z, and skids along z."""
    world = yard(0.5)
    places = [(x, 0.5, 0) for x in range(320)]
    ball = {Velocity: (0, 0, 1), Mass: 1, Radius: 0.499, Inertia: Inertia(0.025, 0.1, 0.1)}
    world.spawn_many({Position: np.array(places) - (0, 0.001, 0), **ball})
    world.run(0.5)
    assert is_approximate(world)
    assert world.array(Velocity)[:, 2] == pytest.approx(1 / (1 + 0.025 / 0.499**2), rel=1e-6)


def test_a_long_chain_that_whips_onto_the_floor_turns_its_fall_into_heat():
    world = yard(0.5)
    count, along = 300, np.array([math.cos(0.06), math.sin(0.06)])
    links = [block(world, *((0, 1) + (k + 0.5) * along), 1, 0.2, 1, 0.06) for k in range(count)]
    for k in range(1, count):
        world.spawn(Pivot(links[k], links[k - 1], at=(0, 1) + k * along))
    world.run(2.5)
    fall = G * count * (1 + count / 2 * along[1] - 0.1)
    assert is_approximate(world) and energy(world).kinetic < 1e-3 * fall
    assert energy(world).dissipated == pytest.approx(fall, rel=0.005)
