"""A rope with friction on the posts that it runs over."""

import math

import numpy as np
import pytest
from scipy.integrate import solve_ivp

from newtonia import (
    Breakable,
    Driven,
    Friction,
    Hinge,
    Inertia,
    Material,
    Motor,
    Position,
    Radius,
    Rope,
    SceneError,
    SceneWarning,
    Velocity,
    WallBounce,
    energy,
    forces,
    load,
    save,
)
from systems.machines.parts import G, assert_account_closes, body, near, shop
from textbook import BOTH_SOLVERS, approx

pytestmark = BOTH_SOLVERS
GRIP = math.exp(0.3 * math.pi)


def half_turn(kind, left, right, *more):
    world = shop(g=G)
    side = np.array((0.06, 0, 0.08) if kind == "space" else (0.1, 0, 0))
    below = np.array((0, -2, 0))
    if kind == "points":
        over = [-side, (0, 0.05), side]
    else:
        over = [world.spawn(Position(0, 0), Radius(0.1))]
    a, b = body(world, below - side, left), body(world, below + side, right)
    return world, a, b, world.spawn(Rope(a, b, over=over, friction=0.3), *more)


@pytest.mark.parametrize("kind", ["post", "points", "space"])
def test_half_a_turn_holds_4_kg_against_2(kind):
    world, a, _, rope = half_turn(kind, 4, 2)
    world.run(1)
    assert a[Position].y == approx(-2, abs=1e-10, scale=0.01)
    assert np.take(rope[Rope].tensions, (0, -1)) == near((4 * G, 2 * G))


@pytest.mark.parametrize("masses", [(6, 2), (2, 6)])
@pytest.mark.parametrize("kind", ["post", "points", "space"])
def test_half_a_turn_lets_6_kg_slip_against_2(kind, masses):
    world, a, _, rope = half_turn(kind, *masses)
    world.run(1)
    assert a[Velocity].speed == near(0.7642877, 1e-6)
    tensions = sorted(rope[Rope].tensions)
    assert tensions[-1] / tensions[0] == near(GRIP)
    assert_account_closes(world)


def test_a_rope_that_is_set_going_stops_and_is_saved_on_the_way(tmp_path):
    world, a, b, _ = half_turn("post", 2, 2)
    a[Velocity].y, b[Velocity].y = -1, 1
    world.run(0.1)
    save(world, tmp_path / "rope.json")
    twin = load(tmp_path / "rope.json")
    world.run(1)
    twin.run(1)
    assert b[Position].y + 2 == near((GRIP + 1) / (GRIP - 1) / (2 * G))
    assert energy(world).dissipated == near(2)
    assert energy(twin) == energy(world)


def test_the_grip_follows_the_angle_as_an_end_swings():
    def rates(_, state):
        r, angle, speed, spin = state
        grip = math.exp(0.1 * (math.pi - angle))
        gain = (8 * (G * math.cos(angle) + r * spin**2) - grip * G) / (8 + grip)
        return speed, spin, gain, -(G * math.sin(angle) + 2 * speed * spin) / r

    world = shop(g=G)
    a, b = body(world, (math.sin(0.8), -math.cos(0.8)), 8), body(world, (0, -5), 1)
    world.spawn(Rope(a, b, over=[(0, 0)], friction=0.1))
    world.run(0.5)
    r, angle = solve_ivp(rates, (0, 0.5), (1, 0.8, 0, 0), rtol=1e-11, atol=1e-11).y[:2, -1]
    assert a[Position].vector == near((r * math.sin(angle), -r * math.cos(angle), 0), 1e-7)
    assert_account_closes(world)


def test_each_post_bears_its_own_tensions_and_their_torque():
    world = shop(g=G)
    posts = [world.spawn(Position(x, 0), Radius(0.1)) for x in (0, 1)]
    a, b = body(world, (-0.1, -2), 6), body(world, (1.1, -2), 2)
    link = world.spawn(Rope(a, b, over=posts, friction=0.3))
    world.run(0.2)
    last = 2 * (G + 0.7642877)
    assert link[Rope].tensions == near((last * GRIP, last * GRIP**0.5, last), 1e-6)
    assert forces(posts[1])[link] == near((-last * GRIP**0.5, -last, 0), 1e-6)


def test_a_post_that_falls_freely_is_pulled_by_both_tensions():
    """A load hangs in a bight of a rope that is tied at one end, with a weight on the other."""
    world = shop(g=G)
    wheel = body(world, (0.1, 0), 1, Radius(0.1), Inertia(0.005))
    world.spawn(Hinge(wheel, at=(0.1, 0)))
    post, weight = body(world, (-0.1, -2), 10, Radius(0.1)), body(world, (0.2, -2), 1)
    world.spawn(Rope((-0.2, 0), weight, over=[post, wheel], friction=0.3))
    world.run(0.3)
    gain = G * (10 - (1 + GRIP)) / (10 + 3 * (1 + GRIP))
    assert post[Velocity].y == near(-0.3 * gain, 1e-6)
    assert_account_closes(world, 1e-6)


@pytest.mark.parametrize(("strength", "holds"), [(4.1 * G, True), (3.9 * G, False)])
def test_it_breaks_by_its_greater_tension(strength, holds):
    world, _, _, rope = half_turn("post", 2, 4, Breakable(force=strength))
    world.run(0.2)
    assert rope.alive == holds


def test_what_one_friction_cannot_describe_is_refused():
    with pytest.raises(SceneError, match="which has friction"):
        half_turn("post", 2, 4, Motor(speed=-1))[0].step()
    world, _, _, rope = half_turn("post", 2, 4)
    rope[Rope].over[0][Driven] = Driven(position=lambda t: (0, t))
    with pytest.raises(SceneError, match="must not be Driven"):
        world.step()


def test_friction_with_no_post_gets_a_warning():
    world = shop(g=G)
    world.spawn(Rope(body(world), (0, 1), friction=0.3))
    with pytest.warns(SceneWarning, match="runs over nothing"):
        world.step()


@pytest.mark.parametrize("stated_by", ["world", "post", "rope"])
def test_friction_that_seems_meant_for_a_post_gets_a_warning(stated_by):
    world = shop(WallBounce(bottom=-5), Friction(0.3 * (stated_by == "world")), g=G)
    rough = [Material(friction=0.3)]
    post = world.spawn(Position(0, 0), Radius(0.1), *rough * (stated_by == "post"))
    a, b = body(world, (-0.1, -2), 4), body(world, (0.1, -2), 2)
    world.spawn(Rope(a, b, over=[post]), *rough * (stated_by == "rope"))
    with pytest.warns(SceneWarning) as caught:
        world.step()
    assert any("Rope(..., friction=0.3)" in str(each.message) for each in caught)


def test_friction_for_a_table_gets_none():
    world = shop(WallBounce(bottom=0), Friction(0.25), g=G)
    block, weight = body(world, (-2, 0), 2), body(world, (1, 2), 1)
    world.spawn(Rope(block, weight, over=[(0, 0), (1, 3)]))
    world.run(0.2)
    assert block[Velocity].x == near(0.2 * G / 6)
