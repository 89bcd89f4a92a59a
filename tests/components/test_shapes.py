"""The shapes as data: what they accept, what they refuse, and their moments."""

import itertools
import math

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from newtonia import (
    Box,
    Collision,
    Curve,
    Cylinder,
    Inertia,
    Integrator,
    Mass,
    Polygon,
    Polyhedron,
    Polyline,
    Position,
    Radius,
    RigidRotation,
    SceneError,
    SceneWarning,
    Segment,
    SimulationError,
    Velocity,
    World,
    load,
    save,
)
from newtonia.components.tracks import pieces_of
from newtonia.core.numerics.convex_hull import convex_hull
from newtonia.core.numerics.curves import distance_along, frame_at, nearest_parameter, pack_curves
from newtonia.core.numerics.polygons import as_complex, convex_pieces, turns_of, wedge

CUBE = np.array(list(itertools.product((-0.5, 0.5), repeat=3)))


def ring(count):
    return np.column_stack([f(np.arange(count) * math.tau / count) for f in (np.cos, np.sin)])


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: Curve([(0, 0), (1, 1), (1, 1), (2, 0)]), r"\(1.0, 1.0\) twice in a row"),
        (lambda: Polyline([(0, 0), (0, 0)]), "twice in a row"),
        (lambda: Curve([(0, 0)]), "at least 2"),
        (lambda: Curve([(0, 0), (1, 0)], closed=True), "at least 3"),
        (lambda: Curve([(0, 0), (2, 0), (1, 0)]), "straight back"),
        (lambda: Curve(([0, 1, 2, 3], [0, 1, 4, 9])), r"\(x, y\)"),
        (lambda: Curve([(0, 0), (1, math.nan)]), "finite"),
        (lambda: Curve(math.sin), "list of"),
        (lambda: Curve(np.zeros((5_000_000, 2))), "at most 200,000"),
        (lambda: Curve.graph(3, 0, 1), "must be a function"),
        (lambda: Curve.graph(math.sin, 1, 1), "two different"),
        (lambda: Curve.graph(lambda x: math.inf, 0, 1), "finite"),
        (lambda: Curve.graph(lambda x: float(x > 0.3), 0, 1), "jumps"),
        (lambda: Curve.path(lambda t: (1, 1), 0, 1), "one point"),
        (lambda: Curve.arc((0, 0), 1, 0, 180), "math.radians"),
        (lambda: Polygon([(0, 0), (1, 1), (1, 0), (0, 1)]), r"crosses itself at \(0.5, 0.5\)"),
        (lambda: Polygon(ring(5)[[0, 2, 4, 1, 3]]), "crosses itself"),
        (lambda: Polygon([(0, 0), (2, 0), (2, 2), (1, 0), (0, 2)]), "crosses itself"),
        (lambda: Polygon([(0, 0), (2, 0), (3, 0), (2, 0), (2, 2)]), "crosses itself"),
        (lambda: Polygon(ring(257)), "3 to 256 corners"),
        (lambda: Polyhedron(ring(6)), "one plane"),
        (lambda: Polyhedron(Rotation.random(rng=1).apply(CUBE * (1, 1, 0))), "one plane"),
        (lambda: Polyhedron([]), "at least 4"),
        (lambda: Polyhedron(Rotation.random(500, rng=1).apply((1, 0, 0))), "more than 128"),
        (lambda: Polyhedron(np.zeros((20_000, 3))), "at most 10,000"),
        (lambda: Cylinder(0, 1), "greater than zero"),
        (lambda: Cylinder(1, -1), "zero or more"),
        (lambda: Inertia.of(2, Box(1, 1)), "shape and then a mass"),
    ],
)
def test_bad_shapes_are_refused(make, words):
    with pytest.raises(SceneError, match=words):
        make()


@pytest.mark.parametrize("kind", [Curve, Polyline, Polygon])
def test_points_may_be_given_in_any_form(kind):
    points = [(0, 0), (2, 0), (2, 1), (0, 3)]
    for form in (np.array(points, np.float32), pd.DataFrame(points), iter(points)):
        assert kind(form) == kind(points)


def test_shapes_come_back_from_a_snapshot_and_a_fit_yields_to_new_points(tmp_path):
    world = World()
    for shape in (
        Curve.graph(math.sin, 0, 3),
        Polyline(CUBE, True),
        Polyhedron(CUBE),
        Cylinder(1, 0),
    ):
        world.spawn(shape)
    save(world, tmp_path / "shapes")
    again = load(tmp_path / "shapes")
    for kind in (Polyline, Polyhedron, Cylinder, Curve):
        (_, before), (_, after) = world.query(kind)[0], again.query(kind)[0]
        assert before == after
    assert (pieces_of(before) == pieces_of(after)).all()
    after.points = [(0, 0), (1, 1)]
    assert pieces_of(after).tolist() == [[[0, 0, 0], [1, 1, 0]]]


@pytest.mark.parametrize(
    ("make", "length", "curvature"),
    [
        (lambda u: Curve.arc((5 * u, u), u, 1, 1 + math.tau), math.tau, lambda y: 1),
        (
            lambda u: Curve.graph(lambda x: -math.sqrt(max(0, u * u - x * x)), u, -u),
            math.pi,
            lambda y: 1,
        ),
        (
            lambda u: Curve.path(
                lambda t: (u * (t - math.sin(t)), u * (math.cos(t) - 1)), 0, math.tau
            ),
            8,
            lambda y: (-8 * y) ** -0.5,
        ),
        (
            lambda u: Curve.path(lambda t: (u * math.cos(t), u * t, u * math.sin(t)), 0, 9),
            9 * math.sqrt(2),
            lambda y: 0.5,
        ),
        (lambda u: Curve(u * ring(200), closed=True), math.tau, lambda y: 1),
    ],
)
@pytest.mark.parametrize("u", [1e-6, 1, 1e6])
def test_a_curve_has_the_length_and_curvature_of_its_function(make, length, curvature, u):
    curve = make(u)
    curves = pack_curves([(pieces_of(curve), curve.closed)])
    (span,) = curves.sections["span"]
    assert distance_along(curves, 0, span) == approx(length * u, rel=1e-10)
    for at in np.linspace(0.01, 0.99, 50) * span:
        place, _, bend = frame_at(curves, 0, at)
        assert math.hypot(*bend) * u == approx(curvature(place.y / u), rel=1e-7)
        found = nearest_parameter(curves, 0, place - bend * (0.1 * u * u), at + 0.004 * span)
        assert found == approx(at, rel=1e-9)


def test_a_function_keeps_its_corners():
    curves = pack_curves([(pieces_of(Curve.graph(abs, -1, 2)), False)])
    assert curves.sections["length"] == approx(np.array([1, 2]) * math.sqrt(2))


@pytest.mark.parametrize(
    ("shape", "expected"),
    [
        (Radius(2), Inertia.sphere(3, 2)),
        (Box(1, 2, 4), Inertia.box(3, 1, 2, 4)),
        (Polyhedron(CUBE * (1, 2, 4) + 7), Inertia.box(3, 1, 2, 4)),
        (Polygon([(0, 0), (1, 0), (1, 2), (0, 2)]), Inertia.box(3, 1, 2)),
        (Cylinder(2, 0), Inertia.disc(3, 2)),
        (Cylinder(2, 4), Inertia(7, 7, 6)),
        (Segment((0, 1), (2, 1)), Inertia(0, 1, 1)),
        (Segment((0, 1), (2, 1)), Inertia.rod(3, 2)),
        (Curve.arc((0, 0), 2, 0, math.tau), Inertia.ring(3, 2)),
        (Polygon([(0, 0), (6, 0), (0, 6)]), Inertia(6, 6, 12, xy=3)),
        (
            Polygon([(0, 0), (2, 0), (2, 1), (1, 1), (1, 2), (0, 2)]),
            Inertia(11 / 12, 11 / 12, 11 / 6, xy=1 / 3),
        ),
    ],
)
def test_the_inertia_of_a_uniform_shape(shape, expected):
    assert Inertia.of(shape, 3).matrix == approx(expected.matrix, abs=1e-12)


@pytest.mark.parametrize("seed", range(30))
def test_a_hull_agrees_with_qhull(seed):
    rng = np.random.default_rng(seed)
    points = (
        rng.normal(size=(60, 3)) if seed % 3 == 0 else rng.integers(0, 4, (40, 3)).astype(float)
    )
    if seed % 3 == 2:
        points = Rotation.random(rng=rng).apply(points) + rng.normal(
            0, 10.0 ** rng.integers(-16, -6), points.shape
        )
    points *= 10.0 ** rng.integers(-6, 7)
    vertices, faces, normals = convex_hull(Polyhedron(points).vertices)
    volume = sum(
        np.linalg.det(vertices[[f[0], f[k], f[k + 1]]]) for f in faces for k in range(1, len(f) - 1)
    )
    assert volume / 6 == approx(ConvexHull(points).volume, rel=1e-7)
    heights = points @ normals.T - [
        vertices[face[0]] @ n for face, n in zip(faces, normals, strict=True)
    ]
    assert heights.max() < 1e-7 * np.abs(points).max()


@pytest.mark.parametrize("seed", range(12))
def test_the_pieces_of_a_polygon_are_convex_and_fill_it(seed):
    rng = np.random.default_rng(seed)
    count = rng.integers(4, 90)
    star = ring(count) * rng.uniform(0.2, 1, (count, 1))
    steps = [(x + side, y) for x, y in enumerate(rng.integers(1, 4, 12)) for side in (0, 1)]
    outline = Polygon(star if seed % 2 else [*steps, (12, 0), (0, 0)]).vertices
    pieces = [as_complex(piece) for piece in convex_pieces(outline)]
    assert all(turns_of(piece).min() > 0 for piece in pieces)
    areas = [wedge(z, np.roll(z, -1)).sum() for z in (as_complex(outline), *pieces)]
    assert sum(areas[1:]) == approx(areas[0], rel=1e-12)


@pytest.mark.parametrize(
    ("shape", "words"),
    [
        (Polygon([(0, 0), (3, 0), (0, 3)]), r"centroid at \(1, 1\)"),
        (Polyhedron(CUBE + 1), r"\(1, 1, 1\)"),
    ],
)
def test_a_moving_shape_that_is_off_its_centre_gets_a_warning(shape, words):
    world = World(Integrator(), RigidRotation())
    world.spawn(shape, Position(0, 0))
    world.spawn(shape, Position(0, 0), Velocity(1, 0), Mass(1))
    world.run(0.1)
    world.spawn(shape, Position(0, 0), Velocity(1, 0), Mass(1), Inertia.of(shape, 1))
    with pytest.warns(SceneWarning, match=words):
        world.run(0.1)


@pytest.mark.parametrize(
    ("parts", "words"),
    [
        ((Position(1, 1), Velocity(0, 0)), "nothing has a shape"),
        ((Curve([(0, 0, 0), (1, 0, 1)]),), "Wire"),
    ],
)
def test_a_collision_that_has_nothing_to_do_gets_a_warning(parts, words):
    world = World(Collision(), Integrator())
    world.spawn(Position(0, 0), Velocity(1, 0), Mass(1))
    world.spawn(*parts)
    with pytest.warns(SceneWarning, match=words):
        world.run(0.1)


@pytest.mark.parametrize("count", [5000, 11_000])
def test_thousands_of_balls_on_one_spot_are_refused(count):
    world = World(Collision(), Integrator())
    world.spawn_many({Position: np.zeros((count, 2)), Velocity: (0, 0), Mass: 1, Radius: 0.1})
    with pytest.raises((SceneError, SimulationError), match=r"on top of each other.*Spread"):
        world.run(0.1)
