"""Random shapes, each with a plain description of its own against which overlaps are judged.

A figure has `points` on its surface, and gives the `depth` of any points inside it.
"""

import itertools
import math

import numpy as np
from scipy.spatial import ConvexHull

from newtonia import Box, Capsule, Curve, Cylinder, Polygon, Polyhedron, Polyline, Radius, Segment

SHARES = np.linspace(0, 1, 9)[:, None, None]


def along(starts, ends):
    return (starts + SHARES * (ends - starts)).reshape(-1, starts.shape[1])


def in_space(points):
    return np.pad(points, ((0, 0), (0, 3 - points.shape[1])))


def distance_to_lines(points, starts, ends):
    offsets, lines = points[:, None] - starts, ends - starts
    shares = np.clip((offsets * lines).sum(axis=2) / (lines * lines).sum(axis=1), 0, 1)
    return np.linalg.norm(offsets - shares[..., None] * lines, axis=2).min(axis=1)


def depth_within(first, second):
    """From the depths in two directions that are square to each other."""
    outside = np.hypot(np.minimum(first, 0), np.minimum(second, 0))
    return np.where(outside > 0, -outside, np.minimum(first, second))


class Figure:
    radius = 0.0  # by which its points are rounded
    is_solid_to_points = False
    is_plate = False  # in space a flat figure has no inside

    def depth(self, points):
        return np.full(len(points), -math.inf)


class Point(Figure):
    points = np.zeros((1, 3))

    def __init__(self, rng, size):
        pass

    def shape(self, u):
        return None


class Ball(Point):
    def __init__(self, rng, size):
        self.radius = size * rng.uniform(0.5, 1)

    def shape(self, u):
        return Radius(u * self.radius)

    def depth(self, points):
        return self.radius - np.linalg.norm(points, axis=1)


class Gem(Figure):
    """Symmetric about its centre, so that this is its centroid."""

    def __init__(self, rng, size):
        half = rng.normal(size=(rng.integers(4, 7), 3))
        half[:3] += 3 * np.eye(3)
        half *= size / np.linalg.norm(half, axis=1, keepdims=True)
        self.describe(np.vstack([half, -half]))

    def describe(self, corners):
        self.corners, hull = corners, ConvexHull(corners)
        self.planes, ends = hull.equations, corners[hull.simplices]
        self.points = along(ends.reshape(-1, 3), np.roll(ends, 1, axis=1).reshape(-1, 3))

    def shape(self, u):
        return Polyhedron(u * self.corners)

    def depth(self, points):
        heights = points @ self.planes[:, :3].T + self.planes[:, 3]
        height = heights.max(axis=1)
        feet = points - height[:, None] * self.planes[heights.argmax(axis=1), :3]
        over_face = (feet @ self.planes[:, :3].T + self.planes[:, 3]).max(axis=1) < 1e-12
        return np.where(over_face, -height, -math.inf)


class Block(Gem):
    def __init__(self, rng, size):
        self.sides = size * rng.uniform(0.4, 1.15, 3)
        self.describe(self.sides * list(itertools.product((-0.5, 0.5), repeat=3)))

    def shape(self, u):
        return Box(*u * self.sides)


class Drum(Figure):
    def __init__(self, rng, size):
        self.width, self.height = size * rng.uniform(0.4, 0.8), size * rng.choice([0, 0.3, 1.1])
        angles = np.linspace(0, math.tau, 24, endpoint=False)
        rim = in_space(self.width * np.column_stack([np.cos(angles), np.sin(angles)]))
        self.points = along(rim - (0, 0, self.height / 2), rim + np.array([0, 0, self.height / 2]))

    def shape(self, u):
        return Cylinder(u * self.width, u * self.height)

    def depth(self, points):
        inward = self.width - np.hypot(points[:, 0], points[:, 1])
        return depth_within(inward, self.height / 2 - np.abs(points[:, 2]))


class Pill(Figure):
    def __init__(self, rng, size):
        self.radius = size * rng.uniform(0.1, 0.4)
        self.ends = np.outer((-1, 1), (size - self.radius, 0, 0))
        self.points = along(self.ends[:1], self.ends[1:])

    def shape(self, u):
        return Capsule(2 * u * self.ends[1, 0], u * self.radius)

    def depth(self, points):
        return self.radius - distance_to_lines(points, self.ends[:1], self.ends[1:])


class Star(Figure):
    """A concave polygon."""

    def __init__(self, rng, size):
        count = 2 * rng.integers(3, 5)
        angles = np.linspace(0, math.tau, count, endpoint=False)
        reach = size * np.resize([1, rng.uniform(0.25, 0.6)], count)
        self.describe(reach[:, None] * np.column_stack([np.cos(angles), np.sin(angles)]))

    def describe(self, corners):
        self.corners, self.ends = corners, np.roll(corners, 1, axis=0)
        self.points = in_space(along(self.corners, self.ends))

    def shape(self, u):
        return Polygon(u * self.corners)

    def depth(self, points):
        flat = points[:, :2] @ (1, 1j)
        spokes = (self.corners @ (1, 1j) - flat[:, None]) * np.conj(
            self.ends @ (1, 1j) - flat[:, None]
        )
        inside = np.abs(np.angle(spokes).sum(axis=1)) > math.pi
        depth = np.where(inside, 1, -1) * distance_to_lines(points[:, :2], self.corners, self.ends)
        return depth_within(depth, -abs(points[:, 2])) if self.is_plate else depth


class Tile(Star):
    def __init__(self, rng, size):
        self.sides = size * rng.uniform(0.5, 1.4, 2)
        self.describe(self.sides * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) / 2)

    def shape(self, u):
        return Box(*u * self.sides)


class Zigzag(Figure):
    """A free Polyline."""

    is_solid_to_points = True

    def __init__(self, rng, size):
        half = size * np.array([(-0.7, rng.uniform(0.2, 0.7)), (-0.4, rng.uniform(-0.5, 0))])
        self.corners = np.vstack([half, -half[::-1]])
        self.points = in_space(along(self.corners[:-1], self.corners[1:]))

    def shape(self, u):
        return Polyline(u * self.corners)


class Oval(Figure):
    """A free Curve."""

    is_solid_to_points = True

    def __init__(self, rng, size):
        axes = size * np.array([1, rng.choice([1, rng.uniform(0.6, 1)])])
        angles = np.linspace(0, math.tau, 48, endpoint=False)
        self.points = in_space(axes * np.column_stack([np.cos(angles), np.sin(angles)]))

    def shape(self, u):
        return Curve(u * self.points, closed=True)


class Thread(Figure):
    """For a Wire: a ring, a turn of a helix, a line or a bent line. `start` is a place on it and
    the direction there."""

    is_solid_to_points = True

    def __init__(self, rng, spatial):
        self.is_round, self.rise = rng.random() < 0.5, 0.03 * spatial * rng.integers(2)
        if self.is_round:
            t = rng.uniform(-2, 2)
            tangent = np.array([-0.2 * math.sin(t), 0.2 * math.cos(t), self.rise])
            self.start = np.array([self.at(t), tangent / np.linalg.norm(tangent)])
            points = np.array([self.at(t) for t in np.linspace(-math.pi, math.pi, 48)])
        else:
            bent = [(0.2, rng.uniform(-0.15, 0.15), self.rise)] * rng.integers(2)
            self.rise *= len(bent)
            self.corners = np.array([(-0.25, 0, 0), (0.1, 0, 0), *bent])
            self.start = np.array([(rng.uniform(-0.2, 0), 0, 0), (1, 0, 0)])
            points = along(self.corners[:-1], self.corners[1:])
        self.points = points[: 0 if points[:, 2].any() else None]  # nothing hits such a track

    def at(self, t):
        return np.array([0.2 * math.cos(t), 0.2 * math.sin(t), self.rise * t])

    def shape(self, u):
        if self.is_round and not self.rise:
            return Curve.arc((0, 0), 0.2 * u, -math.pi, math.pi)
        if self.is_round:
            return Curve.path(lambda t: u * self.at(t), -math.pi, math.pi)
        return (
            Polyline(u * self.corners)
            if len(self.corners) > 2
            else Segment(*u * self.corners[:, :2])
        )

    def distance(self, point):
        if not self.is_round:
            return distance_to_lines(point[None], self.corners[:-1], self.corners[1:])[0]
        t = math.atan2(point[1], point[0])
        return min(math.dist(point, self.at(t + lap * math.tau)) for lap in (-1, 0, 1))


class Floor(Figure):
    """A ground is the graph of a function, far wider than any body gets, and endless along z."""

    is_solid_to_points, points = True, np.zeros((0, 3))

    def __init__(self, rng, spatial):
        self.spatial = spatial

    def shape(self, u):
        return None

    def depth(self, points):
        return -points[:, 1]


class Table(Floor):
    def shape(self, u):
        corners = u * np.array([(-9, -1), (9, -1), (9, 0), (-9, 0)])
        if not self.spatial:
            return Polygon(corners)
        return Polyhedron([(x, y, z * u) for x, y in corners for z in (-9, 9)])


class Hills(Floor):
    def __init__(self, rng, spatial):
        self.height, self.wave, self.phase = rng.uniform((0.05, 1, 0), (0.25, 3, math.tau))
        x = np.linspace(-2, 2, 81)
        self.points = in_space(np.column_stack([x, self.level(x)]))

    def level(self, x):
        return self.height * np.sin(self.wave * x + self.phase)

    def shape(self, u):
        x = np.linspace(-7, 7, 500)
        return Curve(u * np.column_stack([x, self.level(x)]))

    def depth(self, points):
        (x, y, _), foot = points.T, points[:, 0]
        for _ in range(25):
            slope = self.height * self.wave * np.cos(self.wave * foot + self.phase)
            foot = foot + (x - foot + slope * (y - self.level(foot))) / (2 + slope**2)
        return np.sign(self.level(x) - y) * np.hypot(x - foot, y - self.level(foot))


class Ridges(Hills):
    def __init__(self, rng, spatial):
        count = rng.choice([7, 30])
        x = np.r_[-9, np.linspace(-1.5, 1.5, count) + rng.uniform(-0.5, 0.5, count) / count, 9]
        super().__init__(rng, spatial)
        self.corners = np.column_stack([x, self.level(x)])
        self.points = in_space(self.corners)

    def shape(self, u):
        return Polyline(u * self.corners)

    def depth(self, points):
        below = np.interp(points[:, 0], *self.corners.T) - points[:, 1]
        return np.sign(below) * distance_to_lines(
            points[:, :2], self.corners[:-1], self.corners[1:]
        )


class Rock(Ridges):
    def shape(self, u):
        return Polygon(u * np.vstack([self.corners[::-1], (-9, -1), (9, -1)]))


FLAT = Point, Ball, Ball, Tile, Tile, Star, Star, Zigzag, Oval, Drum
SOLID = Point, Ball, Block, Block, Gem, Drum, Drum, Tile, Star, Zigzag
GROUNDS = Floor, Table, Hills, Hills, Ridges, Rock


def depth_between(first, second):
    """Each is a figure, its place and its rotation. No more than their true overlap."""
    deepest = -math.inf
    for (one, at, turn), (other, there, other_turn) in ((first, second), (second, first)):
        if len(one.points) and (type(one) is not Point or other.is_solid_to_points):
            points = (at + one.points @ turn.T - there) @ other_turn
            if type(other) is not Point:
                deepest = max(deepest, other.depth(points).max() + one.radius)
    return deepest
