"""Boxes, cylinders and polyhedra that touch in space."""

import itertools
import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from scipy.stats import chisquare

from newtonia import (
    AngularVelocity,
    Box,
    Curve,
    Cylinder,
    Fixed,
    Friction,
    Impact,
    Joints,
    Orientation,
    Polyhedron,
    Polyline,
    Position,
    Radius,
    Velocity,
    WallBounce,
    Weld,
    angular_momentum,
    energy,
    momentum,
)
from solid_scenes import ASKEW, ON_END, UNTURNED, G, facing, is_exact, scene, solid
from textbook import BOTH_SOLVERS, approx, in_substeps, tiny

pytestmark = BOTH_SOLVERS

CORNERS = np.array(list(itertools.product((-0.5, 0.5), repeat=3)))
OCTAHEDRON = Polyhedron(np.vstack([np.eye(3), -np.eye(3)]) / 2)
SHAPES = {
    "box": Box(0.8, 0.5, 0.6),
    "cylinder": Cylinder(0.4, 0.6),
    "octahedron": OCTAHEDRON,
    "ball": Radius(0.4),
}


def about(axis, angle):
    return Rotation.from_rotvec(np.multiply(axis, angle))


def slope(angle, friction, turn=ASKEW, u=1.0):
    """A table whose top is y = 0 in the frame `turn`, where downhill is along x."""
    world = scene(
        friction=friction, field=turn.apply((G * u * math.sin(angle), -G * u * math.cos(angle), 0))
    )
    world.spawn(
        Box(40 * u, 2 * u, 40 * u), Position(*turn.apply((0, -u, 0))), facing(turn), Fixed()
    )
    return world


@pytest.mark.parametrize("heading", [0, 0.3, math.pi / 4, 2.0])
@pytest.mark.parametrize("share", [0.999, 1.001])
def test_a_tall_block_on_a_slope_stands_while_its_centre_is_over_its_base(heading, share, u):
    reach = 0.5 / max(abs(math.cos(heading)), abs(math.sin(heading)))
    world, start = slope(math.atan(share * reach), 2, u=u), ASKEW.apply((0, u, 0))
    block = solid(world, Box(u, 2 * u, u), start, ASKEW * about((0, 1, 0), heading))
    world.run(3, until=lambda: math.dist(block[Position].vector, start) > 0.05 * u)
    assert math.dist(block[Position].vector, start) / u == approx(
        0 if share < 1 else 0.05, abs=1e-9
    )
    assert is_exact(world, G * u * u)


@pytest.mark.parametrize("share", [0.999, 1.001])
def test_a_cylinder_on_its_end_tips_as_a_true_circle_does(share):
    world, start = slope(math.atan(share * 0.5), 2), ASKEW.apply((0, 1, 0))
    drum = solid(world, Cylinder(0.5, 2), start, ASKEW * about((0, 1, 0), 0.2) * ON_END)
    world.run(3, until=lambda: math.dist(drum[Position].vector, start) > 0.05)
    assert math.dist(drum[Position].vector, start) == approx(0 if share < 1 else 0.05, abs=1e-9)


def test_a_cylinder_rolls_down_thirty_degrees_in_a_plane_that_holds_no_axis(u):
    world = slope(math.radians(30), 0.5, u=u)
    drum = solid(world, Cylinder(0.3 * u, 0.8 * u), ASKEW.apply((0, 0.3 * u, 0)), ASKEW)
    world.run(2)
    assert drum[Velocity].vector / u == approx(ASKEW.apply((2 * 3.27, 0, 0)), abs=1e-6)
    assert is_exact(world, G * u * u)


@pytest.mark.parametrize("heading", [0, 0.4, math.pi / 4])
def test_friction_is_the_same_in_every_direction(heading):
    world, way = scene(friction=0.3, floor=True), about((0, 1, 0), heading).apply((1, 0, 0))
    block = solid(world, Box(1, 0.2, 1), (0, 0.1, 0), velocity=3 * way)
    world.run(1.5)
    assert block[Position].vector == approx(way * 9 / (0.6 * G) + (0, 0.1, 0), abs=1e-6)


def test_a_leaning_coin_rolls_round_its_circle():
    r, lean, world = 0.05, math.radians(5), scene(friction=1, floor=True)
    sin, cos, arm = math.sin(lean), math.cos(lean), 0.5 - r * math.sin(lean)
    rate = math.sqrt(4 * G * math.tan(lean) / (6 * arm + r * sin))
    spin = rate * (np.array([0, 1, 0]) - 0.5 / r * np.array([cos, sin, 0]))
    turn = about((-sin, cos, 0), math.pi / 2)
    coin = solid(world, Cylinder(r, 0), (arm, r * cos, 0), turn, (0, 0, -rate * arm), spin)
    world.run(4)
    world.run(3, until=lambda: coin[Position].z <= 0)
    assert world.time == approx(5.852174, rel=1e-6)
    assert coin[Position].x == approx(arm, rel=1e-6) and is_exact(world, G * r)


LANDINGS = {
    "face": UNTURNED,
    "edge": about((0, 0, 1), math.pi / 4),
    "corner": Rotation.align_vectors([(0, 1, 0)], [(1, 1, 1)])[0],
}


@pytest.mark.parametrize("part", LANDINGS)
@pytest.mark.parametrize("floor", ["wall", "box"])
@pytest.mark.parametrize("friction", [None, 0.5])
def test_a_cube_that_lands_squarely_gets_no_sideways_kick(part, floor, friction):
    world, turn, hits = (
        scene(friction=friction, restitution=0.5, floor=floor == "wall"),
        about((0, 1, 0), 0.3) * LANDINGS[part],
        [],
    )
    if floor == "box":
        world.spawn(Box(9, 2, 9), Position(0, -1), Fixed())
    low = turn.apply(CORNERS)[:, 1].min()
    cube = solid(world, Box(1, 1, 1), (0, 1 - low, 0), turn)
    world.on(Impact, hits.append)
    world.run(0.6)
    speed = math.sqrt(2 * G)
    assert cube[Velocity].vector == approx((0, 1.5 * speed - 0.6 * G, 0), abs=1e-8)
    assert cube[AngularVelocity].vector == approx(np.zeros(3), abs=1e-8)
    assert [hit.impulse for hit in hits] == approx([1.5 * speed])


@pytest.mark.parametrize("twist", [0, 1e-9, 1e-5, 0.3])
def test_a_tower_of_twenty_cubes_stands(twist):
    world = scene(friction=0.5, floor=True)
    for k in range(20):
        solid(world, Box(1, 1, 1), (0, k + 0.5, 0), about((0, 1, 0), 0.1 + k * twist))
    start = world.array(Position).copy()
    world.run(60)
    assert world.array(Position) == approx(start, abs=1e-9) and is_exact(world, G)


@pytest.mark.parametrize("share", [0.99, 1.01])
def test_five_planks_stand_with_just_under_the_harmonic_overhang(share):
    world, end = scene(friction=0.5, field=ASKEW.apply((0, -G, 0))), 0.0
    world.spawn(Box(4, 1, 4), Position(*ASKEW.apply((-2, -0.5, 0))), facing(ASKEW), Fixed())
    for k in range(5):
        end += share / (2 * (5 - k))
        top = solid(world, Box(1, 0.1, 0.3), ASKEW.apply((end - 0.5, 0.05 + 0.1 * k, 0)), ASKEW)
    start = top[Position].vector
    world.run(60, until=lambda: math.dist(top[Position].vector, start) > 0.01)
    assert math.dist(top[Position].vector, start) == approx(0 if share < 1 else 0.01, abs=1e-9)


def test_six_hundred_dice_come_to_rest_flat_and_are_fair():
    world, rng = scene(friction=0.4, restitution=0.3, floor=True), np.random.default_rng(0)
    dice = [
        solid(
            world,
            Box(0.02, 0.02, 0.02),
            (k % 25, 0.08, k // 25),
            Rotation.random(rng=rng),
            rng.normal(0, 0.2, 3),
            rng.normal(0, 15, 3),
            0.01,
        )
        for k in range(600)
    ]
    world.run(2)
    ups = np.array([die[Orientation].matrix[1] for die in dice])
    assert np.abs(ups).max(axis=1) == approx(1, abs=1e-9)
    assert world.array(Position)[:, 1] == approx(0.01, rel=1e-6)
    assert np.abs(world.array(Velocity)).max() < tiny(1e-6)
    assert chisquare(np.bincount(np.hstack([ups, -ups]).argmax(axis=1))).pvalue > 0.01


def toppling(turn, depth):
    """A box that is thrown at another, on a table."""
    world = scene(friction=0.3, restitution=0.4, field=turn.apply((0, -G, 0)))
    world.spawn(Box(20, 2, depth and 5), Position(*turn.apply((0, -1, 0))), facing(turn), Fixed())
    bodies = [
        solid(world, Box(0.4, 1.5, depth), turn.apply((0, 0.75, 0)), turn),
        solid(
            world,
            Box(0.5, 0.3, depth),
            turn.apply((-1.2, 1.3, 0)),
            turn * about((0, 0, 1), 0.4),
            turn.apply((4, 1, 0)),
            turn.apply((0, 0, 2)),
        ),
    ]
    world.run(0.9)
    return turn.inv().apply([body[Position].vector for body in bodies])


@pytest.mark.parametrize("depth", [0.6, None])
@pytest.mark.parametrize("turn", [ASKEW, about((0, 1, 0), math.pi / 2)], ids=["askew", "quarter"])
def test_a_planar_scene_turned_into_another_plane_moves_the_same(turn, depth):
    assert toppling(turn, depth) == approx(toppling(UNTURNED, None), abs=1e-6)


@pytest.mark.parametrize(
    "names", list(itertools.combinations_with_replacement(SHAPES, 2)), ids="-".join
)
def test_an_elastic_impact_in_space_keeps_energy_and_both_momenta(names):
    rng = np.random.default_rng(5)
    for _ in range(4):
        world, hits = scene(restitution=1, field=(0, 0)), []
        for name, side in zip(names, (-1, 1), strict=True):
            at = np.array([side, 0, 0]) + rng.uniform(-0.15, 0.15, 3)
            solid(
                world,
                SHAPES[name],
                at,
                Rotation.random(rng=rng),
                (-side, 0),
                rng.normal(0, 1, 3),
                2 + side,
            )
        before = momentum(world), angular_momentum(world), energy(world).total
        world.on(Impact, hits.append)
        world.run(1.5)
        assert hits and is_exact(world, 1)
        for got, had in zip(
            (momentum(world), angular_momentum(world), energy(world).total), before, strict=True
        ):
            assert got == approx(had, abs=1e-8)


@pytest.mark.parametrize("names", list(itertools.product(SHAPES, repeat=2))[:-1], ids="-".join)
def test_one_smooth_shape_slides_off_another_with_the_account_closed(names):
    """The account closes only if every contact's curvature is right. A cylinder's end that slaps
    down flat is handed to the sub-steps, so from then on their bound applies."""
    rng = np.random.default_rng(2)
    for _ in range(3):
        world = scene()
        world.spawn(SHAPES[names[0]], Position(0, 0), facing(Rotation.random(rng=rng)), Fixed())
        solid(
            world,
            SHAPES[names[1]],
            (0.1, 1.1, 0.05),
            Rotation.random(rng=rng),
            spin=rng.normal(0, 1, 3),
        )
        for _ in range(60):
            world.step()
            if in_substeps() or "cylinder" not in names or "Approximate" not in world.describe():
                assert is_exact(world, 0.1)
                exactly_lost = energy(world).dissipated
        assert exactly_lost > 0.01
        assert abs(energy(world).error) < 0.02 * energy(world).dissipated


def test_cylinders_stand_on_each_other_and_lie_across_each_other():
    world = scene(friction=0.6, floor=True)
    for at, radius in (
        ((0, 0.25, 0), 0.5),
        ((0, 0.75, 0), 0.5),
        ((0.2, 1.25, 0.1), 0.5),
        ((0.1, 1.75, 0), 0.2),
    ):
        solid(world, Cylinder(radius, 0.5), at, ON_END)
    for side in (-1, 1):
        solid(world, Cylinder(0.2, 2), (5 + 0.6 * side, 0.2, 0))
        solid(world, Cylinder(0.2, 2), (5, 0.6, 0.6 * side), about((0, 1, 0), math.pi / 2))
    solid(world, Box(2, 0.2, 2), (5, 0.9, 0))
    start = world.array(Position).copy()
    world.run(5)
    assert world.array(Position) == approx(start, abs=1e-9) and is_exact(world, G)


@pytest.mark.parametrize("spin", [0.5, 1, 2])
@pytest.mark.parametrize("rolling", [0, 0.02])
def test_a_spinning_coin_keeps_its_account_and_rolling_resistance_lays_it_flat(spin, rolling):
    """With none, a wobble that does not slip may go on for ever, as on an ideal Euler's disk."""
    world = scene(Friction(0.3, rolling=rolling), restitution=0.2, floor=True)
    tilt = about((1, 0, 0), 1.2)
    coin = solid(world, Cylinder(0.05, 0.004), (0, 0.06, 0), tilt, spin=(0, 0, spin))
    world.run(3)
    assert abs(energy(world).error) < 0.01 * energy(world).dissipated
    if rolling:
        assert coin[Position].y == approx(0.002, rel=0.02)


def test_a_heap_of_every_shape_settles_inside_its_walls():
    world, rng = (
        scene(
            WallBounce(left=-2, right=2, back=-2, front=2, restitution=0), friction=0.5, floor=True
        ),
        np.random.default_rng(3),
    )
    for at, shape in zip(
        np.mgrid[-1:1.1:1.1, 1:9:1.2, -1:1.1:1.1].reshape(3, -1).T,
        itertools.cycle([*SHAPES.values(), Box(1, 0.3, 0.3)]),
    ):
        solid(world, shape, at + rng.uniform(-0.05, 0.05, 3), Rotation.random(rng=rng))
    world.run(4)
    account, places = energy(world), world.array(Position)
    assert places[:, 1].min() > 0.14 and np.abs(places[:, ::2]).max() < 1.86
    assert (
        account.kinetic < 0.005 * account.dissipated
        and abs(account.error) < 0.03 * account.dissipated
    )


@pytest.mark.parametrize(("friction", "gain"), [(0.45, 0), (0.2, 0.4 - 0.2)])
def test_a_raft_too_large_to_solve_exactly_holds_or_slides_by_coulombs_law(friction, gain):
    way = np.array([0.6, 0, 0.8])
    world = scene(friction=friction, floor=True, field=G * (0.4 * way - (0, 1, 0)))
    for y in range(2):
        for x, z in itertools.product(range(6 - y), repeat=2):
            solid(world, Box(1, 0.4, 1), (x + y / 2, 0.2 + 0.4 * y, z + y / 2))
    world.run(1)
    assert "Approximate" in world.describe()
    assert world.array(Velocity).mean(axis=0) == approx(gain * G * way, abs=0.02)


@pytest.mark.parametrize("count", [1, 101], ids=["exact", "sub-steps"])
@pytest.mark.parametrize("sideways", [0, 0.1], ids=["plane", "space"])
@pytest.mark.parametrize("shape", [Box(0.4, 0.2, 0.4), Radius(0.1)], ids=["box", "ball"])
def test_nothing_snags_at_the_seams_of_welded_boxes(count, sideways, shape):
    world = scene(Joints(), floor=True)
    deck = [solid(world, Box(2, 1, 4), (2 * k, 0.5, 0), mass=20) for k in range(4)]
    for left, right in itertools.pairwise(deck):
        world.spawn(Weld(left, right))
    for k in range(count - 1):  # a load behind the start, which makes the island large
        solid(
            world,
            Box(0.02, 0.02, 0.02),
            (-0.95 + 0.03 * (k % 25), 1.01 + 0.02 * (k // 25), 0),
            mass=0.01,
        )
    body = solid(world, shape, (0.3, 1.1, 0), velocity=(3, 0, sideways))
    world.run(2)
    assert body[Velocity].vector == approx((3, 0, sideways), abs=1e-6 if count == 1 else 0.03)


@pytest.mark.parametrize("kind", [Curve, Polyline])
def test_plates_and_coins_in_a_heap_on_a_track_neither_sink_nor_fly(kind):
    world, rng = scene(friction=0.5), np.random.default_rng(1)
    world.spawn(kind([(-4, 2), (-2, 0.5), (0, 0), (2, 0.5), (4, 2)]))
    for k in range(24):
        shape = Box(0.6, 0.5) if k % 2 else Cylinder(0.3, 0)
        solid(world, shape, (k % 3 - 1, 1 + 0.8 * (k // 3), 0), Rotation.random(rng=rng))
    world.run(2.5)
    assert "Approximate" in world.describe() and world.array(Position)[:, 1].min() > -0.02
    assert abs(energy(world).error) < 0.005 * energy(world).dissipated
