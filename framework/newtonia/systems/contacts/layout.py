"""Reading a scene's shapes, materials and walls into `Bodies`."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from newtonia.components.matter import Material, Radius
from newtonia.components.shapes import Box, Polygon, Segment
from newtonia.core.base.errors import SceneError
from newtonia.core.jit import Flags, Floats, Ints, Table
from newtonia.core.plan.plan import Plan
from newtonia.systems.contacts.bodies import KINETIC, STATIC, Bodies

if TYPE_CHECKING:
    from newtonia.systems.contacts.systems import Collision, Friction, WallBounce

SIDES = ("left", "right", "bottom", "top", "back", "front")  # the low and high end of each axis
BOX_CORNERS = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])


class Wall(NamedTuple):
    axis: int
    sign: int  # of the normal, which points into the room
    place: float
    restitution: float
    friction: float  # NaN if none is stated


def list_walls(systems: Sequence["WallBounce"]) -> list[Wall]:
    """The innermost wall on each side. The order of the systems does not matter."""
    walls = []
    for index, side in enumerate(SIDES):
        sign = -1 if index % 2 else 1
        if given := [system for system in systems if getattr(system, side) is not None]:
            inner = max(given, key=lambda s: (sign * getattr(s, side), -s.restitution))
            friction = math.nan if inner.friction is None else inner.friction
            walls.append(Wall(index // 2, sign, getattr(inner, side), inner.restitution, friction))
    return walls


def outlined(plan: Plan) -> Flags:
    return plan.has(Box) | plan.has(Polygon) | plan.has(Segment)


def list_corners(plan: Plan) -> tuple[Ints, Table]:
    """Each corner's row, in rising order, and its (x, y)."""
    shapes = plan.has(Box).astype(int) + plan.has(Polygon) + plan.has(Segment)
    for row in np.flatnonzero(shapes > 1).tolist():
        raise SceneError(
            f"{plan.entity(row)} has more than one of Box, Polygon and Segment, and can collide as "
            "only one. Remove the others, or spawn them as bodies of their own."
        )
    boxes = plan.rows(Box)
    others = [(row, shape.vertices) for row, shape in plan.components(Polygon)]
    others += [(row, (shape.start, shape.end)) for row, shape in plan.components(Segment)]
    owner = np.concatenate([np.repeat(boxes, 4), *(np.full(len(c), row) for row, c in others)])
    box_corners = (plan.values(Box)[boxes, None, :2] * BOX_CORNERS).reshape(-1, 2)
    corners = np.concatenate([box_corners, *(np.array(c) for _, c in others)])
    order = np.argsort(owner, kind="stable")
    return owner[order], corners[order]


def add_outlines(plan: Plan, bodies: Bodies) -> None:
    owner, corner = list_corners(plan)
    bodies.first = first = np.searchsorted(owner, np.arange(len(plan.state.ids) + 1))
    rows = np.flatnonzero(np.diff(first))
    following = np.arange(1, len(owner) + 1)
    following[first[rows + 1] - 1] = first[rows]
    edge = corner[following] - corner
    length = np.hypot(*edge.T)
    bodies.corner = np.pad(corner, ((0, 0), (0, 1)))
    bodies.face = np.pad(edge[:, ::-1] * (1, -1) / length[:, None], ((0, 0), (0, 1)))

    area = np.add.reduceat(corner[:, 0] * edge[:, 1] - corner[:, 1] * edge[:, 0], first[rows]) / 2
    perimeter = np.add.reduceat(length, first[rows])
    depth = np.nan_to_num(plan.values(Box)[rows, 2])
    bodies.half_depth[rows] = np.where(depth > 0, depth / 2, math.inf)
    bodies.radius[rows] = 0.0
    bodies.bound[rows] = np.hypot(np.maximum.reduceat(np.hypot(*corner.T), first[rows]), depth / 2)
    bodies.size[rows] = np.where(plan.has(Segment)[rows], perimeter / 4, 2 * area / perimeter)


def read_materials(plan: Plan, walls: list[Wall]) -> Table:
    material = np.where(plan.has(Material)[:, None], plan.values(Material), math.nan)
    of_walls = np.reshape([(math.nan, wall.friction, math.nan) for wall in walls], (-1, 3))
    material = np.concatenate([material, of_walls])
    material[:, STATIC] = np.fmax(material[:, STATIC], material[:, KINETIC])
    return material


def build_state(
    plan: Plan, walls: list[Wall], collision: "Collision | None", friction: "Friction | None"
) -> Bodies:
    state, count = plan.state, len(plan.state.ids)

    def with_walls(values: Floats, of_walls: float | list[float]) -> Floats:
        return np.concatenate([values, np.broadcast_to(of_walls, len(walls))])

    outline, radius = outlined(plan), plan.values(Radius)[:, 0]
    mobile = state.moves | (state.spins & (outline | (radius > 0)) if len(state.spins) else False)
    bodies = Bodies(
        movers=np.flatnonzero(mobile),
        mobile=np.pad(mobile, (0, len(walls))),
        inverse_mass=with_walls(np.where(state.mass > 0, state.inverse_mass, state.moves), 0.0),
        radius=with_walls(radius, 0.0),
        bound=with_walls(radius, 0.0),
        size=with_walls(radius, math.inf),
        material=read_materials(plan, walls),
        bounce=with_walls(
            np.full(count, collision.restitution if collision else 0.0),
            [wall.restitution for wall in walls],
        ),
        wall_normal=np.reshape([np.eye(3)[w.axis] * w.sign + 0.0 for w in walls], (-1, 3)),
        wall_offset=np.array([wall.sign * wall.place for wall in walls]),
        first=np.zeros(count + 1, np.int64),
        corner=np.zeros((0, 3)),
        face=np.zeros((0, 3)),
        half_depth=np.zeros(count),
        rough=friction is not None,
        kinetic=friction.kinetic if friction else 0.0,
        static=max(friction.kinetic, friction.static or 0.0) if friction else 0.0,
        rolling=friction.rolling if friction else 0.0,
    )
    if outline.any():
        plan.orient()
        add_outlines(plan, bodies)
    return bodies
