"""Points, balls and outlines on curves, polylines and concave polygons."""

import math

import numpy as np
import pytest
from scipy.integrate import quad, solve_ivp
from scipy.spatial.transform import Rotation

from builders import bits
from newtonia import (
    AngularVelocity,
    Box,
    Curve,
    Cylinder,
    Fixed,
    Impact,
    Joints,
    Mass,
    Orientation,
    Pivot,
    Polygon,
    Polyline,
    Position,
    Radius,
    Segment,
    Velocity,
    energy,
    load,
    momentum,
    save,
)
from solid_scenes import ASKEW, G, facing, is_exact, scene, solid
from textbook import BOTH_SOLVERS, approx, exact_only, tiny

pytestmark = BOTH_SOLVERS


def about_z(angle):
    return Rotation.from_rotvec((0, 0, angle))


def point(world, at, velocity=(0, 0)):
    return world.spawn(Position(*at), Velocity(*velocity), Mass(1))


@pytest.mark.parametrize("start", [0, 0.4, 2.5])
def test_a_point_reaches_the_bottom_of_a_cycloid_in_the_same_time_from_any_height(start, u):
    def cycloid(t):
        return u * (t - math.sin(t)), u * (1 + math.cos(t))

    world = scene(field=(0, -G * u))
    world.spawn(Curve.path(cycloid, 0, math.tau))
    bead = point(world, cycloid(start))
    world.run(2, until=lambda: bead[Position].x >= math.pi * u)
    assert world.time == approx(math.pi / math.sqrt(G), rel=1e-6)
    assert is_exact(world, G * u * u)


def loop(radius):
    """A ramp, a circle that it touches at the origin, and a level run out."""

    def path(t):
        if t < 0:
            return radius * t, radius * t * t / 4
        if t < math.tau:
            return radius * math.sin(t), radius * (1 - math.cos(t))
        return radius * (t - math.tau), 0

    return Curve.path(path, -5, 30)


def on_ramp(height, radius, lift=0.0):
    t = -2 * math.sqrt(height / radius)
    return np.array([radius * t, height]) + lift * np.array([-t / 2, 1]) / math.hypot(t / 2, 1)


def test_a_point_from_twice_the_radius_leaves_the_loop_at_five_thirds_and_lands_in_it(u):
    world = scene(field=(0, -G * u))
    world.spawn(loop(u))
    car, landings = point(world, on_ramp(2 * u, u)), []
    world.on(Impact, lambda impact: landings.append(np.array(impact.point[:2]) / u))
    world.run(3, until=lambda: car[Position].y > u and car[Velocity].y <= 0 < car[Position].x + u)
    # It leaves with v² = 2 g R / 3, climbing at an angle whose sine is √5 / 3.
    assert car[Position].y == approx((5 / 3 + 5 / 27) * u, rel=1e-6)
    assert car[Velocity].x == approx(-2 / 3 * math.sqrt(2 * G / 3) * u, rel=1e-6)
    world.run(0.8)
    angle = 3 * math.acos(2 / 3)  # from the top
    assert landings[0] == approx((-math.sin(angle), 1 + math.cos(angle)), abs=1e-6)
    assert is_exact(world, G * u * u)


def test_a_point_from_just_over_two_and_a_half_radii_goes_round_and_runs_out(u):
    world, impacts = scene(field=(0, -G * u)), []
    world.spawn(loop(u))
    car = point(world, on_ramp(2.501 * u, u))
    world.on(Impact, impacts.append)
    world.run(3, until=lambda: car[Position].y > 1.99 * u and car[Velocity].x < 0)
    assert world.time < 3
    world.run(2)
    assert car[Position].x > 5 * u and not impacts
    assert car[Velocity].x == approx(math.sqrt(2 * G * 2.501) * u, rel=1e-6)


@pytest.mark.parametrize(
    ("shape", "share"), [(Radius(0.1), 0.4), (Cylinder(0.1, 0.3), 0.5)], ids=["ball", "cylinder"]
)
def test_a_rolling_body_goes_round_the_loop_and_passes_the_crossing(shape, share):
    world, start = scene(friction=2), on_ramp(4, 1, 0.1)
    world.spawn(loop(1))
    ball = solid(world, shape, start)
    world.run(3, until=lambda: ball[Position].y > 1.89 and ball[Velocity].x < 0)
    assert world.time < 3
    world.run(1.5)
    assert ball[Position].x > 3
    assert ball[Velocity].x == approx(math.sqrt(2 * G * (start[1] - 0.1) / (1 + share)), rel=1e-6)
    assert is_exact(world, G)


def trochoid(t):
    return 0.5 * t + math.sin(t), 1 - math.cos(t)


@pytest.mark.parametrize("kind", ["curve", "polyline"])
@pytest.mark.parametrize("shape", [Radius(0.05), Box(0.1, 0.1)], ids=["ball", "box"])
def test_a_body_passes_a_stretch_that_crosses_its_own_at_an_angle(kind, shape):
    world = scene()
    points = [trochoid(t) for t in np.linspace(-1, math.tau + 1, 201)]
    world.spawn(Curve.path(trochoid, -1, math.tau + 1) if kind == "curve" else Polyline(points))
    body = solid(world, shape, (0, 0.0506), velocity=(9, 0))
    world.run(2, until=lambda: body[Position].x > math.pi)
    assert world.time < 2 and body[Position].y == approx(0.05, abs=0.01)


def test_a_ride_through_a_crossing_is_saved_and_goes_on_to_the_same_bits(tmp_path):
    world = scene(friction=2)
    world.spawn(loop(1))
    ball = solid(world, Radius(0.1), on_ramp(4, 1, 0.1))
    while ball[Position].x < -0.45:
        world.step()
    save(world, tmp_path / "ride")
    again = load(tmp_path / "ride")
    world.run(1), again.run(1)
    assert bits(world) == bits(again) and energy(world).dissipated < tiny(1e-6)


def test_a_polyline_whose_ends_meet_keeps_a_ball_in():
    world = scene(restitution=1)
    world.spawn(Polyline([(0, 0), (2, 0), (2, 2), (0, 2), (0, 0)]))
    ball = solid(world, Radius(0.1), (1, 0.1), velocity=(-1, 0))
    world.run(1.5)
    assert ball[Position].x == approx(0.7)


@pytest.mark.parametrize("radius", [0, 0.2])
def test_a_body_slides_off_a_dome_at_two_thirds_of_its_height(radius):
    world, reach, start = scene(), 1 + radius, 0.1
    world.spawn(Curve.arc((0, 0), 1, 0, math.pi))
    body = point(world, (reach * math.sin(start), reach * math.cos(start)))
    if radius:
        body[Radius] = Radius(radius)
    world.run(1.6)
    cosine = 2 / 3 * math.cos(start)
    assert body[Velocity].x == approx(cosine * math.sqrt(G * reach * cosine), rel=1e-6)


def test_a_point_let_go_on_the_lip_of_a_bowl_swings_as_a_pendulum():
    world = scene()
    world.spawn(Curve.graph(lambda x: -math.sqrt(1 - x * x), -1, 1))
    bead = point(world, (-1, 0))
    world.run(1, until=lambda: bead[Position].x >= 0)
    assert world.time == approx(1.8540746773 / math.sqrt(G), rel=1e-6)


def test_a_ball_jumps_off_the_end_of_a_curve_and_bounces_on_another():
    world, hits = scene(restitution=1), []
    world.spawn(Curve.arc((0, 1), 1, math.pi, 1.5 * math.pi))
    world.spawn(Curve([(-5, -2), (0, -2), (9, -2)]))
    ball = solid(world, Radius(0.1), (-0.9, 1))
    world.on(Impact, lambda impact: hits.append(impact.point[0]))
    world.run(1.5)
    assert hits == approx([math.sqrt(2 * G * 0.9) * math.sqrt(4 / G)], rel=1e-6)
    assert ball[Velocity].y > 0


def test_a_curve_through_many_points_is_no_chain_of_corners():
    x = np.linspace(-2, 2, 2000)
    world = scene()
    world.spawn(Curve(np.column_stack([x, x * x])))
    bead = point(world, (x[500], x[500] ** 2))
    world.run(1, until=lambda: bead[Position].x >= 0)
    a = x[500]
    time = quad(lambda t: math.sqrt((1 + 4 * (a * math.sin(t)) ** 2) / (2 * G)), 0, math.pi / 2)[0]
    assert world.time == approx(time, rel=1e-6) and is_exact(world, G)


@pytest.mark.parametrize("depth", [None, 0.3])
@pytest.mark.parametrize("turn", [about_z(0), ASKEW], ids=["plane", "askew"])
def test_a_box_slides_in_a_bowl_on_its_corners_as_a_pendulum(depth, turn):
    world, arm = scene(field=turn.apply((0, -G, 0))), math.sqrt(1 - 0.3**2) - 0.1
    world.spawn(Curve.arc((0, 0), 1, math.pi, math.tau), facing(turn))
    box = solid(
        world, Box(0.6, 0.2, depth), (turn * about_z(0.5)).apply((0, -arm, 0)), turn * about_z(0.5)
    )
    world.run(1)
    rate = G * arm / (arm**2 + (0.6**2 + 0.2**2) / 12)
    angle = solve_ivp(
        lambda _, y: (y[1], -rate * math.sin(y[0])), (0, 1), (0.5, 0), rtol=1e-11, atol=1e-12
    ).y[0, -1]
    assert box[Position].vector == approx((turn * about_z(angle)).apply((0, -arm, 0)), abs=1e-6)


@pytest.mark.parametrize("turn", [about_z(0), ASKEW], ids=["plane", "askew"])
def test_a_plank_rocks_on_a_hump_without_slipping(turn):
    world, tilt = scene(friction=1, field=turn.apply((0, -G, 0))), 0.2
    world.spawn(Curve.arc((0, 0), 1, 0, math.pi), facing(turn))
    start = turn * about_z(tilt)
    plank = solid(world, Box(2, 0.1, 0.5), start.apply((tilt, 1.05, 0)), start)
    world.run(2, until=lambda: turn.inv().apply(plank[Position].vector)[0] >= 0)
    drop = 1.05 * math.cos(tilt) + tilt * math.sin(tilt) - 1.05
    spin = math.sqrt(2 * G * drop / (0.05**2 + (4 + 0.01) / 12))
    assert np.linalg.norm(plank[AngularVelocity].vector) == approx(spin, rel=1e-6)


def test_a_box_slides_over_hills_and_hollows_with_the_account_closed():
    """It does rock from its face onto a corner at each point of inflection."""
    world = scene()
    world.spawn(Curve.graph(lambda x: 0.1 * math.cos(x) if x > 0 else 0.1, -3, 20))
    box = solid(world, Box(0.5, 0.2), (-1, 0.2), velocity=(2, 0))
    world.run(4)
    assert box[Position].x > 7 and energy(world).dissipated < 0.01 and is_exact(world, G)


def test_a_cylinder_rolls_in_a_trough_that_lies_askew():
    world = scene(friction=1, field=ASKEW.apply((0, -G, 0)))
    world.spawn(Curve.arc((0, 0), 1, math.pi, math.tau), facing(ASKEW))
    drum = solid(world, Cylinder(0.2, 0.5), (ASKEW * about_z(0.5)).apply((0, -0.8, 0)), ASKEW)
    world.run(2, until=lambda: ASKEW.inv().apply(drum[Position].vector)[0] <= 0)
    assert drum[Velocity].speed == approx(
        math.sqrt(4 / 3 * G * 0.8 * (1 - math.cos(0.5))), rel=1e-6
    )


@pytest.mark.parametrize("radius", [0, 0.1])
def test_a_free_bowl_recoils_from_what_slides_down_it(radius):
    world = scene(floor=True)
    world.spawn(Curve.arc((0, 0), 1, math.pi, math.tau), Position(0, 1), Velocity(0, 0), Mass(3))
    body = point(world, (radius - 1, 1))
    if radius:
        body[Radius] = Radius(radius)
    world.run(1, until=lambda: body[Position].x >= (radius - 1) / 4)
    assert body[Velocity].x == approx(math.sqrt(2 * G * (1 - radius) * 3 / 4), rel=1e-6)
    assert momentum(world)[0] == approx(0, abs=1e-9)


def test_a_hoop_rolls_inside_a_larger_curve():
    world = scene(friction=1)
    world.spawn(Curve.arc((0, 0), 2, math.pi, math.tau))
    hoop = solid(world, Curve.arc((0, 0), 0.5, 0, math.tau), about_z(0.6).apply((0, -1.5, 0)))
    world.run(2, until=lambda: hoop[Position].x <= 0)
    assert hoop[Velocity].speed == approx(math.sqrt(G * 1.5 * (1 - math.cos(0.6))), rel=1e-6)


def test_a_block_and_a_smooth_wedge_that_is_free_to_slide():
    world, angle, m, big = scene(floor=True), math.atan(0.5), 1.0, 4.0
    wedge = world.spawn(
        Polygon([(-2, -1), (4, -1), (-2, 2)]), Position(0, 1), Velocity(0, 0), Mass(big)
    )
    sin, cos = math.sin(angle), math.cos(angle)
    block = solid(world, Box(0.4, 0.2), (-1 + 0.1 * sin, 2.5 + 0.1 * cos), about_z(-angle))
    world.run(0.5)
    assert wedge[Velocity].x / 0.5 == approx(-m * G * sin * cos / (big + m * sin**2), rel=1e-6)
    assert block[Velocity].y / 0.5 == approx(-(big + m) * G * sin**2 / (big + m * sin**2), rel=1e-6)


@pytest.mark.parametrize("shape", [Radius(0.1), Box(0.2, 0.2)], ids=["ball", "box"])
@pytest.mark.parametrize("slope", [0, 0.3])
def test_a_body_crosses_a_thousand_joins_of_a_straight_polyline_with_no_bump(shape, slope):
    world, impacts, turn = scene(restitution=1), [], about_z(-slope)
    world.spawn(Polyline(turn.apply([(x, 0, 0) for x in np.linspace(-1, 30, 3101)])))
    body = solid(world, shape, turn.apply((0, 0.1, 0)), turn, turn.apply((5, 0, 0)))
    world.on(Impact, impacts.append)
    world.run(2)
    assert not impacts
    assert body[Position].vector == approx(turn.apply((10 + 2 * G * math.sin(slope), 0.1, 0)))


def test_a_point_loses_the_speed_across_each_corner_of_a_polyline():
    world, angles = scene(field=(0, 0)), np.linspace(0, 1, 11)
    world.spawn(
        Polyline(np.cumsum([(-1, 0), *zip(np.cos(angles), np.sin(angles), strict=True)], axis=0))
    )
    bead = point(world, (-0.5, 0), (1, 0))
    world.run(10.5)
    assert bead[Velocity].speed == approx(math.cos(0.1) ** 10, rel=1e-6)


@pytest.mark.parametrize("radius", [0, 0.1])
@pytest.mark.parametrize("slope", [1e-3, 1e-5])
@pytest.mark.parametrize("whole", [True, False], ids=["one shape", "two shapes"])
@exact_only("finer than the overlap allowed")
def test_a_slow_body_slides_through_a_shallow_hollow_corner(radius, slope, whole):
    world, (left, corner, right) = scene(), [(-1, 0), (0, 0), (1, slope)]
    halves = Segment(left, corner), Segment(corner, right)
    for shape in [Polyline([left, corner, right])] if whole else halves:
        world.spawn(shape)
    body = point(world, (-0.01, radius), (0.05, 0))
    if radius:
        body[Radius] = Radius(radius)
    world.run(1)
    assert body[Velocity].x == approx(0.05 - 0.8 * G * slope, rel=1e-3)


ELL = np.array([(0, 0), (3, 0), (3, 1), (1, 1), (1, 2), (0, 2)]) - (1.25, 0.75)


def test_a_ball_put_deep_inside_a_wedge_on_the_floor_is_freed():
    world = scene(floor=True)
    world.spawn(Polygon([(0, 0), (4, 0), (4, 2)]), Fixed())
    ball = solid(world, Radius(0.2), (3, 0.3))
    world.run(1)
    x, y, _ = ball[Position].vector
    assert x > 4.2 - tiny(1e-9) or (y - x / 2) / math.hypot(1, 0.5) > 0.2 - tiny(1e-9)
    assert y > 0.2 - tiny(1e-9) and is_exact(world, 1)


def test_a_ball_put_between_the_pieces_of_a_concave_polygon_is_freed():
    world = scene(field=(0, 0, 0))
    world.spawn(Polygon([(0, 0), (4, 0), (4, 1), (1, 1), (1, 4), (0, 4)]), Fixed())
    ball = solid(world, Radius(0.1), (0.6, 0.6))
    world.run(1)
    nearer = min(ball[Position].x, ball[Position].y)
    assert abs(nearer - 0.5) > 0.6 - tiny(1e-9) and ball[Velocity].speed == 0


def test_an_l_hung_from_a_corner_rests_with_its_centroid_below():
    from newtonia import Drag

    world = scene(Joints(), Drag(linear=6))
    ell = solid(world, Polygon(ELL), (0, 0))
    world.spawn(Pivot(ell, at=ELL[5]))
    world.run(25)
    assert ell[Position].vector[:2] == approx(ELL[5] - (0, math.hypot(*ELL[5])), abs=1e-6)


def test_a_concave_polygon_stands_on_its_feet_and_holds_a_ball_in_its_notch():
    world = scene(floor=True, friction=0.5)
    outline = np.array(
        [
            (-2, -1),
            (-1, -1),
            (0, -0.5),
            (1, -1),
            (2, -1),
            (2, 1),
            (1, 1),
            (0, 0.5),
            (-1, 1),
            (-2, 1),
        ]
    )
    cradle = solid(world, Polygon(outline), (0, 1.2), mass=50)
    ball = solid(world, Radius(0.2), (0.3, 2.5))
    world.run(6)
    assert cradle[Position].y == approx(1) and cradle[Orientation].angle == approx(0, abs=1e-9)
    assert ball[Position].y == approx(1.5 + 0.2 * math.sqrt(1.25), rel=1e-6)


@pytest.mark.parametrize("shape", [Radius(0.1), Box(0.2, 0.2), Box(0.2, 0.2, 0.2)], ids=str)
def test_nothing_snags_where_the_pieces_of_a_concave_polygon_meet(shape):
    world, comb = scene(), [(x, -1 - x % 2) for x in range(11)]
    world.spawn(Polygon([*comb, (10, 0), (0, 0)]), Fixed())
    sideways = 0.3 if getattr(shape, "depth", None) else 0
    body = solid(world, shape, (0.5, 0.1), velocity=(3, 0, sideways))
    world.run(3.5)  # and off the far end, which it does not tip over in the time
    assert body[Velocity].x == approx(3, rel=1e-2) and body[Position].y < 0
    assert is_exact(world, G)


def test_a_gas_stays_inside_a_ring_and_keeps_its_energy():
    world = scene(restitution=1, field=(0, 0))
    world.spawn(Curve.arc((0, 0), 8, 0, math.tau))
    places = np.mgrid[-5:5:20j, -5:5:20j].reshape(2, -1).T
    velocities = np.random.default_rng(1).normal(0, 4, places.shape)
    world.spawn_many({Position: places, Velocity: velocities, Mass: 1, Radius: 0.2})
    before = energy(world).total
    world.run(2)
    assert np.linalg.norm(world.array(Position), axis=1).max() <= 7.8 + 1e-9
    assert energy(world).total == approx(before, rel=1e-9) and is_exact(world, before)


@pytest.mark.parametrize("kind", [Curve, Polyline])
def test_a_pile_settles_in_a_bowl(kind):
    world, x = scene(friction=0.3), np.linspace(-6, 6, 41)
    world.spawn(kind(np.column_stack([x, x * x / 4])))
    for k, (x, y) in enumerate(np.mgrid[-2:2:10j, 2:8:15j].reshape(2, -1).T):
        solid(world, Radius(0.15) if k % 2 else Box(0.3, 0.2), (x + 0.01 * y, y))
    world.run(5)
    x, y, _ = world.array(Position).T
    assert (y - x * x / 4).min() > 0.09 and energy(world).kinetic < tiny(1e-3) * energy(
        world
    ).dissipated


def test_a_segment_falls_flat_on_a_polyline_and_stays_on_top():
    world = scene(friction=0.5)
    world.spawn(Polyline([(-3, 1), (-2, 0), (2, 0), (3, 1)]))
    stick = solid(world, Segment((-0.5, 0), (0.5, 0)), (0, 1), about_z(0.3))
    world.run(2)
    assert stick[Position].y == approx(0, abs=1e-8) and stick[Velocity].speed == 0
