"""Resting, sliding, rolling and tipping in small scenes, which are solved exactly."""

import math

import numpy as np
import pytest
from scipy.integrate import solve_ivp

from newtonia import (
    AngularVelocity,
    Box,
    Collision,
    Fixed,
    Force,
    Friction,
    Gravity,
    Impact,
    Inertia,
    Integrator,
    Joints,
    Mass,
    Material,
    Orientation,
    Pivot,
    Polygon,
    Position,
    Radius,
    RigidRotation,
    Rod,
    Rope,
    Segment,
    Spring,
    Springs,
    Velocity,
    WallBounce,
    World,
    energy,
)
from newtonia.measure.free_body import shares_on
from textbook import BOTH_SOLVERS, approx, tiny

pytestmark = BOTH_SOLVERS

G = 9.81
STILL = Velocity(0, 0)


def falling(u, *systems):
    return World(Gravity(field=(0, -G * u)), RigidRotation(), Integrator(), *systems)


def on_ramp(world, u, degrees, height, *parts, ramp="segment"):
    """A body whose centre is `height` above a ramp that falls to the right."""
    angle = math.radians(degrees)
    down, up = np.array([[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]])
    if ramp == "segment":
        world.spawn(Segment(-100 * u * down, 100 * u * down), Fixed())
    else:
        world.spawn(Position(*-u * up), Box(200 * u, 2 * u), Orientation(-angle), Fixed())
    return world.spawn(Position(*height * u * up), STILL, Mass(2), Orientation(-angle), *parts)


def closes(world, scale):
    return abs(energy(world).error) < tiny(1e-8) * scale


@pytest.mark.parametrize("gap", [0, 0.03])
@pytest.mark.parametrize("masses", [(1, 1, 1, 1, 1), (1, 30, 1e3, 3e4, 1e6)])
def test_a_stack_of_discs_stands_still(u, gap, masses):
    world = falling(u, WallBounce(bottom=0, restitution=0), Collision(restitution=0))
    for k, mass in enumerate(masses):
        world.spawn(Position(0, (0.05 + k * (0.1 + gap)) * u), STILL, Mass(mass), Radius(0.05 * u))
    world.run(10)
    assert world.array(Position)[:, 1] / u == approx(0.05 + 0.1 * np.arange(5), rel=1e-8)
    assert np.abs(world.array(Velocity)).max() < tiny(1e-9) * u
    assert closes(world, sum(masses) * u * u)


@pytest.mark.parametrize("ramp", ["segment", "box"])
@pytest.mark.parametrize("body", ["box", "turning box", "ball", "point"])
@pytest.mark.parametrize("degrees", [20, 26.5, 26.6, 30])
def test_a_block_on_a_ramp_sticks_or_slides(u, ramp, body, degrees):
    world = falling(u, Collision(), Friction(kinetic=0.3, static=0.5))
    box = Box(0.4 * u, 0.2 * u)
    parts = {
        "box": (0.1, box),
        "turning box": (0.1, box, Inertia.box(2, 0.4 * u, 0.2 * u)),
        "ball": (0.1, Radius(0.1 * u)),
        "point": (0,),
    }
    block = on_ramp(world, u, degrees, *parts[body], ramp=ramp)
    world.run(2)
    angle = math.radians(degrees)
    expected = 2 * G * (math.sin(angle) - 0.3 * math.cos(angle)) if math.tan(angle) > 0.5 else 0
    assert block[Velocity].speed / u == approx(expected, rel=1e-8, abs=1e-12)
    assert closes(world, 100 * u * u)


@pytest.mark.parametrize(("kind", "k"), [("disc", 0.5), ("ring", 1), ("sphere", 0.4)])
@pytest.mark.parametrize("friction", [0.5, 0.1])
def test_a_round_body_rolls_or_skids_down_a_ramp(u, kind, k, friction):
    world = falling(u, Collision(), Friction(friction))
    body = on_ramp(world, u, 30, 0.1, Radius(0.1 * u), getattr(Inertia, kind)(2, 0.1 * u))
    world.run(2)
    grip = min(G / 2 * k / (1 + k), friction * G * math.sqrt(3) / 2)
    assert body[Velocity].speed / u == approx(2 * (G / 2 - grip), rel=1e-9)
    assert body[AngularVelocity].z == approx(-2 * grip / k / 0.1, rel=1e-9)
    assert closes(world, 100 * u * u)


def test_a_sliding_disc_starts_to_roll(u):
    world = falling(u, WallBounce(bottom=0), Friction(0.3))
    disc = world.spawn(
        Position(0, 0.1 * u), Velocity(3 * u, 0), Mass(1), Radius(0.1 * u), Inertia.disc(1, 0.1 * u)
    )
    world.run(1, until=lambda: disc[Velocity].x + 0.1 * u * disc[AngularVelocity].z < 1e-9 * u)
    assert world.time == approx(1 / (0.3 * G), rel=1e-8)
    world.run(5)
    assert disc[Velocity].x / u == approx(2, rel=1e-9)
    assert energy(world).dissipated == approx(1.5 * u * u, rel=1e-9)


def test_a_spinning_billiard_ball_swerves_and_then_rolls_straight(u):
    world, radius = falling(u, WallBounce(bottom=0), Friction(0.2)), 0.03 * u
    parts = Mass(1), Radius(radius), Inertia.sphere(1, radius), AngularVelocity(70, 5, 10)
    ball = world.spawn(Position(0, radius), Velocity(2 * u, 0), *parts)
    world.run(3)
    expected = [(5 * 2 - 2 * 0.03 * 10) / 7, 0, 2 * 0.03 * 70 / 7]  # Coriolis's five-sevenths rule
    assert ball[Velocity].vector / u == approx(expected, abs=1e-9)
    assert closes(world, u * u)


@pytest.mark.parametrize("heading", [(1, 0, 0), (0.6, 0, -0.8)])
def test_rolling_resistance_stops_a_ball(u, heading):
    world = falling(u, WallBounce(bottom=0), Friction(0.5, rolling=0.05))
    spin = AngularVelocity(*np.cross((0, 10, 0), heading))
    parts = Mass(1), Radius(0.1 * u), Inertia.sphere(1, 0.1 * u), spin
    ball = world.spawn(Position(0, 0.1 * u), Velocity(*u * np.array(heading)), *parts)
    world.run(5)
    assert ball[Position].vector @ heading / u == approx(1.4 / (2 * 0.05 * G), rel=1e-8)
    assert ball[Velocity].speed == 0
    assert closes(world, u * u)


def test_a_block_on_a_spring_loses_the_same_amplitude_each_swing(u):
    world = falling(u, WallBounce(bottom=0), Springs(), Friction(kinetic=0.1, static=0.12))
    block = world.spawn(Position(u, 0.1 * u), STILL, Mass(1), Box(0.2 * u, 0.2 * u))
    world.spawn(Spring(block, (-5 * u, 0.1 * u), stiffness=10, rest_length=5 * u))
    x = 1.0
    while 10 * abs(x) > 0.12 * G:
        x = math.copysign(2 * 0.1 * G / 10, x) - x
    world.run(10)
    assert block[Position].x / u == approx(x, rel=1e-8)
    assert closes(world, u * u)


class GrowingPull(Force):
    direction = (1, 0, 0)

    def force(self, bodies, time):
        return np.outer(np.ones(len(bodies.position)), self.direction) * time


def test_a_growing_pull_breaks_static_friction_at_the_right_instant():
    world = falling(1, WallBounce(bottom=0), Friction(kinetic=0.1, static=0.2), GrowingPull())
    block = world.spawn(Position(0, 0.5), STILL, Mass(1), Box(2, 1), Inertia.box(1, 2, 1))
    world.run(3)
    start = 0.2 * G
    assert block[Velocity].x == approx((9 - start**2) / 2 - 0.1 * G * (3 - start), rel=1e-7)


def test_a_growing_pull_lifts_a_ball_at_the_right_instant():
    pull = GrowingPull()
    pull.direction = (0, 8, 0)
    world = falling(1, WallBounce(bottom=0), pull)
    ball = world.spawn(Position(0, 0.5), STILL, Mass(1), Radius(0.5))
    world.run(2)
    assert ball[Position].y - 0.5 == approx(8 * (2 - G / 8) ** 3 / 6, rel=1e-8)


@pytest.mark.parametrize(("friction", "k"), [(0, 0), (1e6, 0.4)])
def test_a_ball_leaves_a_dome_at_the_textbook_angle(u, friction, k):
    world, start = falling(u, Collision(), Friction(friction)), 0.1
    world.spawn(Position(0, 0), Radius(0.9 * u), Fixed())
    place = Position(u * math.sin(start), u * math.cos(start))
    ball = world.spawn(place, STILL, Mass(1), Radius(0.1 * u), Inertia.sphere(1, 0.1 * u))
    world.run(3)
    cosine = 2 * math.cos(start) / (3 + k)
    assert ball[Velocity].x / u == approx(math.sqrt(G * cosine) * cosine, rel=1e-6)
    assert closes(world, G * u * u)


def test_a_ladder_slides_down_and_leaves_the_wall(u):
    world, angle = falling(u, WallBounce(left=0, bottom=0)), 1.2
    place = Position(u * math.cos(angle), u * math.sin(angle))
    shape = Segment((-u, 0), (u, 0)), Orientation(-angle), Inertia.box(1, 2 * u, 0)
    ladder = world.spawn(place, STILL, Mass(1), *shape)
    world.run(3, until=Impact)
    sine = 2 / 3 * math.sin(angle)
    assert ladder[Velocity].x / u == approx(math.sqrt(0.75 * G * sine) * sine, rel=1e-8)


def test_a_tall_box_topples_about_its_corner_as_a_pendulum(u):
    world, lean = falling(u, WallBounce(bottom=0), Friction(5)), 0.4
    reach, corner = math.hypot(0.3, 1), math.atan(0.3)
    place = Position(reach * u * math.sin(lean - corner), reach * u * math.cos(lean - corner))
    shape = Box(0.6 * u, 2 * u), Inertia.box(1, 0.6 * u, 2 * u), Orientation(-lean)
    box = world.spawn(place, STILL, Mass(1), *shape)
    world.run(0.7)
    swing = solve_ivp(
        lambda _, y: (y[1], 0.75 * G / reach * math.sin(y[0])),
        (0, 0.7),
        (lean - corner, 0),
        rtol=1e-12,
        atol=1e-14,
    )
    assert -box[Orientation].angle == approx(swing.y[0, -1] + corner, rel=1e-8)


def test_a_block_pushes_a_smooth_wedge_away(u):
    world, angle = falling(u, WallBounce(bottom=0), Collision()), math.atan(0.5)
    wedge = world.spawn(Position(0, 0), STILL, Mass(3), Polygon([(0, 0), (8 * u, 0), (0, 4 * u)]))
    up = 0.1 * u * np.array([math.sin(angle), math.cos(angle)])
    shape = Box(0.4 * u, 0.2 * u), Orientation(-angle), Inertia.box(1, 0.4 * u, 0.2 * u)
    world.spawn(Position(2 * u + up[0], 3 * u + up[1]), STILL, Mass(1), *shape)
    world.run(1)
    expected = -G * math.sin(angle) * math.cos(angle) / (3 + math.sin(angle) ** 2)
    assert wedge[Velocity].x / u == approx(expected, rel=1e-9)


@pytest.mark.parametrize("shape", [Radius(0.1), Box(0.3, 0.2)])
@pytest.mark.parametrize(
    "tile", [Segment((0, 0), (1, 0)), Polygon([(0, -1), (1, -1), (1, 0), (0, 0)])]
)
def test_nothing_trips_over_the_seams_of_a_floor(shape, tile):
    world, impacts = falling(1, Collision(restitution=0.5)), []
    for x in range(6):
        world.spawn(Position(x, 0), tile, Fixed())
    body = world.spawn(Position(0.5, 0.1), Velocity(1.7, 0), Mass(1), shape, Inertia(0.01))
    world.on(Impact, impacts.append)
    world.run(2.5)
    assert body[Position].vector == approx([4.75, 0.1, 0], abs=1e-8)
    assert not impacts


@pytest.mark.parametrize("speed", [0.3, 3])
@pytest.mark.parametrize("shape", [Radius(0.1), Box(0.3, 0.2)])
def test_a_body_goes_over_the_edge_of_a_smooth_table_with_all_its_energy(shape, speed):
    world = falling(1, Collision())
    world.spawn(Position(0, -1), Box(2, 2), Fixed())
    body = world.spawn(Position(0.7, 0.1), Velocity(speed, 0), Mass(1), shape, Inertia(0.01))
    start = energy(world).total
    world.run(2.5)
    assert body[Position].y < -3
    assert energy(world).total == approx(start, rel=1e-8)


def test_friction_comes_from_the_real_normal_force():
    world = falling(1, WallBounce(bottom=0, friction=0.8), Collision(), Friction(0))
    lower = world.spawn(
        Position(0, 0.5), Velocity(4, 0), Mass(1), Box(9, 1), Material(friction=0.2)
    )
    upper = world.spawn(Position(0, 1.5), Velocity(4, 0), Mass(2), Box(1, 1), Material(friction=0))
    world.run(0.2)
    assert (lower[Velocity].x, upper[Velocity].x) == approx((4 - 0.2 * 0.4 * 3 * G, 4))
    forces = [(share.name, share.force) for share in shares_on(lower) if share.force.any()]
    assert sum(f for name, f in forces if name == "Friction") == approx([-1.2 * G, 0, 0])
    assert sum(f for name, f in forces if name == "Normal force") == approx([0, G, 0])


@pytest.mark.parametrize("method", ["euler", "symplectic-euler", "verlet", "rk4", "radau"])
def test_every_method_can_bounce_rest_and_slide(method):
    walls = WallBounce(bottom=0, restitution=0.3)
    world = World(Gravity(field=(0, -G)), walls, Friction(0.2), Integrator(method), dt=1 / 200)
    ball = world.spawn(Position(0, 0.5), Velocity(4, 0), Mass(1), Radius(0.1))
    world.run(1.5)
    assert ball[Velocity].vector == approx([4 - 0.2 * G * 1.5, 0, 0], abs=1e-4)
    assert ball[Position].y == approx(0.1, rel=1e-9)


@pytest.mark.parametrize("link", [Rod, Rope])
@pytest.mark.parametrize("lifted", [1, 2])
def test_a_hanging_cradle_keeps_its_energy(link, lifted):
    world, balls = falling(1, Collision(), Joints()), []
    for k in range(5):
        angle = -0.5 if k < lifted else 0
        place = Position(0.1 * k + math.sin(angle), 1 - math.cos(angle))
        balls.append(world.spawn(place, STILL, Mass(1), Radius(0.05)))
        world.spawn(link(balls[-1], (0.1 * k, 1)))
    start = energy(world).total
    world.run(0.8)
    assert [ball[Velocity].speed > 1e-6 for ball in balls] == [k >= 5 - lifted for k in range(5)]
    world.run(59.2 if link is Rod else 10)
    assert energy(world).total == approx(start, rel=1e-7)


@pytest.mark.parametrize("link", [Rod, Rope])
def test_a_bob_comes_to_rest_against_a_wall(u, link):
    world = falling(u, WallBounce(left=0.5 * u, restitution=0.5), Joints())
    bob = world.spawn(Position(0.8 * u, -0.6 * u), STILL, Mass(1), Radius(0.1 * u))
    joint = world.spawn(link(bob, (0, 0)))
    world.run(5)
    assert bob[Position].vector / u == approx([0.6, -0.8, 0], rel=1e-8)
    assert joint[link].tension / u == approx(G / 0.8, rel=1e-8)
    normal = sum(share.force for share in shares_on(bob) if share.name == "Normal force")
    assert normal / u == approx([0.75 * G, 0, 0], rel=1e-8)
    assert closes(world, G * u * u)


def test_a_hanging_weight_drags_a_block_over_a_rough_table():
    world = falling(1, Collision(), Joints(), Friction(0.25))
    world.spawn(Segment((-9, 0), (-0.5, 0)), Fixed())
    block = world.spawn(Position(-5, 0.1), STILL, Mass(2), Box(0.4, 0.2))
    weight = world.spawn(Position(0, -1), STILL, Mass(1), Radius(0.1))
    rope = world.spawn(Rope(block, weight, over=[(0, 0.1)]))
    world.run(1)
    assert block[Velocity].x == approx(G / 6, rel=1e-8)
    assert rope[Rope].tension == approx(5 * G / 6, rel=1e-8)


def test_bodies_joined_by_a_pivot_may_overlap():
    world = World(Collision(), Joints(), RigidRotation(), Integrator())
    parts = STILL, Mass(1), Box(2, 0.2), Inertia.box(1, 2, 0.2)
    world.spawn(Pivot(*(world.spawn(Position(x, 0), *parts) for x in (-0.9, 0.9)), at=(0, 0)))
    world.run(1)
    assert world.array(Position)[:, :2] == approx(np.array([[-0.9, 0], [0.9, 0]]))


def test_a_body_that_starts_in_a_wall_or_in_another_is_moved_out_gently(u):
    world = falling(u, WallBounce(bottom=0), Collision())
    for x, y in ((0, -3), (5, 0), (5, 0.15), (9, 0.1), (9, 0.1)):
        world.spawn(Position(x * u, y * u), STILL, Mass(1), Radius(0.1 * u))
    world.run(1)
    assert sorted(world.array(Position)[:, 1] / u) == approx([0.1, 0.1, 0.1, 0.3, 0.3])
    assert np.abs(world.array(Velocity)).max() < tiny(1e-9) * u
    assert energy(world).supplied == approx(3.55 * G * u * u)
    assert closes(world, G * u * u)


def test_a_body_at_rest_wakes_when_it_is_edited_or_its_support_goes():
    world = falling(1, Collision())
    table = world.spawn(Segment((-5, 0), (5, 0)), Position(0, 0), Fixed())
    ball = world.spawn(Position(0, 0.1), STILL, Mass(1), Radius(0.1))
    world.run(1)
    ball.apply_impulse((1, 0))
    world.run(1)
    ball[Velocity].x = 0
    world.run(1)
    table[Position].y = -100
    world.run(1)
    assert ball[Position].vector == approx([1, 0.1 - G / 2, 0])


def test_a_break_on_a_rough_table_is_exact_however_many_balls_roll():
    """The shock crosses a rack that touches in no time, so the cloth cannot change it."""
    found = []
    for table in ([], [Gravity(field=(0, -G)), WallBounce(bottom=0, friction=0.2)]):
        world = World(
            *table, Collision(0.95), Friction(0, rolling=0.01), RigidRotation(), Integrator()
        )
        ball = Mass(1), Radius(0.03), Inertia.sphere(1, 0.03)
        world.spawn(Position(-0.06, 0.03, 0), Velocity(5, 0, 0), *ball)
        for row, k in zip(*np.tril_indices(5), strict=True):
            world.spawn(
                Position(row * 0.03 * math.sqrt(3), 0.03, 0.03 * (2 * k - row)), STILL, *ball
            )
        world.run(1 / 60)
        found.append(world.array(Velocity))
    assert found[1] == approx(found[0], abs=1.01 * 0.2 * G / 60)
