"""Each pair of shapes against a plain reference, which knows only support functions.

Two convex shapes are set so that the lowest point of one along some direction lies a known gap
above the highest of the other. That gap is then their distance.
"""

import itertools
import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from builders import solver_of
from newtonia import (
    Box,
    Capsule,
    Curve,
    Cylinder,
    Fixed,
    Orientation,
    Polygon,
    Polyhedron,
    Position,
    Radius,
    Segment,
)
from newtonia.core.world.access import simulation_of
from newtonia.systems.collision.narrow_phase import least_gap
from solid_scenes import facing, scene, solid

DIRECTIONS = [*Rotation.random(6, rng=0).apply((1, 0, 0)), *np.eye(3), *-np.eye(3)]
SQUARE_TURNS = Rotation.create_group("O")


class Shape:
    """As a cloud of vertices, swept by a disc about z and by a ball."""

    def __init__(self, kind, rng, u):
        self.disc = self.ball = 0.0
        sides, self.normals, self.lines = u * rng.choice([0.5, 1, 1, 2], 3), np.eye(3), np.eye(3)
        self.cloud = np.zeros((1, 3))
        if kind == "ball":
            self.component, self.ball = Radius(sides[0]), sides[0]
        elif kind in ("cylinder", "coin", "disc"):
            height = sides[1] * (kind != "coin")
            self.component, self.disc = Cylinder(sides[0], height), sides[0]
            self.cloud, self.lines = np.outer((-0.5, 0.5), (0, 0, height)), np.eye(3)[2:]
        elif kind == "capsule":
            self.component, self.ball = Capsule(sides[0], sides[1] / 2), sides[1] / 2
            self.cloud, self.lines = np.outer((-0.5, 0.5), (sides[0], 0, 0)), np.eye(3)[:1]
        elif kind in ("box", "plate"):
            sides[2] *= kind == "box"
            self.component = Box(sides[0], sides[1], sides[2] or None)
            self.cloud = np.array(list(itertools.product((-0.5, 0.5), repeat=3))) * sides
        elif kind == "hoop":
            self.component, self.disc = Curve.arc((0, 0), sides[0], 0, math.tau), sides[0]
        else:
            self.of_points(kind, rng, u)

    def of_points(self, kind, rng, u):
        half = u * rng.normal(size=(5, 3)) * (1, 1, kind == "polyhedron")
        if kind == "polygon":
            angles = np.sort(rng.uniform(0, math.pi, 3))
            half = u * np.column_stack([np.cos(angles), np.sin(angles), 0 * angles])
        self.cloud = (
            np.vstack([half, -half]) if kind != "segment" else np.array([half[0], -half[0]])
        )
        make = {
            "polyhedron": Polyhedron,
            "polygon": Polygon,
            "segment": lambda ends: Segment(*ends),
        }
        self.component = make[kind](self.cloud)
        self.lines = np.array([a - b for a, b in itertools.combinations(self.cloud, 2)])
        self.normals = np.cross(
            self.lines,
            self.lines[rng.permutation(len(self.lines))] if kind == "polyhedron" else (0, 0, 1),
        )

    def support(self, n, rng=None):
        """A furthest point along n. Among those that tie, one at random."""
        heights, across = self.cloud @ n, math.hypot(*n[:2])
        best = self.cloud[heights >= heights.max() - 1e-15 * np.abs(self.cloud).max()]
        weights = rng.dirichlet(np.ones(len(best))) if rng else np.eye(len(best))[0]
        spoke = n * (1, 1, 0) / across if across > 1e-15 else np.array([0.3, 0.4, 0])
        return weights @ best + self.disc * spoke + self.ball * n

    def height_over(self, p, n):
        return (p - self.support(n)) @ n


def pose(rng, flat):
    """Two turns that are unrelated, or square to each other, or very nearly so."""

    def at_random():
        return (
            Rotation.from_rotvec((0, 0, rng.uniform(-3, 3))) if flat else Rotation.random(rng=rng)
        )

    first, tiny = at_random(), rng.choice([0, 1e-12, 1e-9, 1e-6, 1e-3]) * at_random().as_rotvec()
    square = (
        Rotation.from_rotvec((0, 0, rng.integers(4) * math.pi / 2))
        if flat
        else SQUARE_TURNS[rng.integers(24)]
    )
    return first, at_random() if rng.random() < 0.4 else first * Rotation.from_rotvec(tiny) * square


def some_direction(rng, shapes, turns, flat):
    """The normal of a face; or square to two edges, to one, or to none."""
    while True:
        normals = [
            turn.apply(rng.choice(shape.normals)) for shape, turn in zip(shapes, turns, strict=True)
        ]
        lines = [
            turn.apply(rng.choice(shape.lines)) for shape, turn in zip(shapes, turns, strict=True)
        ]
        lines, anyhow = [line / np.linalg.norm(line) for line in lines], rng.normal(size=3)
        n = rng.choice(
            [*normals, np.cross(*lines), *(np.cross(line, anyhow) for line in lines), anyhow]
        )
        if np.linalg.norm(n := n * (1, 1, not flat)) > 0:
            return rng.choice([-1, 1]) * n / np.linalg.norm(n)


def check(kinds, seed, flat):
    rng = np.random.default_rng(seed)
    u = 10.0 ** rng.integers(-6, 7)
    shapes, world = [Shape(kind, rng, u) for kind in kinds], scene(field=(0, 0))
    a = solid(world, shapes[0].component, (0, 0))
    b = (
        world.spawn(shapes[1].component, Position(0, 0), Fixed())
        if kinds[1] == "hoop"
        else solid(world, shapes[1].component, (0, 0))
    )
    thickness = 5e-9 * u * (kinds == ("plate", "plate") and not flat)  # or they share a plane
    for _ in range(12):
        turns = pose(rng, flat)
        n, gap = some_direction(rng, shapes, turns, flat), u * rng.choice([0, 1e-7, 1e-3, 0.3])
        touch = [
            turn.apply(shape.support(turn.inv().apply(way), rng)) * (1, 1, not flat)
            for shape, turn, way in zip(shapes, turns, (-n, n), strict=True)
        ]
        for body, turn, at in zip(
            (a, b), turns, ((gap + thickness) * n - touch[0], -touch[1]), strict=True
        ):
            body[Position].vector, body[Orientation] = at, facing(turn)
        narrow, state = solver_of(world).graph.narrow, simulation_of(world).engine.ready().state
        narrow.planar = flat
        least, slack = least_gap(narrow, state, 0, 1), 1e-8 * u
        assert -slack <= least <= gap * 1.002 + slack, "it is no more than the distance"
        assert least > 1e-3 * gap or not gap, "apart is not touching"
        for point in narrow.points.table[: narrow.points.count]:
            if point["gap"] <= 1e-10 * u:
                check_touching(point, (a, b), shapes, turns, u)
        if not gap:
            a[Position].vector -= 1e-6 * u * n
            yield least_gap(narrow, simulation_of(world).engine.ready().state, 0, 1) / u


def check_touching(point, bodies, shapes, turns, u):
    """The place is in both shapes, and neither reaches past it along the normal."""
    for row, way in ((point["a"], -point["normal"]), (point["b"], point["normal"])):
        p = turns[row].inv().apply(point["place"] - bodies[row][Position].vector)
        for direction in DIRECTIONS:
            assert shapes[row].height_over(p, direction) < 1e-7 * u
        assert shapes[row].height_over(p, turns[row].inv().apply(way)) > -0.05 * u


SOLIDS = "ball", "box", "cylinder", "polyhedron", "coin", "plate", "capsule"
FIGURES = "ball", "plate", "polygon", "segment", "disc", "capsule", "hoop"


@pytest.mark.parametrize(
    "kinds", list(itertools.combinations_with_replacement(SOLIDS, 2)), ids="-".join
)
def test_two_solids(kinds, seeds=3):
    overlaps = np.array([least for seed in range(seeds) for least in check(kinds, seed, False)])
    assert overlaps.min() > -1.01e-6, "pushed together by a millionth, they overlap by no more"
    assert overlaps.min() < -1e-7


@pytest.mark.parametrize(
    "kinds", list(itertools.combinations_with_replacement(FIGURES, 2)), ids="-".join
)
def test_two_figures_in_the_plane(kinds, seeds=2):
    overlaps = np.array([least for seed in range(seeds) for least in check(kinds, seed, True)])
    assert overlaps.min() > -1.01e-6
    assert overlaps.min() < 1e-9
