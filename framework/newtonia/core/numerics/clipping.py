"""The moments of the part of a shape that lies below a plane.

A flat shape is a fan of triangles. A polyhedron is a fan of tetrahedra from a point in the plane,
so that the cut face adds nothing. A round shape is a stack of discs, summed by Gauss's rule.
"""

import math

import numpy as np

from newtonia.core.jit import Floats, Record, Table, Vec, kernel
from newtonia.core.numerics.vectors import as_vec, assign, cross, dot, norm

# Crowded towards both ends, where the wet area of a disc has a square root.
GAUSS_POINTS, GAUSS_WEIGHTS = np.polynomial.legendre.leggauss(20)
SHARES = (1 + np.sin(np.pi / 2 * GAUSS_POINTS)) / 2
WEIGHTS = np.pi / 4 * np.cos(np.pi / 2 * GAUSS_POINTS) * GAUSS_WEIGHTS


class Cut(Record):
    """In the shape's own frame, the part where up·r < level."""

    up: Floats
    level: float
    spin: Floats  # ω
    volume: float  # ∫ dV
    moment: Floats  # ∫ r dV
    swirl: Floats  # ∫ r × (ω × r) dV
    rule: Table  # the shares and the weights


def new_cut() -> Cut:
    up, spin, moment, swirl = np.zeros((4, 3))
    rule = np.column_stack([SHARES, WEIGHTS])
    return Cut(up=up, level=0.0, spin=spin, volume=0.0, moment=moment, swirl=swirl, rule=rule)


@kernel(inline=True)
def accumulate(cut: Cut, volume: float, moment: Vec, swirl: Vec) -> None:
    cut.volume += volume
    assign(cut.moment, as_vec(cut.moment) + moment)
    assign(cut.swirl, as_vec(cut.swirl) + swirl)


@kernel(inline=True)
def swirl_of(cut: Cut, r: Vec) -> Vec:
    return cross(r, cross(as_vec(cut.spin), r))


@kernel
def add_simplex(cut: Cut, a: Vec, b: Vec, c: Vec, is_flat: bool) -> None:
    total = a + b + c
    swirl = swirl_of(cut, a) + swirl_of(cut, b) + swirl_of(cut, c)
    if is_flat:
        area = 0.5 * cross(b - a, c - a).z
        accumulate(cut, area, total * (area / 3.0), (swirl + swirl_of(cut, total)) * (area / 12.0))
        return
    apex = cut.level * as_vec(cut.up)
    volume = dot(a - apex, cross(b - apex, c - apex)) / 6.0
    total += apex
    swirl += swirl_of(cut, apex) + swirl_of(cut, total)
    accumulate(cut, volume, total * (volume / 4.0), swirl * (volume / 20.0))


@kernel
def add_triangle(cut: Cut, a: Vec, b: Vec, c: Vec, is_flat: bool) -> None:
    """Its corners run anticlockwise, as seen from outside."""
    up = as_vec(cut.up)
    wet = int(dot(up, a) < cut.level) + int(dot(up, b) < cut.level) + int(dot(up, c) < cut.level)
    if wet == 3:
        add_simplex(cut, a, b, c, is_flat)
    if wet in (0, 3):
        return
    for _ in range(2):  # until a is the one that is alone on its side
        if (dot(up, a) < cut.level) != (wet == 1):
            a, b, c = b, c, a
    depth = cut.level - dot(up, a)
    on_b = a + (b - a) * (depth / (dot(up, b) - dot(up, a)))
    on_c = a + (c - a) * (depth / (dot(up, c) - dot(up, a)))
    if wet == 1:
        add_simplex(cut, a, on_b, on_c, is_flat)
    else:
        add_simplex(cut, on_b, b, c, is_flat)
        add_simplex(cut, on_b, c, on_c, is_flat)


@kernel
def add_disc(cut: Cut, axis: Vec, s: float, radius: float, thickness: float) -> None:
    """Its centre is s along the axis. Its wet part is a segment, which ends at radius × sin φ."""
    rise = dot(as_vec(cut.up), axis)
    uphill = as_vec(cut.up) - rise * axis
    slope = norm(uphill)
    depth = cut.level - rise * s
    if depth <= -radius * slope:
        return
    phi = math.pi / 2 if depth >= radius * slope else math.asin(depth / (radius * slope))
    uphill = uphill / slope if slope > 0.0 else uphill
    angle = phi + math.pi / 2
    area = thickness * radius**2 * (angle + 0.5 * math.sin(2.0 * phi))
    lever = uphill * (-2.0 / 3.0 * thickness * (radius * math.cos(phi)) ** 3)
    quartic = thickness * radius**4 / 4.0
    along = quartic * (angle - math.sin(4.0 * phi) / 4.0)
    sideways = quartic * (angle + 2.0 / 3.0 * math.sin(2.0 * phi) + math.sin(4.0 * phi) / 12.0)
    spin = as_vec(cut.spin)
    swirl = (area * s * s - sideways) * swirl_of(cut, axis) + 2.0 * sideways * spin
    swirl += (along - sideways) * swirl_of(cut, uphill)
    swirl -= s * (axis * dot(lever, spin) + lever * dot(axis, spin))
    accumulate(cut, area, axis * (area * s) + lever, swirl)


@kernel
def add_stack(cut: Cut, axis: Vec, start: float, stop: float, radius: float, pole: float) -> None:
    """The discs of a cylinder; or if `pole` is a number, those of a ball with its centre there."""
    if stop > start:
        for k in range(len(cut.rule)):
            s = start + (stop - start) * cut.rule[k, 0]
            own = radius if math.isnan(pole) else math.sqrt(max(0.0, radius**2 - (s - pole) ** 2))
            add_disc(cut, axis, s, own, (stop - start) * cut.rule[k, 1])


@kernel
def add_round(cut: Cut, axis: Vec, start: float, stop: float, radius: float, pole: float) -> None:
    """The same, in three stacks: the discs that the plane cuts, and those on either side."""
    rise = dot(as_vec(cut.up), axis)
    slope = norm(as_vec(cut.up) - rise * axis)
    if math.isnan(pole):
        middle = cut.level / rise if rise else start
        half = radius * slope / abs(rise) if rise else 0.0
    else:
        depth = cut.level - rise * pole
        middle = pole + depth * rise
        half = slope * math.sqrt(max(0.0, radius**2 - depth**2))
    first = min(stop, max(start, middle - half))
    last = min(stop, max(start, middle + half))
    add_stack(cut, axis, start, first, radius, pole)
    add_stack(cut, axis, first, last, radius, pole)
    add_stack(cut, axis, last, stop, radius, pole)
