"""Reading a scene's shapes and walls into `Colliders`."""

import math
from typing import NamedTuple

import numpy as np

from newtonia.components.matter import Radius
from newtonia.components.shapes import Box, Polygon, Segment
from newtonia.core.base.errors import SceneError
from newtonia.core.jit import Flags, Ints, Table
from newtonia.core.plan.plan import Plan
from newtonia.systems.collision.colliders import Colliders

BOX_CORNERS = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])


class Wall(NamedTuple):
    axis: int
    sign: int  # of the normal, which points into the room
    place: float


def outlined(plan: Plan) -> Flags:
    return plan.has(Box) | plan.has(Polygon) | plan.has(Segment)


def list_corners(plan: Plan) -> tuple[Ints, Table]:
    """Each corner's row, in rising order, and its (x, y)."""
    shapes = plan.has(Box).astype(int) + plan.has(Polygon) + plan.has(Segment)
    for row in np.flatnonzero(shapes > 1).tolist():
        raise SceneError(
            f"{plan.entity(row)} has more than one of Box, Polygon and Segment, and can collide as "
            "only one. Remove the others, or spawn them as colliders of their own."
        )
    boxes = plan.rows(Box)
    others = [(row, shape.vertices) for row, shape in plan.components(Polygon)]
    others += [(row, (shape.start, shape.end)) for row, shape in plan.components(Segment)]
    owner = np.concatenate([np.repeat(boxes, 4), *(np.full(len(c), row) for row, c in others)])
    box_corners = (plan.values(Box)[boxes, None, :2] * BOX_CORNERS).reshape(-1, 2)
    corners = np.concatenate([box_corners, *(np.array(c) for _, c in others)])
    order = np.argsort(owner, kind="stable")
    return owner[order], corners[order]


def add_outlines(plan: Plan, colliders: Colliders) -> None:
    owner, corner = list_corners(plan)
    colliders.first = first = np.searchsorted(owner, np.arange(len(plan.state.ids) + 1))
    rows = np.flatnonzero(np.diff(first))
    following = np.arange(1, len(owner) + 1)
    following[first[rows + 1] - 1] = first[rows]
    edge = corner[following] - corner
    length = np.hypot(*edge.T)
    colliders.corner = np.pad(corner, ((0, 0), (0, 1)))
    colliders.face = np.pad(edge[:, ::-1] * (1, -1) / length[:, None], ((0, 0), (0, 1)))

    area = np.add.reduceat(corner[:, 0] * edge[:, 1] - corner[:, 1] * edge[:, 0], first[rows]) / 2
    perimeter = np.add.reduceat(length, first[rows])
    depth = np.nan_to_num(plan.values(Box)[rows, 2])
    colliders.half_depth[rows] = np.where(depth > 0, depth / 2, math.inf)
    colliders.radius[rows] = 0.0
    colliders.bound[rows] = np.hypot(
        np.maximum.reduceat(np.hypot(*corner.T), first[rows]), depth / 2
    )
    colliders.size[rows] = np.where(plan.has(Segment)[rows], perimeter / 4, 2 * area / perimeter)


def read_colliders(plan: Plan, walls: list[Wall]) -> Colliders:
    state, count = plan.state, len(plan.state.ids)
    outline, radius = outlined(plan), plan.values(Radius)[:, 0]
    mobile = state.moves | (state.spins & (outline | (radius > 0)) if len(state.spins) else False)
    colliders = Colliders(
        movers=np.flatnonzero(mobile),
        mobile=np.append(mobile, [False] * len(walls)),
        radius=np.append(radius, [0.0] * len(walls)),
        bound=np.append(radius, [0.0] * len(walls)),
        size=np.append(radius, [math.inf] * len(walls)),
        wall_normal=np.reshape([np.eye(3)[w.axis] * w.sign + 0.0 for w in walls], (-1, 3)),
        wall_offset=np.array([wall.sign * wall.place for wall in walls]),
        first=np.zeros(count + 1, np.int64),
        half_depth=np.zeros(count),
    )
    if outline.any():
        add_outlines(plan, colliders)
    return colliders
