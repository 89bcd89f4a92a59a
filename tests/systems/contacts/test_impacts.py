"""Balls against walls, obstacles and each other. Every case runs in three units of length."""

import math

import numpy as np
import pytest
from scipy.optimize import brentq

from newtonia import (
    AngularVelocity,
    Box,
    Collision,
    Drag,
    Fixed,
    Friction,
    Gravity,
    Impact,
    Inertia,
    Integrator,
    Mass,
    Material,
    Orientation,
    Position,
    Radius,
    RigidRotation,
    Segment,
    Spring,
    Springs,
    Velocity,
    WallBounce,
    World,
    energy,
)
from textbook import BOTH_SOLVERS, approx, tiny

pytestmark = BOTH_SOLVERS

G = 9.81


def dropped_ball(u, restitution=1.0):
    world = World(
        Gravity(field=(0, -G * u)), WallBounce(bottom=0, restitution=restitution), Integrator()
    )
    return world, world.spawn(Position(0, 1.1 * u), Velocity(0, 0), Mass(1), Radius(0.1 * u))


def listen(world):
    impacts = []
    world.on(Impact, impacts.append)
    return impacts


def test_an_elastic_ball_keeps_its_beat_and_its_energy(u):
    world, _ = dropped_ball(u)
    start, impacts = energy(world).total, listen(world)
    world.run(1000)
    fall = math.sqrt(2 / G)
    times = [impact.time for impact in impacts]
    assert times == approx(fall * np.arange(1, 1000 / fall, 2), rel=1e-9)
    assert energy(world).total == approx(start, rel=1e-9)
    assert energy(world).dissipated == 0


def test_an_inelastic_ball_rebounds_and_comes_to_rest(u):
    world, ball = dropped_ball(u, 0.8)
    impacts = listen(world)
    world.run(1, until=Impact)
    world.run(1, until=lambda: ball[Velocity].y <= 0)
    assert ball[Position].y - 0.1 * u == approx(0.64 * u, rel=1e-9)
    world.run(4.2 - world.time)
    assert impacts[-1].time == approx(9 * math.sqrt(2 / G), rel=1e-3)
    count, height = len(impacts), ball[Position].y
    world.run(100)
    assert (len(impacts), ball[Position].y, ball[Velocity].speed) == (count, height, 0)
    assert height == approx(0.1 * u, rel=1e-9)
    assert energy(world).dissipated == approx(G * u * u, rel=1e-9)


@pytest.mark.parametrize("wall", ["wall", "segment", "box", "ball"])
@pytest.mark.parametrize("drag", [0, 1e-30])
def test_a_bullet_does_not_tunnel(u, wall, drag):
    world = World(Collision(), Integrator(), Drag(linear=drag))
    if wall == "wall":
        world.add(WallBounce(right=u))
    elif wall == "segment":
        world.spawn(Segment((u, -u), (u, u)), Fixed())
    else:
        shape = Box(0.002 * u, u) if wall == "box" else Radius(0.001 * u)
        world.spawn(Position(1.001 * u, 0), shape, Fixed())
    bullet = world.spawn(Position(0, 0), Velocity(50 * u, 0), Mass(1), Radius(0.02 * u))
    world.run(0.1)
    assert bullet[Position].x == approx(-3.04 * u, rel=1e-9)


@pytest.mark.parametrize("gap", [0, 1e-3])
@pytest.mark.parametrize("order", [range(5), (3, 0, 4, 2, 1)])
def test_a_cradle_passes_the_motion_along(u, gap, order):
    world, balls = World(Collision(), Integrator()), {}
    for k in order:
        place, speed = Position(k * (0.1 + gap) * u, 0), Velocity(0 if k else u, 0)
        balls[k] = world.spawn(place, speed, Mass(1), Radius(0.05 * u))
    impacts = listen(world)
    world.run(1)
    assert [balls[k][Velocity].x / u for k in range(5)] == approx([0, 0, 0, 0, 1], abs=1e-9)
    assert len(impacts) == 4


def test_a_ball_that_strikes_two_at_once_treats_them_alike(u):
    world = World(Collision(), Integrator())
    world.spawn(Position(-5 * u, 0), Velocity(u, 0), Mass(1), Radius(u))
    for side in (1, -1):
        world.spawn(Position(0, side * u), Velocity(0, 0), Mass(1), Radius(u))
    world.run(5)
    sideways = 2 * math.sqrt(3) / 10
    expected = [(-0.2, 0, 0), (0.6, sideways, 0), (0.6, -sideways, 0)]
    assert world.array(Velocity) / u == approx(np.array(expected), abs=1e-9)


@pytest.mark.parametrize("shape", [Radius(0.5), Box(1, 1)])
def test_colliding_blocks_count_the_digits_of_pi(shape):
    world = World(Collision(), WallBounce(left=0), Integrator())
    world.spawn(Position(2, 0), Velocity(0, 0), Mass(1), shape)
    world.spawn(Position(4, 0), Velocity(-1, 0), Mass(1e6), shape)
    impacts = listen(world)
    world.run(50)
    assert len(impacts) == 3141


@pytest.mark.parametrize("gravity", [0, G])
@pytest.mark.parametrize("dimensions", [2, 3])
def test_a_gas_keeps_its_energy_and_stays_in_its_box(u, gravity, dimensions):
    sides = dict.fromkeys(("left", "bottom", "back")[:dimensions], 0)
    sides |= dict.fromkeys(("right", "top", "front")[:dimensions], 15 * u)
    world = World(Gravity(field=(0, -gravity * u)), WallBounce(**sides), Collision(), Integrator())
    side = math.ceil(200 ** (1 / dimensions))
    places = np.indices([side] * dimensions).reshape(dimensions, -1).T[:200] + 0.5
    headings = world.rng.normal(size=(200, dimensions))
    headings /= np.linalg.norm(headings, axis=1, keepdims=True)
    world.spawn_many({Position: places * u, Velocity: 10 * u * headings, Mass: 1, Radius: 0.2 * u})
    start = energy(world).total
    world.run(60)
    assert energy(world).total == approx(start, rel=1e-9)
    assert np.abs(world.array(Position)[:, :dimensions] / u - 7.5).max() <= 7.3 + 1e-9
    assert dimensions == 3 or not world.array(Position)[:, 2].any()


def test_a_mass_on_a_spring_keeps_its_energy_through_150_impacts(u):
    world = World(Springs(), WallBounce(left=-0.4 * u), Integrator())
    mass = world.spawn(Position(u, 0), Velocity(0, 0), Mass(1), Radius(0.1 * u))
    world.spawn(Spring(mass, (-5 * u, 0), stiffness=100, rest_length=5 * u))
    start, impacts = energy(world).total, listen(world)
    period = 2 * math.acos(-0.3) / 10
    world.run(150 * period)
    assert len(impacts) == 150
    assert energy(world).total == approx(start, rel=1e-9)
    assert mass[Position].x == approx(u, rel=1e-9)


@pytest.mark.parametrize("dt", [None, 3.0])
def test_a_spring_that_barely_reaches_the_wall_still_hits_it(dt):
    world = World(Springs(), WallBounce(left=-0.99999), Integrator(), dt=dt)
    mass = world.spawn(Position(1, 0), Velocity(0, 0), Mass(1))
    world.spawn(Spring(mass, (-5, 0), stiffness=100, rest_length=5))
    impacts, half = listen(world), math.acos(-0.99999) / 10
    world.run(6)
    assert [i.time for i in impacts] == approx(np.arange(half, 6, 2 * half), rel=1e-7)


def test_a_ball_under_drag_follows_the_closed_form(u):
    rate, bounce, duration = 0.4, 0.9, 3.0

    def flight(y, v, t):
        fade = -math.expm1(-rate * t)
        return y + (v + G / rate) * fade / rate - G / rate * t, v - (v + G / rate) * fade

    y, v, left = 1.0, 0.0, duration
    while (t := brentq(lambda t, y=y, v=v: flight(y, v, t)[0], 1e-3, 9, xtol=1e-15)) < left:
        y, v, left = 0.0, -bounce * flight(y, v, t)[1], left - t
    world, ball = dropped_ball(u, bounce)
    world.add(Drag(linear=rate))
    world.run(duration)
    found = ball[Position].y / u - 0.1, ball[Velocity].y / u
    assert found == approx(flight(y, v, left), rel=1e-8)
    assert energy(world).error / u**2 == approx(0, abs=1e-9)


def test_two_stars_that_bounce_come_to_rest_together(u):
    world = World(Gravity(G=u**3), Collision(restitution=0.5), Integrator())
    for x in (-10, 10):
        world.spawn(Position(x * u, 0), Velocity(0, 0), Mass(1), Radius(2 * u))
    for _ in range(2):
        world.run(500)
        assert world.array(Position)[:, 0] == approx([-2 * u, 2 * u], rel=1e-8)
    assert energy(world).dissipated == approx((1 / 4 - 1 / 20) * u * u, rel=1e-8)


@pytest.mark.parametrize("speed", [1e-12, 1e-3, 1e9])
def test_an_elastic_impact_has_no_speed_limit_either_way(speed):
    world = World(Collision(), Integrator())
    world.spawn(Position(0, 0), Velocity(speed, 0), Mass(1), Radius(1))
    world.spawn(Position(2 + speed / 2, 0), Velocity(0, 0), Mass(3), Radius(1))
    world.run(1)
    assert world.array(Velocity)[:, 0] / speed == approx([-0.5, 0.5], rel=1e-9)


def test_an_impact_says_who_when_where_and_how_hard():
    world, ball = dropped_ball(1, 0.5)
    ball[Mass].value, impacts = 2, listen(world)
    assert world.run(5, until=Impact)
    (impact,), fall = impacts, math.sqrt(2 / G)
    assert (impact.a, impact.b) == (ball, None)
    assert (impact.time, world.time, impact.impulse) == approx((fall, fall, 3 * G * fall))
    assert (*impact.point, *impact.normal) == approx((0, 0, 0, 0, 1, 0))
    assert world.run(5, until=Impact)
    assert [i.time for i in impacts] == approx([fall, 2 * fall])


def test_two_handlers_may_destroy_the_same_body(u):
    world = World(Collision(), Integrator())
    balls = [
        world.spawn(Position(x, 0), Velocity(-x, 0), Mass(1), Radius(u / 4)) for x in (-u, 0, u)
    ]
    for _ in range(2):
        world.on(Impact, lambda impact: balls[1].destroy())
    world.run(1)
    assert not balls[1].alive
    assert (balls[0][Velocity].x, balls[2][Velocity].x) == approx((-u, u))


def test_materials_and_walls_set_the_restitution():
    world = World(
        WallBounce(left=0, restitution=0.9),
        WallBounce(right=10, restitution=0.7),
        Collision(restitution=0.1),
        Integrator(),
    )

    def ball(x, y, speed, *material):
        return world.spawn(Position(x, y), Velocity(speed, 0), Mass(1), Radius(0.1), *material)

    balls = [ball(0.5, 0, -1), ball(9.5, 1, 1), ball(0.5, 2, -1, Material(restitution=0.2))]
    balls += [ball(4.5, 3, 1, Material(restitution=0.8)), ball(5.5, 3, -1, Material(0.6))]
    balls += [ball(4.5, 4, 1, Material(restitution=0.8)), ball(5.5, 4, -1)]
    balls += [ball(4.5, 5, 1), ball(5.5, 5, -1)]
    world.run(1)
    expected = [0.9, -0.7, 0.2, -0.6, 0.6, -0.8, 0.8, -0.1, 0.1]
    assert [each[Velocity].x for each in balls] == approx(expected)


@pytest.mark.parametrize("drag", [0, 1e-30])
@pytest.mark.parametrize(("friction", "speed"), [(0.05, 3 - 0.05 * 3), (0.9, 3 * 5 / 7)])
def test_friction_in_a_bounce_trades_speed_for_spin(friction, speed, drag):
    walls = WallBounce(bottom=0, restitution=0.5)
    world = World(walls, Friction(friction), RigidRotation(), Integrator(), Drag(linear=drag))
    ball = world.spawn(
        Position(0, 1), Velocity(1.8, -2, 2.4), Mass(1), Radius(0.1), Inertia.sphere(1, 0.1)
    )
    world.run(1)
    spin = (3 - speed) / 0.04
    assert ball[Velocity].vector == approx([0.6 * speed, 1, 0.8 * speed])
    assert ball[AngularVelocity].vector == approx([0.8 * spin, 0, -0.6 * spin])
    assert abs(ball[Orientation].quaternion[0]) == approx(abs(math.cos(spin * 0.55 / 2)))
    assert energy(world).error == approx(0, abs=1e-12)


@pytest.mark.parametrize("drag", [0, 1e-30])
@pytest.mark.parametrize("heading", [(0, 0, 1), (1, 0, 1), (1, 1, 0), (1, 1, 1), (-1, 0, 0)])
def test_a_ball_comes_straight_back_from_a_face_edge_or_corner_in_space(heading, drag):
    world, heading = World(Collision(), Integrator(), Drag(linear=drag)), np.array(heading)
    world.spawn(Position(0, 0), Box(2, 2, 2), Fixed())
    ball = world.spawn(Position(*3 * heading), Velocity(*-heading), Mass(1), Radius(0.5))
    world.run(2 * (2 - 0.5 / np.linalg.norm(heading)))
    assert ball[Position].vector == approx(3 * heading, abs=1e-9)


def test_a_segment_reaches_along_z_without_end():
    world = World(Collision(), Integrator())
    world.spawn(Segment((-1, 0), (1, 0)), Fixed())
    ball = world.spawn(Position(0, 1.5, 40), Velocity(0, -1, 3), Mass(1), Radius(0.5))
    world.run(2)
    assert ball[Position].vector == approx([0, 1.5, 46])


def test_points_and_test_particles_bounce_off_walls_and_obstacles():
    world = World(Gravity(field=(0, -2)), WallBounce(bottom=0), Collision(), Integrator())
    world.spawn(Segment((5, 3), (7, 3)), Fixed())
    world.spawn(Position(0, 1), Velocity(0, 0))
    world.spawn(Position(6, 4), Velocity(0, 0))
    world.spawn(Position(6, 4.5), Velocity(0, 0), Radius(0.5))
    world.run(20)
    assert world.array(Position)[:, 1] == approx([1, 4, 4.5])


def test_a_box_that_lands_flat_bounces_flat(u):
    world = World(Gravity(field=(0, -G * u)), WallBounce(bottom=0), RigidRotation(), Integrator())
    shape = Box(2 * u, u), Inertia.box(1, 2 * u, u)
    box, impacts = world.spawn(Position(0, 1.5 * u), Velocity(0, 0), Mass(1), *shape), listen(world)
    world.run(10 * math.sqrt(2 / G))
    assert (box[Position].y / u, box[Orientation].angle) == approx((1.5, 0), abs=1e-8)
    assert [impact.point[0] / u for impact in impacts] == approx([0] * 5, abs=1e-8)


@pytest.mark.parametrize("bounce", [0.5, 1])
@pytest.mark.parametrize("shape", ["box", "segment"])
def test_a_blow_off_centre_sets_a_bar_spinning(u, bounce, shape):
    world = World(Collision(bounce), RigidRotation(), Integrator())
    outline = Box(0.1 * u, 2 * u) if shape == "box" else Segment((0, -u), (0, u))
    bar = world.spawn(Position(0, 0), Velocity(0, 0), Mass(3), outline, Inertia(u * u))
    ball = world.spawn(Position(-u, 0.6 * u), Velocity(u, 0), Mass(1), Radius(0.1 * u))
    assert world.run(2, until=Impact)
    impulse = (1 + bounce) / (1 + 1 / 3 + 0.6**2)
    found = ball[Velocity].x / u, bar[Velocity].x / u, bar[AngularVelocity].z
    assert found == approx((1 - impulse, impulse / 3, -0.6 * impulse), rel=1e-9)


@pytest.mark.parametrize("shape", [Box(0.02, 0.02), Segment((0, -0.01), (0, 0.01))])
def test_an_outline_does_not_tunnel_either(shape):
    world = World(Collision(), Integrator())
    world.spawn(Segment((1, -1), (1, 1)), Fixed())
    bullet = world.spawn(Position(0, 0), Velocity(5000, 0), Mass(1), shape)
    world.run(0.1)
    assert bullet[Position].x == approx(-498 - getattr(shape, "width", 0), rel=1e-9)


def test_a_piston_rides_on_a_gas_with_no_loss():
    walls = WallBounce(left=0, right=10, bottom=0)
    world = World(Gravity(field=(0, -1)), walls, Collision(), Integrator())
    world.spawn(Position(5, 11), Velocity(0, 0), Mass(30), Box(10, 1))
    places, speeds = np.indices((8, 8)).reshape(2, -1).T + 1, world.rng.normal(0, 3, (64, 2))
    world.spawn_many({Position: places, Velocity: speeds, Mass: 1, Radius: 0.15})
    start = energy(world).total
    world.run(10)
    assert energy(world).total == approx(start, rel=1e-9)
    assert world.array(Position)[:, 1].argmax() == 0


@pytest.mark.parametrize("bounce", [0, 0.05])
def test_inelastic_collapse_ends_with_the_balls_together(bounce):
    world = World(Collision(bounce), Integrator())
    for x, speed in ((-1, 2), (0, 0), (1.3, -1)):
        world.spawn(Position(x, 0), Velocity(speed, 0), Mass(1), Radius(0.25))
    world.run(10)
    assert world.array(Velocity)[:, 0] == approx([1 / 3] * 3, rel=1e-6)
    assert energy(world).dissipated == approx(2.5 - 1 / 6, rel=1e-9)


def test_a_gas_of_atoms_in_si_gets_a_step_that_suits_it():
    world = World(WallBounce(left=0, right=2e-8, bottom=0, top=2e-8), Collision(), Integrator())
    places = 2e-9 * (np.indices((10, 10)).reshape(2, -1).T + 0.5)
    speeds = world.rng.normal(0, 300, (100, 2))
    world.spawn_many({Position: places, Velocity: speeds, Mass: 6.6e-26, Radius: 1.9e-10})
    start = energy(world).total
    assert 1e-11 < world.dt < tiny(1e-9)
    world.run(2e-9)
    assert energy(world).total == approx(start, rel=1e-9, abs=0)
