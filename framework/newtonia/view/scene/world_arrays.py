"""`WorldArrays`: a world's bodies, links and walls at this instant, as arrays for drawing."""

import contextlib
import functools
from typing import Any, NamedTuple

import numpy as np

from newtonia.components.links import LINKS, ends_of
from newtonia.components.looks import Sprite
from newtonia.components.matter import Inertia, Mass, Radius
from newtonia.components.motion import (
    AngularVelocity,
    Fixed,
    Orientation,
    Position,
    Velocity,
    rotation_matrices,
)
from newtonia.components.names import Name
from newtonia.components.shapes import Box, Capsule, Cylinder, Incline, Polygon, Polyhedron
from newtonia.core.base.errors import SceneError
from newtonia.core.ecs.entity import Entity
from newtonia.core.jit import Flags, Floats, Ints, Table
from newtonia.core.numerics.images import nearest_images
from newtonia.core.plan.state_arrays import TENSOR_ENTRIES
from newtonia.core.world.access import simulation_of
from newtonia.core.world.world import World
from newtonia.measure.orbits import Orbit, orbit
from newtonia.systems.collision.shapes import SHAPES
from newtonia.systems.contacts.systems import OPPOSITE_WALLS, WallBounce
from newtonia.systems.gravity.system import Gravity
from newtonia.systems.periodic import Periodic
from newtonia.view.scene.outlines import OUTLINED, outline_of

STAR_SHARE = 0.2  # of all the mass
MOST_NAMES = 200


class LinkArrays(NamedTuple):
    """All links of one kind."""

    links: list[Any]
    rows: Ints  # of the links' own entities
    holders: Ints  # (N, 2): the rows of the bodies at the ends, or −1 for a fixed point
    ends: Table  # (N, 2, 3)


class WorldArrays:
    """Each array has a row for every entity, with zeros where a component is absent."""

    def __init__(self, world: World) -> None:
        self.world = world
        self.store = simulation_of(world).store
        self.has = self.store.mask
        self.values = self.store.values
        self.has_shape: Flags = functools.reduce(np.logical_or, map(self.has, SHAPES))
        self.placed = self.has(Position) | self.has_shape  # which stands at the origin if need be
        self.rows = np.flatnonzero(self.placed)
        self.version = self.store.version
        self.ids = self.store.columns.ids[: len(self.placed)].copy()
        self.position = self.values(Position)
        self.velocity = self.values(Velocity)
        self.mass = self.values(Mass)[:, 0]
        self.radius = self.values(Radius)[:, 0]
        if (cylinders := self.has(Cylinder)).any():
            self.radius = np.where(cylinders, self.values(Cylinder)[:, 0], self.radius)
        self.moves = self.has(Position, Velocity) & ~self.has(Fixed)
        gravities = [
            system for system in simulation_of(world).systems if isinstance(system, Gravity)
        ]
        self.G = sum(gravity.G or 0.0 for gravity in gravities)
        self.field = sum((np.array(g.field) for g in gravities if g.field), np.zeros(3))

    def entity(self, row: int) -> Entity:
        return self.store.entity_at(row)

    def row_of(self, entity: Entity | None) -> int | None:
        """None unless it is a body that is there."""
        return self.store.row_of(entity) if entity is not None and Position in entity else None

    def turns(self, rows: Ints) -> Table:
        """Rotation matrices. The zero quaternion of a body with no Orientation gives no turn."""
        return rotation_matrices(self.values(Orientation)[rows])

    def placed_points(self, rows: Ints, points: Table) -> Table:
        """(N, K, 3) in the world, from the same in each body's own frame."""
        return self.position[rows, None] + points @ self.turns(rows).transpose(0, 2, 1)

    @functools.cached_property
    def walls(self) -> Table:
        """The lower and the upper corner of the room, infinite where it is open."""
        return self.sides_of(WallBounce)

    @functools.cached_property
    def room(self) -> Table:
        """The same within the walls and the periodic box, which no body leaves."""
        return self.sides_of(WallBounce | Periodic)

    def periods(self) -> Floats:
        """The lengths after which space wraps round, infinite on an axis where it does not."""
        lengths: Floats = np.ptp(self.sides_of(Periodic), axis=0)
        return lengths

    def sides_of(self, kind: Any) -> Table:
        room = np.array([[-np.inf] * 3, [np.inf] * 3])
        for system in (s for s in simulation_of(self.world).systems if isinstance(s, kind)):
            for axis, names in enumerate(OPPOSITE_WALLS):
                for side, nearer in enumerate((max, min)):
                    if (place := getattr(system, names[side])) is not None:
                        room[side, axis] = nearer(room[side, axis], place)
        return room

    @functools.cached_property
    def names(self) -> dict[int, str]:
        rows = np.flatnonzero(self.placed & self.has(Name))[:MOST_NAMES].tolist()
        return {row: self.entity(row)[Name].text for row in rows}

    @functools.cached_property
    def outlines(self) -> dict[int, Table]:
        """The points of each polygon, line and curve, in the body frame."""
        found = (pair for kind in OUTLINED for pair in self.store.query((kind,)))
        return {self.store.row_of(entity): outline_of(shape) for entity, shape in found}

    @functools.cached_property
    def filled(self) -> Flags:
        """The outlines that have an inside."""
        return self.has(Polygon) | self.has(Incline)

    @functools.cached_property
    def polyhedra(self) -> dict[Any, list[int]]:
        """The rows of each kind, by its vertices."""
        kinds: dict[Any, list[int]] = {}
        for entity, solid in self.store.query((Polyhedron,)):
            kinds.setdefault(solid.vertices, []).append(self.store.row_of(entity))
        return kinds

    @functools.cached_property
    def shaped(self) -> Flags:
        """The bodies that are not drawn as balls."""
        return self.has_shape | self.ellipsoidal

    @functools.cached_property
    def ellipsoidal(self) -> Flags:
        """Bodies that spin but have no shape. They are drawn as ellipsoids of their inertia."""
        return self.has(Position, Inertia) & ~(self.has(Radius) | self.has_shape)

    def ellipsoids(self, rows: Ints) -> Table:
        """(N, 3, 3): the semi-axes, as rows in the body frame, with the odd one last."""
        moments, axes = np.linalg.eigh(self.values(Inertia)[rows][:, TENSOR_ENTRIES])
        mass = np.where(self.mass[rows] > 0, self.mass[rows], 1.0)[:, None]
        squares = 2.5 * (moments.sum(axis=1, keepdims=True) - 2 * moments) / mass
        lengths = np.sqrt(np.maximum(squares, 0.01 * squares[:, :1]))
        semi_axes: Table = (axes * lengths[:, None]).transpose(0, 2, 1)
        prolate = lengths[:, 0] - lengths[:, 1] > lengths[:, 1] - lengths[:, 2]
        semi_axes[prolate] = semi_axes[prolate, ::-1]
        semi_axes[np.linalg.det(semi_axes) < 0, 0] *= -1
        return semi_axes

    @functools.cached_property
    def reach(self) -> Floats:
        """How far each body extends from its centre."""
        reach = self.reach_of_shapes() if self.shaped.any() else self.radius
        if self.has(Sprite).any():
            return np.where(reach > 0, reach, self.values(Sprite)[:, 0] / 2)
        return reach

    def reach_of_shapes(self) -> Floats:
        reach = np.maximum(self.radius, np.linalg.norm(np.nan_to_num(self.values(Box)), axis=1) / 2)
        for row, points in self.outlines.items():
            reach[row] = np.linalg.norm(points, axis=1).max()
        for vertices, alike in self.polyhedra.items():
            reach[alike] = np.linalg.norm(vertices, axis=1).max()
        reach = np.hypot(reach, self.values(Cylinder)[:, 1] / 2) + self.values(Capsule) @ (0.5, 1)
        if len(rows := np.flatnonzero(self.ellipsoidal)):
            reach[rows] = np.linalg.norm(self.ellipsoids(rows), axis=2).max(axis=1)
        return np.asarray(reach, float)

    @functools.cached_property
    def stars(self) -> Flags:
        """The masses that rule a scene of mutual gravity, where there is something to rule."""
        heavy = self.placed & (self.mass > STAR_SHARE * self.mass.sum()) & (self.G > 0)
        light = self.placed & (self.mass < STAR_SHARE**2 * self.mass.sum())
        stars: Flags = heavy & light.any()
        return stars

    @functools.cached_property
    def joins(self) -> dict[type, LinkArrays]:
        return {kind: self.read_links(kind) for kind in LINKS if self.has(kind).any()}

    def read_links(self, kind: type) -> LinkArrays:
        links = [link for _, link in self.store.query((kind,))]
        ends = [end for link in links for end in ends_of(link)]
        row_of = self.store.row_of
        holders = np.array([row_of(end) if isinstance(end, Entity) else -1 for end, _ in ends])
        points = np.array([at if isinstance(end, Entity) else end for end, at in ends], float)
        held = holders >= 0
        points[held] = self.placed_points(holders[held], points[held, None])[:, 0]
        if (lengths := np.nan_to_num(self.periods(), posinf=0.0)).any():
            points[1::2] = points[::2] + nearest_images(lengths, points[1::2] - points[::2])
        rows = np.flatnonzero(self.has(kind))
        return LinkArrays(links, rows, holders.reshape(-1, 2), points.reshape(-1, 2, 3))

    def leaves_plane(self) -> bool:
        depths = self.position[self.rows, 2]
        return bool(
            (depths != depths[:1]).any()
            or self.velocity[:, 2].any()
            or self.field[2]
            or self.values(AngularVelocity)[:, :2].any()
            or self.values(Orientation)[:, 1:3].any()
            or self.has(Polyhedron).any()
            or any(np.ptp(points[:, 2]) for points in self.outlines.values())
        )

    def orbit(self, row: int) -> Orbit | None:
        """None for a body that has none, and for one that far outweighs all the others."""
        if self.G and self.moves[row]:
            with contextlib.suppress(SceneError):
                found = orbit(self.entity(row))
                if found.primary[Mass].value >= STAR_SHARE * self.mass[row]:
                    return found
        return None
