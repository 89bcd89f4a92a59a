"""Reading a scene's shapes and walls into `Colliders`."""

import math
from typing import Any, NamedTuple

import numpy as np

from newtonia.components.layers import Sensor
from newtonia.components.matter import Radius
from newtonia.components.shapes import Box, Capsule, Cylinder, Incline, Polygon, Polyhedron, Segment
from newtonia.components.tracks import Curve, Polyline, pieces_of
from newtonia.core.base.errors import SceneError
from newtonia.core.base.tolerances import TINY
from newtonia.core.jit import Flags, Floats, Ints, Record, Table, kernel
from newtonia.core.numerics.convex_hull import convex_hull
from newtonia.core.numerics.curves import pack_curves
from newtonia.core.numerics.polygons import convex_pieces
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.state import State, stale_rows
from newtonia.systems.collision import tracks
from newtonia.systems.collision.colliders import Colliders, is_non_spherical
from newtonia.systems.collision.meshes import Meshes
from newtonia.systems.collision.pieces import (
    BEND,
    CAPSULE,
    CROSSING,
    CYLINDER,
    NODE,
    PIECE,
    POLYHEDRON,
    PRISM,
)
from newtonia.systems.collision.tolerances import MOST_TURN, TOUCH
from newtonia.systems.collision.tree import build_tree
from newtonia.systems.laws.wall_bounce import narrowest

SHAPES: tuple[type, ...] = (
    Box,
    Polygon,
    Incline,
    Segment,
    Polyline,
    Curve,
    Cylinder,
    Capsule,
    Polyhedron,
)
BOX_CORNERS = np.array([(-0.5, -0.5, 0), (0.5, -0.5, 0), (0.5, 0.5, 0), (-0.5, 0.5, 0)])


class Wall(NamedTuple):
    axis: int
    sign: int  # of the normal, which points into the room
    place: float


def are_non_spherical(plan: Plan) -> Flags:
    """The rows with a shape other than a ball."""
    return plan.has_any(*SHAPES)


def require_one_shape(plan: Plan) -> None:
    for row in np.flatnonzero(np.sum([plan.has(shape) for shape in SHAPES], axis=0) > 1).tolist():
        names = " and a ".join(shape.__name__ for shape in SHAPES if plan.has(shape)[row])
        raise SceneError(
            f"{plan.entity(row)} has more than one shape: a {names}. Give each its own entity, "
            "and join those that move together with a Weld."
        )


class Reader:
    """Gathers the pieces of every shape, and fills in the sizes of their bodies."""

    def __init__(self, plan: Plan, colliders: Colliders) -> None:
        self.plan = plan
        self.colliders = colliders
        self.pieces = colliders.pieces
        self.meshes = Meshes()
        self.crossings: dict[int, Any] = {}
        self.owners: list[Ints] = []
        self.tables: list[Any] = []
        self.corners: list[Table] = []
        self.corner_count = 0

    def read(self) -> None:
        colliders = self.colliders
        rows = np.flatnonzero(are_non_spherical(self.plan))
        for sizes in (colliders.radius, colliders.rolling_radius, colliders.bound, colliders.size):
            sizes[rows] = 0.0
        colliders.most_turn[:] = 0.0
        self.read_boxes()
        self.read_outlines()
        self.read_tracks()
        self.read_solids()
        self.read_capsules()
        owner = np.concatenate(self.owners)
        table = np.concatenate(self.tables)
        self.pieces.corner = np.concatenate(self.corners)
        self.finish_prisms(owner, table)
        order = np.argsort(owner, kind="stable")
        self.pieces.table = table[order]
        self.colliders.first = np.searchsorted(
            owner[order], np.arange(len(self.plan.state.ids) + 1)
        )
        self.meshes.store_in(self.pieces)
        self.finish_bodies()

    def add(self, owner: Any, table: Any, counts: Any, corners: Table) -> None:
        """Pieces, each with so many of the corners."""
        counts = np.broadcast_to(counts, len(table))
        table["stop"] = self.corner_count + counts.cumsum()
        table["start"] = table["stop"] - counts
        self.corner_count = self.corner_count + len(corners)
        if len(corners):
            first = table["start"] - table["start"][0]
            table["centre"] = np.add.reduceat(corners, first) / counts[:, None]
            spokes = np.linalg.norm(corners - np.repeat(table["centre"], counts, axis=0), axis=1)
            table["bound"] = np.maximum.reduceat(spokes, first) + tracks.bulge_of(table)
            farthest = np.maximum.reduceat(np.linalg.norm(corners, axis=1), first)
            owners = np.broadcast_to(owner, len(table))
            np.maximum.at(self.colliders.bound, owners, farthest + tracks.bulge_of(table))
        self.owners.append(np.broadcast_to(owner, len(table)))
        self.tables.append(table)
        self.corners.append(corners)

    def read_boxes(self) -> None:
        rows = self.plan.rows(Box)
        sides = np.nan_to_num(self.plan.values(Box)[rows])
        table = blank(len(rows), PRISM)
        table["half_depth"] = sides[:, 2] / 2
        self.add(rows, table, 4, (sides[:, None] * BOX_CORNERS).reshape(-1, 3))
        size = sides[:, 0] * sides[:, 1] / (sides[:, 0] + sides[:, 1])
        self.colliders.size[rows] = np.where(sides[:, 2] > 0, np.minimum(size, sides[:, 2]), size)

    def read_outlines(self) -> None:
        found: list[tuple[int, Any]] = []
        polygons: list[Any] = [*self.plan.components(Polygon), *self.plan.components(Incline)]
        for row, polygon in polygons:
            found += [(row, piece) for piece in convex_pieces(tuple(polygon.vertices))]
            self.colliders.size[row] = inner_radius(polygon.vertices)
        for row, line in self.plan.components(Segment):
            found.append((row, (line.start, line.end)))
            self.colliders.size[row] = math.dist(line.start, line.end) / 2
        if not found:
            return
        corners = np.array([(x, y, 0.0) for _, piece in found for x, y in piece]).reshape(-1, 3)
        rows, counts = np.array([(row, len(p)) for row, p in found], np.int64).reshape(-1, 2).T
        self.add(rows, blank(len(found), PRISM), counts, corners)

    def read_tracks(self) -> None:
        curves = [(row, pieces_of(c), c.closed) for row, c in self.plan.components(Curve)]
        if curves:
            self.pieces.curves = pack_curves(
                [
                    (terms * (1, 1, 0), closed)
                    for _, terms, closed in curves
                    if tracks.is_level(terms)
                ]
            )
        for number, (row, terms, closed) in enumerate(c for c in curves if tracks.is_level(c[1])):
            self.add_track(row, *tracks.cut_curve(terms, self.pieces.curves, number), closed)
        for row, line in self.plan.components(Polyline):
            if tracks.is_level(terms := pieces_of(line)):
                self.add_track(row, *tracks.cut_polyline(terms, line.closed), line.closed)

    def add_track(self, row: int, table: Any, ends: Table, closed: bool) -> None:
        self.add(row, table, 2, ends.reshape(-1, 3))
        self.colliders.size[row] = np.ptp(ends.reshape(-1, 3), axis=0).max() / 2
        self.colliders.is_track[row] = True
        self.crossings[row] = tracks.find_crossings(table, ends, closed)

    def read_solids(self) -> None:
        colliders = self.colliders
        rows = self.plan.rows(Cylinder)
        if not (len(rows) or self.plan.has(Polyhedron).any()):
            return
        radius, height = self.plan.values(Cylinder)[rows].T
        table = blank(len(rows), CYLINDER)
        table["radius"] = radius
        table["bound"] = radius
        table["half_depth"] = height / 2
        self.add(rows, table, 0, np.zeros((0, 3)))
        colliders.bound[rows] = colliders.size[rows] = colliders.rolling_radius[rows] = radius
        colliders.size[rows] = np.clip(height, radius / 4, radius)
        for row, solid in self.plan.components(Polyhedron):
            key = tuple(solid.vertices)
            table = blank(1, POLYHEDRON)
            vertices, faces, normals = convex_hull(key)
            table["mesh"] = self.meshes.number(key, faces, normals)
            table["half_depth"] = math.nan
            self.add(row, table, len(vertices), vertices)
            colliders.size[row] = np.ptp(vertices @ normals.T, axis=0).min() / 2

    def read_capsules(self) -> None:
        colliders = self.colliders
        rows = self.plan.rows(Capsule)
        table = blank(len(rows), CAPSULE)
        table["length"], table["radius"] = self.plan.values(Capsule)[rows].T
        colliders.bound[rows] = table["bound"] = table["length"] / 2 + table["radius"]
        colliders.size[rows] = colliders.rolling_radius[rows] = table["radius"]
        self.add(rows, table, 0, np.zeros((0, 3)))

    def finish_prisms(self, owner: Ints, table: Any) -> None:
        """Their normals, meshes and depths. One with no depth is flat if it moves, else endless."""
        corner = self.pieces.corner
        counts = table["stop"] - table["start"]
        following = np.arange(1, len(corner) + 1)
        following[table["stop"][counts > 0] - 1] = table["start"][counts > 0]
        edge = corner[following] - corner
        length = np.maximum(np.hypot(edge[:, 0], edge[:, 1]), TINY)
        self.pieces.face = edge[:, [1, 0, 2]] * (1, -1, 0) / length[:, None] + 0.0
        prisms = table["kind"] == PRISM
        depth = np.nan_to_num(table["half_depth"])
        for count in np.unique(counts[prisms]).tolist():
            table["mesh"][prisms & (counts == count)] = self.meshes.of_prism(count)
        table["bound"] = np.hypot(table["bound"], depth)
        self.colliders.bound[owner] = np.hypot(self.colliders.bound[owner], depth)
        self.colliders.most_turn[owner] = MOST_TURN / np.maximum(4, counts)
        endless = prisms & (depth == 0) & ~self.colliders.mobile[owner]
        table["half_depth"][endless | (table["kind"] == BEND)] = math.inf

    def mark_seams(self, own: Any) -> None:
        """An edge is one if another piece has it too, the other way round."""
        corner = self.pieces.corner
        edges = {}
        for start, stop in zip(own["start"], own["stop"], strict=True):
            for k in range(start, stop):
                edges[tuple(corner[k]), tuple(corner[k + 1 if k + 1 < stop else start])] = k
        self.pieces.is_seam[[k for (p, q), k in edges.items() if (q, p) in edges]] = True

    def finish_bodies(self) -> None:
        pieces = self.pieces
        first = self.colliders.first
        trees = {}
        pieces.is_seam = np.zeros(len(pieces.corner), np.bool_)
        for row in np.flatnonzero(np.diff(first) > 1).tolist():
            own = pieces.table[first[row] : first[row + 1]]
            corners = pieces.corner[own["start"][0] : own["stop"][-1], :2]
            starts = own["start"] - own["start"][0]
            bulge = tracks.bulge_of(own)[:, None]
            low = np.minimum.reduceat(corners, starts)
            high = np.maximum.reduceat(corners, starts)
            trees[row] = build_tree(low - bulge, high + bulge)
            if not self.colliders.is_track[row]:
                self.mark_seams(own)
        count = len(first) - 1
        pieces.first_node, pieces.nodes = by_row(trees, count, NODE.dtype)
        pieces.first_crossing, pieces.crossings = by_row(self.crossings, count, CROSSING.dtype)


def blank(count: int, kind: int) -> Any:
    table = np.zeros(count, PIECE.dtype)
    table["kind"] = kind
    return table


def inner_radius(outline: Any) -> float:
    """Twice the area over the perimeter, which is exact if a circle touches every edge."""
    x0, y0 = outline[0]
    area = 0.0
    perimeter = 0.0
    for (x1, y1), (x2, y2) in zip(outline, (*outline[1:], outline[0]), strict=True):
        area += (x1 - x0) * (y2 - y1) - (y1 - y0) * (x2 - x1)
        perimeter += math.hypot(x2 - x1, y2 - y1)
    return area / perimeter


def by_row(tables: dict[int, Any], count: int, dtype: Any) -> tuple[Ints, Any]:
    """Where each row's table starts, and all of them in one."""
    sizes = np.zeros(count + 1, np.int64)
    sizes[[row + 1 for row in tables]] = [len(table) for table in tables.values()]
    return sizes.cumsum(), np.concatenate([np.zeros(0, dtype), *map(tables.get, sorted(tables))])


def read_colliders(plan: Plan, walls: list[Wall]) -> Colliders:
    state = plan.state
    count = len(state.ids)
    non_spherical = are_non_spherical(plan)
    mobile = np.zeros(count + len(walls), np.bool_)
    mobile[:count] = state.moves
    if len(state.spins):
        mobile[:count] |= state.spins & (non_spherical | plan.has(Radius))
    mobile[:count] &= ~plan.has(Sensor)
    radius, rolling_radius, bound, size = np.zeros((4, len(mobile)))
    size[count:] = math.inf
    colliders = Colliders(
        mobile=plan.census.keep_flags(mobile),
        radius=radius,
        rolling_radius=rolling_radius,
        bound=bound,
        size=size,
        first=np.zeros(count + 1, np.int64),
        most_turn=np.zeros(count),
        is_track=np.zeros(count, np.bool_),
    )
    place_walls(colliders, walls)
    plan.census.keep_rows(colliders, "movers", mobile[:count])
    if non_spherical.any():
        require_one_shape(plan)
        plan.upkeep.pin(plan.has(Curve) | plan.has(Polyline))
        plan.upkeep.copied.update((Curve, Polyline))
        Reader(plan, colliders).read()
        plan.upkeep.follow_wholly(SHAPES, lambda _: Reader(plan, colliders).read())
    balls = Balls(colliders=colliders, radius=plan.values(Radius)[:, 0])
    plan.upkeep.derive(plan.bind(measure_balls, balls), Radius)
    return colliders


def place_walls(colliders: Colliders, walls: list[Wall]) -> None:
    normals = [[w.sign if k == w.axis else 0.0 for k in range(3)] for w in walls]
    colliders.walls.normal = np.array(normals, float).reshape(-1, 3)
    colliders.walls.offset = np.array([wall.sign * wall.place for wall in walls])


class Balls(Record):
    colliders: Colliders
    radius: Floats  # the component's column


@kernel
def measure_balls(balls: Balls, state: State) -> float:
    """Gives 1 if one does not fit between the walls."""
    colliders = balls.colliders
    are_too_wide = False
    for i in stale_rows(state):
        if not is_non_spherical(colliders, i):
            radius = balls.radius[i]
            colliders.radius[i] = colliders.rolling_radius[i] = radius
            colliders.bound[i] = colliders.size[i] = radius
            are_too_wide |= colliders.mobile[i] and 2.0 * radius * (1.0 - TOUCH) > narrowest(
                colliders.walls
            )
    return 1.0 if are_too_wide else 0.0
