"""Shapes other than a ball. Each is given in the body frame, around the centre of mass."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from newtonia.components.tracks import point_table
from newtonia.core.base.angles import direction_of, in_degrees
from newtonia.core.base.checks import checked, not_negative, optional, positive, vector
from newtonia.core.base.errors import SceneError
from newtonia.core.ecs.component import Component, component
from newtonia.core.numerics.convex_hull import convex_hull
from newtonia.core.numerics.moments import moments_of_hull
from newtonia.core.numerics.polygons import (
    STRAIGHT,
    as_complex,
    centroid_of,
    self_crossing,
    turns_of,
)
from newtonia.core.plan.plan import Plan

Point = tuple[float, float]

MOST_VERTICES = 256  # of a Polygon. Cutting it into convex pieces costs the square of this
MOST_HULL_POINTS = 10_000  # given for a Polyhedron, those inside it included
OFF_CENTRE = 1e-3  # of a shape's size: more than rounding its corners explains


def plane_point(value: Any, label: str) -> Point:
    x, y, z = vector(value, label)
    if z:
        raise SceneError(f"{label} must lie in the x-y plane, but its z is {z}. Give (x, y).")
    return x, y


def simple_outline(value: Any, label: str) -> tuple[Point, ...]:
    """The corners, anticlockwise, without repeated points or points in the middle of an edge."""
    if not np.iterable(value) or isinstance(value, str | set | dict):
        raise SceneError(f"{label} must be a list of (x, y) corners, not {value!r}.")
    given = np.asarray(value) if hasattr(value, "__array__") else value
    points = [plane_point(point, f"Each of {label}") for point in given]
    points = [point for k, point in enumerate(points) if point != points[k - 1]]
    turns = turns_of(as_complex(points))
    corners = [point for point, turn in zip(points, turns, strict=True) if abs(turn) > STRAIGHT]
    if not 3 <= len(corners) <= MOST_VERTICES:
        raise SceneError(
            f"{label} must have from 3 to {MOST_VERTICES} corners, not {len(corners)}. "
            "Use a Segment or a Polyline for a line, and a Radius or a Curve for something round."
        )
    is_convex = math.isclose(np.abs(turns).sum(), 2 * math.pi, rel_tol=1e-9)
    if not is_convex and (place := self_crossing(as_complex(corners))) is not None:
        raise SceneError(
            f"{label} make an outline that crosses itself at ({place.real:g}, {place.imag:g}). "
            "List the corners in order, once around it."
        )
    return tuple(corners if turns.sum() > 0 else reversed(corners))


def hull_corners(value: Any, label: str) -> tuple[tuple[float, ...], ...]:
    points = point_table(value, label, MOST_HULL_POINTS)
    distinct = tuple(dict.fromkeys(map(tuple, points.tolist())))
    return tuple(map(tuple, convex_hull(distinct, label).vertices.tolist()))


def off_centre(kind: Any, plan: Plan) -> Iterator[str]:
    """A warning of the first body whose shape is not drawn around its centroid. One that cannot
    turn moves the same wherever its centre of mass is."""
    for row in np.flatnonzero(
        plan.has(kind) & plan.state.moves & plan.store.role_mask("inertia")
    ).tolist():
        vertices = plan.entity(row)[kind].vertices
        centroid = centroid_of(vertices) if kind is Polygon else moments_of_hull(vertices)[0]
        if math.hypot(*centroid) > OFF_CENTRE * max(math.dist(v, centroid) for v in vertices):
            place = ", ".join(f"{part:.9g}" for part in centroid)
            yield (
                f"The {kind.__name__} of {plan.entity(row)} has its centroid at ({place}), but a "
                "body's Position is its centre of mass. If it is uniform, subtract that from each "
                "vertex and add it to the Position."
            )
            return


@component
class Box(Component):
    """A block with these sides along its x, y and z. With no depth, a rectangle."""

    width: float = checked(positive)
    height: float = checked(positive)
    depth: float | None = checked(optional(positive), None)


@component
class Cylinder(Component):
    """About the body's z, so in the plane it is a disc. With a height of 0 it is a coin."""

    radius: float = checked(positive)
    height: float = checked(not_negative)


@component
class Polyhedron(Component):
    """The convex hull of some points. Only its corners are kept."""

    vertices: Sequence[Sequence[float]] = checked(hull_corners)

    _warnings = classmethod(off_centre)


@component
class Polygon(Component):
    """An outline in the x-y plane, convex or not. The corners are kept anticlockwise."""

    vertices: Sequence[Point] = checked(simple_outline)

    _warnings = classmethod(off_centre)


def slope_angle(value: Any, label: str) -> float:
    if not 0 < (degrees := in_degrees(value, label)) < 90:
        raise SceneError(
            f"{label} must be between 0 and 90, not {degrees:g}. For a level floor use "
            "WallBounce(bottom=0), and for a slope that falls towards +x a Polygon."
        )
    return degrees


def tips_about_foot(kind: Any, plan: Plan) -> Iterator[str]:
    turning = plan.has(kind) & plan.state.moves & plan.store.role_mask("inertia")
    for row in np.flatnonzero(turning)[:1].tolist():
        yield (
            f"The Incline of {plan.entity(row)} has an Inertia, but its Position is its foot and "
            "not its centre of mass. Leave the Inertia out, or use a Polygon for a wedge that tips."
        )


@component
class Incline(Component):
    """A wedge with its foot at its position. Its slope is `length` long, and rises towards +x."""

    degrees: float = checked(slope_angle)
    length: float = checked(positive)

    _warnings = classmethod(tips_about_foot)

    @property
    def vertices(self) -> tuple[Point, ...]:
        """The foot, the right angle and the top."""
        run, rise = (self.length * part for part in direction_of(self.degrees))
        return (0.0, 0.0), (run, 0.0), (run, rise)


@component
class Segment(Component):
    """A straight line in the x-y plane, with no thickness, that is solid from both sides."""

    start: Point = checked(plane_point)
    end: Point = checked(plane_point)

    def _check(self) -> None:
        if self.start == self.end:
            raise SceneError(f"Segment starts and ends at {self.start}. Give two different points.")
