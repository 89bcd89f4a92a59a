"""Ropes: pulleys, going slack and snapping taut."""

import math

import numpy as np
import pytest
from scipy.integrate import solve_ivp

from newtonia import (
    Fixed,
    Gravity,
    Inertia,
    Integrator,
    Joints,
    Mass,
    Orientation,
    Position,
    RigidRotation,
    Rod,
    Rope,
    SimulationError,
    Velocity,
    World,
    energy,
    momentum,
)
from systems.joints.scenes import G, bob, chain, falling, length_error, place
from textbook import BOTH_SOLVERS, approx, exact_only, tiny

pytestmark = BOTH_SOLVERS


def atwood(over, left=0.0, right=0.0):
    world = falling()
    heavy, light = bob(world, left, -5, mass=3), bob(world, right, -5, mass=2)
    return world, heavy, light, world.spawn(Rope(heavy, light, over=over))


@pytest.mark.parametrize(
    ("over", "right"), [([(0, 0)], 0), ((0, 0), 0), ([(0, 0), (1, 1), (2, 0)], 2)]
)
def test_atwoods_machine(over, right):
    world, heavy, light, rope = atwood(over, right=right)
    assert rope[Rope].tension == approx(23.544, rel=1e-12)
    world.run(2)
    assert heavy[Velocity].y == approx(-2 * G / 5, rel=1e-12)
    assert light[Position].y == approx(-5 + 2 * G / 5, rel=1e-12)
    assert rope[Rope].tension == approx(23.544, rel=1e-12)


def test_a_mass_that_reaches_the_pulley_stops_the_run():
    world, _, light, _ = atwood([(0, 0)])
    with pytest.raises(SimulationError, match=f"{light} has reached the point"):
        world.run(3)
    assert world.time == approx(math.sqrt(50 / G), abs=world.dt)
    assert abs(energy(world).error) < tiny(1e-10)


def test_the_swinging_atwood_machine_follows_lagranges_equations():
    def rate(_, y):
        r, angle, dr, turning = y
        return [
            dr,
            turning,
            (r * turning**2 + G * (math.cos(angle) - 2)) / 3,
            -(2 * dr * turning + G * math.sin(angle)) / r,
        ]

    r, angle = solve_ivp(rate, (0, 3), [1, 1.2, 0, 0], "DOP853", rtol=1e-13, atol=1e-13).y[:2, -1]
    world = falling()
    swinging, weight = bob(world, math.sin(1.2), -math.cos(1.2)), bob(world, -3, -9, mass=2)
    world.spawn(Rope(swinging, weight, over=[(0, 0), (-3, 0)]))
    world.run(3)
    assert place(swinging)[:2] == approx([r * math.sin(angle), -r * math.cos(angle)], abs=1e-8)


@pytest.mark.parametrize("scale", [1e-6, 1, 1e6])
@pytest.mark.parametrize("dt", [None, 0.7])
def test_a_rope_goes_slack_and_snaps_taut_where_theory_says(scale, dt):
    """From v² = 3.5 g L it leaves the circle at 120°, and its parabola ends at the very bottom."""
    world = falling(g=G * scale, dt=dt)
    ball = bob(world, 0, -scale, velocity=(math.sqrt(3.5 * G) * scale, 0))
    rope = world.spawn(Rope(ball, (0, 0)))
    assert world.run(1, until=lambda: rope[Rope].tension == 0)
    assert place(ball) / scale == approx([math.sqrt(0.75), 0.5, 0], abs=1e-8)
    speed = math.sqrt(G / 2)
    flight = 4 * speed * math.sqrt(0.75) / G
    margin = 1e-6
    world.run(flight * (1 - margin))
    assert energy(world).dissipated / scale**2 == approx(0, abs=1e-12)
    assert rope[Rope].tension == 0
    world.run(2 * margin * flight)
    assert energy(world).dissipated / scale**2 > G
    assert place(ball) / scale == approx([0, -1, 0], abs=1e-5)
    world.run(3)
    account = energy(world)
    assert account.dissipated / scale**2 == approx(1.75 * G - speed**2 / 8, rel=1e-9)
    assert abs(account.error) < tiny(1e-10) * scale**2
    assert account.supplied == 0


@pytest.mark.parametrize("method", ["auto", "fehlberg", "radau", "rk4", "verlet", "yoshida"])
def test_a_dropped_ball_is_stopped_dead(method):
    world = falling(method=method)
    ball = bob(world, 0, 0, mass=2)
    rope = world.spawn(Rope(ball, (0, 0), 1.5))
    world.run(2)
    assert place(ball) == approx([0, -1.5, 0], abs=1e-14)
    assert ball[Velocity].speed < tiny(1e-13)
    assert rope[Rope].tension == approx(2 * G)
    assert energy(world).dissipated == approx(2 * G * 1.5, rel=1e-11)


@exact_only("finer than the overlap allowed")
def test_a_rope_catches_a_ball_that_only_just_reaches_its_length():
    world = falling()
    ball = bob(world, 0, 0, velocity=(0, math.sqrt(2 * G * (1 + 1e-7))))
    world.spawn(Rope(ball, (0, 0), 1))
    world.run(0.6)
    assert energy(world).dissipated == approx(G * 1e-7, rel=1e-4)


def test_a_jerk_between_free_bodies_keeps_the_momentum():
    world = World(Joints(), Integrator())
    car, trailer = bob(world, 1, 0, mass=3, velocity=(4, 0)), bob(world, 0, 0)
    world.spawn(Rope(car, trailer, 2))
    world.run(1)
    assert place(trailer) == approx([3 * 0.75, 0, 0], rel=1e-12)
    assert momentum(world) == approx([12, 0, 0])
    assert energy(world).dissipated == approx(24 - 18)


def test_a_tether_in_orbit_slackens_at_a_crawl():
    """Both ends fall alike, so the pull of the Earth is no measure of what the rope must notice."""
    ends = []
    for tied in (False, True):
        world = World(Gravity(G=4e14 / 6e24), Joints(), Integrator(), dt=1)
        world.spawn(Position(0, 0), Mass(6e24), Fixed())
        speed = math.sqrt(4e14 / 7e6)
        ship = bob(world, 7e6, 0, velocity=(0, speed))
        probe = bob(world, 7e6 + 100, 0, velocity=(-0.01, speed))
        if tied:
            world.spawn(Rope(ship, probe))
        world.run(30)
        ends.append(place(probe) - place(ship))
    assert math.hypot(*ends[0]) < 99.9
    assert ends[1] == approx(ends[0], abs=1e-6)


def test_a_taut_rope_swings_as_a_rod_does():
    ends = []
    for link in (Rod, Rope):
        world = falling()
        _, lower = chain(world, [(0.3, -1), (0.5, -2)], link)
        world.run(5)
        ends.append(place(lower))
        assert energy(world).dissipated == approx(0, abs=0)
    assert ends[0] == approx(ends[1], abs=1e-10)


def test_a_plank_that_rocks_on_two_ropes_comes_to_hang_from_both():
    world = falling(RigidRotation())
    plank = bob(world, 0, -0.9, Inertia.box(1, 4, 0.1))
    plank[Orientation].angle = 0.05
    ropes = [world.spawn(Rope(plank, (x, 0), 1, at_a=(x, 0))) for x in (-0.5, 0.5)]
    world.run(5)
    assert plank[Position].y == approx(-1, abs=1e-4)
    assert [rope[Rope].tension for rope in ropes] == approx([G / 2] * 2, rel=1e-2)
    assert abs(energy(world).error) < tiny(1e-9)


@pytest.mark.parametrize("lengths", [(1, 1.001), (1.001, 1), (1, 1)])
def test_of_two_ropes_side_by_side_the_shorter_holds(lengths):
    world = falling()
    ball = bob(world, 0, -2)  # beyond both
    ropes = [world.spawn(Rope(ball, (0, 0), length)) for length in lengths]
    world.run(1)
    shares = np.array(lengths) == 1
    assert ball[Position].y == approx(-1, abs=1e-14)
    assert [rope[Rope].tension for rope in ropes] == approx(G * shares / shares.sum())


@pytest.mark.parametrize("count", [3, 12])
def test_a_whipping_chain_of_ropes_closes_its_account(count):
    world = falling()
    chain(world, [(0.8 * k / count, 0.6 * k / count) for k in range(1, count + 1)], Rope)
    lost = 0
    for _ in range(30):
        world.run(0.1)
        assert length_error(world) < tiny(1e-12)
        assert energy(world).dissipated >= lost - 1e-12
        lost = energy(world).dissipated
    assert lost > 1
    assert abs(energy(world).error) < tiny(1e-8) * lost


@pytest.mark.parametrize("speed", [0, 2])
def test_a_swing_that_is_only_rounding_does_not_lengthen_the_step(speed):
    world = World(Gravity(field=(0, -G)), Joints(), Integrator())
    a, b = (world.spawn(Position(x, 0), Velocity(speed, 1e-16 * x), Mass(1)) for x in (0, 1))
    world.spawn(Rod(a, b))
    assert world.dt == 1 / 60
