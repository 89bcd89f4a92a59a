"""Rods and pivots against closed forms, published cases and SciPy."""

import math

import numpy as np
import pytest
from scipy.integrate import solve_ivp
from scipy.special import ellipk

from newtonia import (
    AngularVelocity,
    Fixed,
    Gravity,
    Inertia,
    Integrator,
    Joints,
    Mass,
    Orientation,
    Pivot,
    Position,
    RigidRotation,
    Rod,
    Spring,
    Springs,
    Velocity,
    World,
    angular_momentum,
    energy,
    forces,
    momentum,
)
from systems.joints.scenes import G, bob, chain, falling, length_error, place
from textbook import BOTH_SOLVERS, approx, exact_only, tiny

pytestmark = BOTH_SOLVERS


def period(length, angle, g=G):
    return 4 * math.sqrt(length / g) * ellipk(math.sin(angle / 2) ** 2)


def measured_period(world, body, about):
    """Twice the time between two passes under the pivot."""
    assert world.run(about, until=lambda: body[Position].x <= 0)
    first = world.time
    assert world.run(about, until=lambda: body[Position].x >= 0)
    return 2 * (world.time - first)


@pytest.mark.parametrize(("degrees", "expected"), [(10, 2.009893), (90, 2.367842), (170, 4.893524)])
def test_a_pendulum_has_its_period_and_keeps_its_energy(degrees, expected):
    angle, world = math.radians(degrees), falling()
    ball = bob(world, math.sin(angle), -math.cos(angle))
    world.spawn(Rod(ball, (0, 0)))
    found = measured_period(world, ball, 5)
    assert found == approx(expected, rel=1e-6)
    assert found == approx(period(1, angle), rel=1e-10)
    world.run(60)
    account = energy(world)
    assert abs(account.error) < tiny(1e-10) * G
    assert account.dissipated == account.supplied == 0
    assert length_error(world) < tiny(1e-14)
    assert ball[Position].z == 0


@pytest.mark.parametrize(
    ("length", "mass", "g"), [(1e-9, 1e-26, 1e12), (1e-6, 1, 9.81e-6), (1e9, 1e24, 1e7)]
)
def test_any_units_do(length, mass, g):
    world = falling(g=g)
    ball = bob(world, length, 0, mass=mass)
    world.spawn(Rod((0, 0), ball))
    expected = period(length, math.pi / 2, g)
    assert measured_period(world, ball, expected) == approx(expected, rel=1e-10)


def test_tension_follows_the_swing_and_a_rod_can_push():
    world = falling()
    ball = bob(world, 1, 0, mass=2)
    rod = world.spawn(Rod(ball, (0, 0)))
    world.run(1, until=lambda: ball[Position].x <= 0)
    assert rod[Rod].tension == approx(3 * 2 * G, rel=1e-10)
    assert forces(ball)[Joints] == approx([0, 6 * G, 0], abs=1e-8)
    ball[Position], ball[Velocity] = Position(0, 1), Velocity(0, 0)
    assert rod[Rod].tension == approx(-2 * G)


def test_a_conical_pendulum_goes_round():
    radius, depth, world = 0.6, 0.8, falling()
    rate = math.sqrt(G / depth)
    ball = world.spawn(Position(radius, -depth), Velocity(0, 0, rate * radius), Mass(1))
    world.spawn(Rod(ball, (0, 0)))
    world.run(10)
    turned = 10 * rate
    assert place(ball) == approx(
        [radius * math.cos(turned), -depth, radius * math.sin(turned)], abs=1e-10
    )


def test_the_double_pendulum_follows_lagranges_equations():
    world = falling()
    chain(world, [(1, 0), (2, 0)])
    for time, within, expected in [
        (1, 1e-10, [-0.5851683919988642, -0.8109118034690724, -1.4448188499434806, -1.32179446138]),
        (5, 1e-8, [-0.5868692098163537, -0.809681746471741, -1.5507784694704994, -1.07591273481]),
        (10, 1e-6, [-0.5383472396147789, -0.8427231156193283, -1.0407657832457564, -1.70734766247]),
    ]:
        world.run(time - world.time)
        assert world.array(Position)[:, :2].ravel() == approx(expected, abs=within)


@pytest.mark.parametrize("ratio", [1e-9, 1e4, 1e9])
def test_huge_mass_ratios_survive(ratio):
    world = falling()
    upper, lower = chain(world, [(0, -1), (0, -2)], masses=[1, ratio])
    rods = [rod for _, rod in world.query(Rod)]
    assert [rod.tension for rod in rods] == approx([(1 + ratio) * G, ratio * G], rel=1e-11)
    upper[Velocity].x, lower[Velocity].x = 0.5, 1
    start = energy(world).kinetic
    world.run(500 * world.dt)
    assert abs(energy(world).error) < tiny(1e-9) * start
    assert length_error(world) < tiny(1e-14)


def test_a_free_dumbbell_keeps_its_momenta():
    world = World(Joints(), Integrator())
    a = world.spawn(Position(0, 0), Velocity(0, -3, 1), Mass(1))
    b = world.spawn(Position(2, 0), Velocity(0, 1, 0), Mass(3))
    rod = world.spawn(Rod(a, b))
    before = momentum(world), angular_momentum(world)
    world.run(10)
    assert momentum(world) == approx(before[0], abs=1e-11)
    assert angular_momentum(world) == approx(before[1], abs=1e-10)
    assert rod[Rod].tension == approx(0.75 * 17 / 2)  # μ v² / r


@pytest.mark.parametrize("inertia", [Inertia.box(3, 0.2, 1), Inertia.box(3, 0, 1), Inertia(0.1)])
def test_a_physical_pendulum(inertia):
    angle, world = 2.0, falling(RigidRotation())
    bar = bob(world, 0.5 * math.sin(angle), -0.5 * math.cos(angle), inertia, mass=3)
    bar[Orientation].angle = angle
    world.spawn(Pivot(bar, at=(0, 0)))
    expected = period((inertia.zz + 3 * 0.25) / (3 * 0.5), angle)
    assert measured_period(world, bar, 5) == approx(expected, rel=1e-10)
    assert bar[Position].z == bar[AngularVelocity].x == bar[AngularVelocity].y == 0


def test_a_bar_let_go_level_loads_its_pivot_with_a_quarter_of_its_weight():
    world = falling(RigidRotation())
    bar = bob(world, 0.5, 0, Inertia.box(2, 1, 0), mass=2)
    assert world.spawn(Pivot(bar, at=(0, 0)))[Pivot].tension == approx(2 * G / 4)


def test_a_wheel_with_no_velocity_turns_on_its_axle():
    """A bob on a rod from the rim, against Lagrange's equations."""
    moment, radius, world = 0.3, 0.5, falling(RigidRotation())
    wheel = world.spawn(Position(0, 0), Inertia(moment))
    ball = bob(world, radius, -1)
    world.spawn(Rod(wheel, ball, at_a=(radius, 0)))

    def rate(_, y):
        a, b, da, db = y  # both from straight down
        c, s = radius * math.cos(a - b), radius * math.sin(a - b)
        loads = [-s * db**2 - G * radius * math.sin(a), s * da**2 - G * math.sin(b)]
        return [da, db, *np.linalg.solve([[moment + radius**2, c], [c, 1]], loads)]

    a, b = solve_ivp(rate, (0, 2), [math.pi / 2, 0, 0, 0], "DOP853", rtol=1e-12, atol=1e-12).y[
        :2, -1
    ]
    world.run(2)
    assert ball[Position].x == approx(radius * math.sin(a) + math.sin(b), abs=1e-8)


@pytest.mark.parametrize("mass", [0.1, 49])
def test_a_wheel_pinned_at_the_origin(mass):
    """A spring of no length, from the rim to a point 2 away, makes it a pendulum with g/l = 5."""
    world = falling(RigidRotation(), Springs())
    wheel = bob(world, 0, 0, Inertia(4), mass=mass)
    world.spawn(Pivot(wheel, at=(0, 0)))
    world.spawn(Spring(wheel, (0, 2), 10, rest_length=0, at_a=(1, 0)))
    assert world.run(2, until=lambda: wheel[Orientation].angle >= math.pi / 2)
    assert 4 * world.time == approx(period(1, math.pi / 2, g=5), rel=1e-10)


def heavy_top(spin=50.0):
    world = World(Gravity(field=(0, 0, -G)), Joints(), RigidRotation(), Integrator())
    axis = np.array([0, -math.sin(0.3), math.cos(0.3)])
    top = world.spawn(
        Position(*0.5 * axis),
        Velocity(0, 0),
        Mass(4.077471967380224),
        Inertia(3.9806320081549442, 3.9806320081549442, 1),
        Orientation(0.3, (1, 0, 0)),
        AngularVelocity(*spin * axis),
    )
    world.spawn(Pivot(top, at=(0, 0, 0)))
    return world, top


def test_a_heavy_top_follows_lagranges_solution():
    world, top = heavy_top()
    for time, expected in [
        (1, [0.06354571495935156, -0.14720488988337704, 0.4735954629266709]),
        (5, [0.13991301019841687, 0.07175878690796285, 0.47463146343106594]),
    ]:
        world.run(time - world.time)
        assert place(top) == approx(expected, abs=1e-9)


def test_a_fast_top_precesses_at_the_textbook_rate_and_keeps_its_energy():
    world, top = heavy_top()
    headings = []
    for _ in range(60):
        world.run(1)
        headings.append(math.atan2(top[Position].x, -top[Position].y))
    rate = np.unwrap(headings)[-1] / 60
    assert rate == approx(0.41642503623547344, rel=2e-3)  # exact, but for part of a nod
    assert rate == approx(20 / 50, rel=0.05)  # m g l / I ω
    assert abs(energy(world).error) < tiny(1e-9) * 20


def test_a_pendulum_on_a_free_cart_keeps_the_centre_of_mass():
    world = World(Joints(), RigidRotation(), Integrator())
    cart = bob(world, 0, 0, mass=4)
    arm = world.spawn(Position(1, 0), Velocity(0, 2), Mass(1), Inertia(0.1), AngularVelocity(2))
    world.spawn(Pivot(cart, arm, at=(0, 0)))
    world.run(5)
    assert (4 * place(cart) + place(arm)) / 5 == approx([0.2, 2, 0], abs=1e-11)
    assert abs(energy(world).error) < tiny(1e-11)


@pytest.mark.filterwarnings("ignore:.*is Fixed, so its velocity is ignored")
def test_a_fixed_body_anchors_as_a_point_does():
    ends = []
    for anchored in (False, True):
        world = falling()
        anchor = world.spawn(Position(0, 0), Velocity(1, 0), Mass(1), Fixed())
        ball = bob(world, 1, 0)
        world.spawn(Rod(ball, anchor if anchored else (0, 0)))
        world.run(2)
        ends.append(place(ball))
    assert ends[0] == approx(ends[1], abs=1e-13)


@pytest.mark.parametrize(
    ("method", "within"), [("symplectic-euler", 0.1), ("verlet", 2e-3), ("yoshida", 2e-6)]
)
@pytest.mark.parametrize("rigid", [False, True])
@exact_only("sub-steps have their own method")
def test_symplectic_methods_keep_the_energy_within_bounds(method, within, rigid):
    world = falling(RigidRotation(), method=method, dt=1 / 240)
    upper, lower = bob(world, 1, 0, Inertia(0.2)), bob(world, 2, 0)
    world.spawn(Pivot(upper, at=(0, 0)) if rigid else Rod(upper, (0, 0)))
    world.spawn(Rod(upper, lower))
    world.run(120)
    assert abs(energy(world).error) < within * G


@pytest.mark.parametrize(
    ("method", "order"),
    [("euler", 1), ("symplectic-euler", 1), ("verlet", 2), ("rk4", 4), ("yoshida", 4)],
)
@exact_only("sub-steps have their own method")
def test_fixed_step_methods_keep_their_order_and_the_lengths(method, order):
    errors = []
    for dt in (1 / 200, 1 / 400):
        world = falling(method=method, dt=dt)
        _, ball = chain(world, [(1, 0), (2, 0)])
        world.run(1)
        errors.append(math.dist(place(ball), (-1.4448188499434806, -1.3217944613814456, 0)))
        assert length_error(world) < tiny(1e-14)
    assert math.log2(errors[0] / errors[1]) == approx(order, abs=0.3)
