"""Shapes that are lines with no thickness, through points in the plane or in space."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import attrs
import numpy as np

from newtonia.core.base.checks import checked, flag, number, positive, vector
from newtonia.core.base.errors import SceneError
from newtonia.core.base.tolerances import EPSILON
from newtonia.core.ecs.component import Component, component
from newtonia.core.jit import Floats, Table
from newtonia.core.numerics.splines import spline_pieces, straight_pieces

Points = Sequence[Sequence[float]]

MOST_POINTS = 200_000  # about a second to read, to save or to draw
SAME_POINT = 1e-9  # ends that are this near, as a share of the curve's size, meet


def point_table(value: Any, label: str, most: int) -> Table:
    """A row of (x, y, z) for each of a list of points."""
    if not np.iterable(value) or isinstance(value, str | set | dict):
        raise SceneError(f"{label} must be a list of (x, y) or (x, y, z) points, not {value!r}.")
    points = np.asarray(value) if hasattr(value, "__array__") else list(value)
    if len(points) > most:
        raise SceneError(
            f"{label} may have at most {most:,} points, not {len(points):,}. Use fewer."
        )
    if isinstance(points, np.ndarray):
        points = points.tolist()
    return np.array([vector(point, f"Each of {label}") for point in points]).reshape(-1, 3)


def as_tuples(table: Table) -> Points:
    return tuple(map(tuple, (table if table[:, 2].any() else table[:, :2]).tolist()))


def as_table(points: Points) -> Table:
    return np.pad(np.array(points, float), ((0, 0), (0, 3 - len(points[0]))))


def path_points(value: Any, label: str) -> Points:
    table = point_table(value, label, MOST_POINTS)
    if len(table) < 2:
        raise SceneError(f"{label} must have at least 2 points, not {len(table)}.")
    steps = np.abs(np.diff(table, axis=0)).max(axis=1)
    for k in np.flatnonzero(steps <= 8 * EPSILON * np.abs(table).max()).tolist():
        raise SceneError(
            f"{label} has the point {as_tuples(table)[k]} twice in a row, at {k} and {k + 1}, so "
            "it has no direction there. Remove the repeated point."
        )
    return as_tuples(table)


def ends_meet(table: Table) -> bool:
    return bool(np.abs(table[-1] - table[0]).max() <= SAME_POINT * np.ptp(table, axis=0).max())


def distinct_points(track: "Polyline | Curve") -> Table:
    """A closed track may repeat its first point at the end."""
    table = as_table(track.points)
    table = table[:-1] if track.closed and ends_meet(table) else table
    if track.closed and len(table) < 3:
        raise SceneError(f"A closed {type(track).__name__} needs at least 3 different points.")
    return table


@component
class Polyline(Component):
    """Straight stretches from each point to the next, solid from both sides."""

    points: Points = checked(path_points)
    closed: bool = checked(flag, False)

    def _check(self) -> None:
        distinct_points(self)


def forget_fit(curve: "Curve", field: Any, value: Any) -> None:
    vars(curve)["_fitted"] = None


@component
class Curve(Component):
    """The smooth curve through the points, solid from both sides."""

    points: Points = checked(path_points, validator=forget_fit)
    closed: bool = checked(flag, False, validator=forget_fit)
    # The pieces that follow a function. They stand in for the spline until a field is changed.
    _fitted: Table | None = attrs.field(default=None, init=False, repr=False, eq=False)

    def _check(self) -> None:
        chords = straight_pieces(distinct_points(self), self.closed)[:, 1]
        chords /= np.linalg.norm(chords, axis=1, keepdims=True)
        reverses = np.linalg.norm(chords[1:] + chords[:-1], axis=1) < SAME_POINT
        if self._fitted is None and reverses.any():
            raise SceneError(
                f"Curve turns straight back at {self.points[int(reverses.argmax()) + 1]}, which no "
                "smooth curve can. Put the points in order along it, or use a Polyline."
            )

    @classmethod
    def graph(cls, f: Callable[[float], float], left: float, right: float) -> "Curve":
        """y = f(x), from x = `left` to `right`."""
        label = "The function of Curve.graph"
        require_function(f, label, "lambda x: x**2")

        def point(x: float) -> tuple[float, float]:
            return x, number(f(x), f"{label} at {x:g}")

        return cls._following(point, left, right, label, f)

    @classmethod
    def path(cls, f: Callable[[float], Any], start: float, end: float) -> "Curve":
        """The points f(t), from t = `start` to `end`. It is closed if its ends meet."""
        label = "The function of Curve.path"
        require_function(f, label, "lambda t: (math.cos(t), math.sin(t))")
        return cls._following(f, start, end, label, f)

    @classmethod
    def arc(cls, centre: Any, radius: float, start: float, end: float) -> "Curve":
        """Part of a circle about z, between two angles from the x axis. A whole turn is closed."""
        x, y, z = vector(centre, "The arc's centre")
        r = positive(radius, "The arc's radius")
        turn = abs(number(end, "The arc's end") - number(start, "The arc's start"))
        if turn > math.tau * (1 + SAME_POINT):
            raise SceneError(
                f"An arc from {start:g} to {end:g} radians is more than a whole turn. "
                f"For degrees, write math.radians({end:g})."
            )
        return cls._following(
            lambda angle: (x + r * math.cos(angle), y + r * math.sin(angle), z),
            start,
            end,
            "An arc",
        )

    @classmethod
    def _following(
        cls, f: Callable[[float], Any], start: Any, end: Any, label: str, own: Any = float
    ) -> "Curve":
        """`own` is the user's function, which may switch to a narrow bump."""
        from newtonia.core.numerics.curve_fitting import Fitting  # it takes time to import
        from newtonia.core.numerics.switches.search import places_to_sample

        start = number(start, "The curve's start")
        end = number(end, "The curve's end")
        if start == end:
            raise SceneError(f"The curve starts and ends at {start:g}. Give two different values.")
        sign = math.copysign(1.0, end - start)

        def points_at(parameters: Floats) -> Table:
            return np.array([vector(f(t), label) for t in (sign * parameters).tolist()])

        places = sign * np.array(places_to_sample(own, min(start, end), max(start, end)))
        pieces = Fitting(points_at, sign * start, sign * end, places).pieces(label)
        knots = np.concatenate([pieces[:, 0], pieces[-1:].sum(axis=1)])
        curve = cls(((0, 0), (1, 0)))
        closed = ends_meet(knots)
        vars(curve).update(points=as_tuples(knots), closed=closed, _fitted=pieces)
        return curve


def require_function(f: Any, label: str, example: str) -> None:
    if not callable(f):
        raise SceneError(f"{label} must be a function, such as {example}, not {f!r}.")


def pieces_of(track: Polyline | Curve) -> Table:
    """For each piece, the terms of r(t) = Σ terms[k] tᵏ, where t runs from 0 to 1."""
    if isinstance(track, Polyline):
        return straight_pieces(distinct_points(track), track.closed)
    fitted = vars(track)["_fitted"]
    return spline_pieces(distinct_points(track), track.closed) if fitted is None else fitted
