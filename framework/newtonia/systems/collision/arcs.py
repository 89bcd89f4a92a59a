"""Straight lines and circles in space, and where two of them come closest."""

import math
from typing import NamedTuple

from newtonia.core.base.tolerances import EPSILON
from newtonia.core.jit import Vec, kernel
from newtonia.core.numerics.vectors import cross, dot, extent, norm

MOST_ITERATIONS = 40  # Newton's method needs about four, and more from a poor guess
MOST_SWING = 0.5  # radians round a circle in one of them


class Arc(NamedTuple):
    """A line or a circle, seen from one of its points. With no tangent it is just that point."""

    at: Vec
    tangent: Vec
    bend: Vec  # the curvature, towards the centre


@kernel(inline=True)
def line(at: Vec, tangent: Vec) -> Arc:
    return Arc(at, tangent, Vec(0.0, 0.0, 0.0))


@kernel(inline=True)
def circle(centre: Vec, axis: Vec, radius: float, spoke: Vec) -> Arc:
    return Arc(centre + radius * spoke, cross(axis, spoke), spoke * (-1.0 / radius))


@kernel
def circle_of(arc: Arc) -> tuple[Vec, Vec, float]:
    """Its centre, axis and radius."""
    radius = 1.0 / norm(arc.bend)
    return arc.at + arc.bend * (radius * radius), cross(arc.tangent, arc.bend) * radius, radius


@kernel
def perpendicular(axis: Vec, towards: Vec) -> Vec:
    """The unit vector across an axis that is nearest to a direction; or any, if all are."""
    across = cross(cross(axis, towards), axis)
    if not dot(across, across) > 0.0:
        across = cross(axis, Vec(0.0, 0.0, 1.0) if abs(axis.z) < 0.7 else Vec(1.0, 0.0, 0.0))
    across /= norm(across)
    across -= dot(across, axis) * axis  # again, in case the first was mostly rounding
    return across / norm(across)


@kernel
def moved(arc: Arc, distance: float) -> Arc:
    curvature = norm(arc.bend)
    if curvature == 0.0:
        return line(arc.at + distance * arc.tangent, arc.tangent)
    half = 0.5 * distance * curvature
    inward = arc.bend / curvature
    sine = math.sin(2.0 * half)
    versine = 2.0 * math.sin(half) ** 2
    return Arc(
        arc.at + (sine * arc.tangent + versine * inward) / curvature,
        (1.0 - versine) * arc.tangent + sine * inward,
        curvature * ((1.0 - versine) * inward - sine * arc.tangent),
    )


@kernel
def nearest_on(arc: Arc, p: Vec) -> Arc:
    if extent(arc.bend) == 0.0:
        return line(arc.at + dot(p - arc.at, arc.tangent) * arc.tangent, arc.tangent)
    centre, axis, radius = circle_of(arc)
    return circle(centre, axis, radius, perpendicular(axis, p - centre))


@kernel
def closest_points(a: Arc, b: Arc) -> tuple[Arc, Arc, bool]:
    """Newton's method on the squared distance, from where the two stand. Says if it converged."""
    curvature_a = norm(a.bend)
    curvature_b = norm(b.bend)
    for _ in range(MOST_ITERATIONS):
        d = a.at - b.at
        c = dot(a.tangent, b.tangent)
        slope_a = dot(d, a.tangent)
        slope_b = -dot(d, b.tangent)
        extra_a = dot(d, a.bend)
        extra_b = -dot(d, b.bend)
        across = cross(a.tangent, b.tangent)
        determinant = dot(across, across) + extra_a + extra_b + extra_a * extra_b
        if determinant <= 0.0 or extra_a <= -1.0:  # no minimum is in sight, so just go downhill
            extra_a = abs(extra_a)
            extra_b = abs(extra_b)
            determinant = dot(across, across) + extra_a + extra_b + extra_a * extra_b
        if determinant <= 0.0:
            break
        s = -((1.0 + extra_b) * slope_a + c * slope_b) / determinant
        t = -((1.0 + extra_a) * slope_b + c * slope_a) / determinant
        swing = max(abs(s) * curvature_a, abs(t) * curvature_b)
        share = MOST_SWING / max(swing, MOST_SWING)
        a = moved(a, share * s)
        b = moved(b, share * t)
        rounding = 4.0 * EPSILON * (extent(a.at) + extent(b.at))
        if swing * swing <= EPSILON or abs(slope_a) + abs(slope_b) <= rounding:
            return a, b, True
    return a, b, False


@kernel
def common_normal(a: Arc, b: Arc, length: float) -> Vec:
    """Of two arcs at their closest points, one way or the other. Where they touch, their tangents
    must give it; where they run side by side, the gap must."""
    d = a.at - b.at
    across = cross(a.tangent, b.tangent)
    if norm(across) * length > norm(d):
        return across / norm(across)
    return perpendicular(b.tangent, d)
