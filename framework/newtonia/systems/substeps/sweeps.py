"""A sweep over the contacts, by projected Gauss–Seidel, with one manifold in each lane.

Each row in turn takes the impulse that would make its own rate u zero, as far as its law allows:

    λ′ = λ − u / w        w = J M⁻¹ Jᵀ

The one source is compiled twice. The blocks of the plane have no room for the parts that are zero
there, and the compiler drops all work on them.
"""

import math
from typing import Any, NamedTuple

from newtonia.core.jit import Record, Shape, Vec, kernel, structs
from newtonia.core.jit.blocks import INDICES, NO_PARTS, NUMBERS, XY, XYZ, Block, Z, gather, scatter
from newtonia.core.jit.lanes import WIDTH, Lanes, every, larger, square_root, where_positive
from newtonia.core.numerics.vectors import across, cross, dot, unsigned
from newtonia.systems.laws.collision import normal_push
from newtonia.systems.laws.friction import coulomb_friction

OPEN = 1e100  # as an offset, a rate that no push is needed for
TINY = 1e-290  # stands in for zero in a divisor, and leaves room for what is divided
NO_LEVER = 1e-20  # the square of a lever that is only rounding, over that of the arm


def manifold_fields(vector: str, spin: str, solid_only: str) -> Shape:
    return structs(
        a=INDICES,
        b=INDICES,
        first="i8",  # of its points
        count="i8",
        **dict.fromkeys(("normal", "arm_a", "arm_b"), vector),  # to the centre of pressure
        **dict.fromkeys(("inertia_a", "inertia_b"), spin),  # the inverses' diagonals
        **dict.fromkeys(("coupling_a", "coupling_b"), solid_only),  # and what lies off them
        per_size=NUMBERS,
        # Sliding, and twisting as a force at the mean radius.
        **dict.fromkeys(("friction", "last_friction", "known_slip"), vector),
        **dict.fromkeys(("twist", "last_twist"), solid_only),
        **dict.fromkeys(("coefficient", "load", "mean_radius", "slip_weight"), NUMBERS),
        # Rolling, whose part along the normal is against the spin of a ball.
        **dict.fromkeys(("rolling", "last_rolling", "known_spin"), spin),
        **dict.fromkeys(("rolling_limit", "rolling_weight", "restitution"), NUMBERS),
        **dict.fromkeys(("spinning_limit", "spinning_weight"), NUMBERS),
    )


def point_fields(spin: str) -> Shape:
    return structs(
        **dict.fromkeys(("lever_a", "lever_b"), spin),  # r × n
        **dict.fromkeys(("offset", "weight", "mass", "least", "impulse", "last"), NUMBERS),
        **dict.fromkeys(("gap", "solved"), NUMBERS),  # for a projection, and the impulse before it
    )


FLAT_MANIFOLDS = manifold_fields(XY, Z, NO_PARTS)
SOLID_MANIFOLDS = manifold_fields(XYZ, XYZ, XYZ)
FLAT_POINTS = point_fields(Z)
SOLID_POINTS = point_fields(XYZ)


class Progress(Record):
    """What a sweep is to do, and how far it found the rows from their laws."""

    with_friction: bool = False
    with_rolling: bool = False
    follows_load: bool = False  # the bound of friction goes by the latest normal forces
    momentum: float = 0.0  # each λ first goes on by this share of its last change
    largest: float = 0.0  # change that a row made in its own rate
    worst: float = 0.0  # the same, for its size
    square: float = 0.0  # Σ w (change of λ)²
    onward: float = 0.0  # positive if those changes went the way that λ was going


class Side(NamedTuple):
    """One body in each lane."""

    velocity: Vec
    spin: Vec
    inverse_mass: Lanes
    inertia: Vec
    coupling: Vec


class Sums(NamedTuple):
    """The figures of `Progress`, lane by lane. The first is squared."""

    largest: Lanes
    square: Lanes
    onward: Lanes


@kernel(inline=True)
def sides_of(motion: Any, item: Any) -> tuple[Side, Side]:
    c = Block(item)
    is_solid = len(item.normal) == 3
    a = gather_side(motion, item.a, is_solid, c.inertia_a, c.coupling_a)
    b = gather_side(motion, item.b, is_solid, c.inertia_b, c.coupling_b)
    return a, b


@kernel(inline=True)
def gather_side(motion: Any, bodies: Any, is_solid: bool, inertia: Vec, coupling: Vec) -> Side:
    x, y, about_z, inverse_mass = gather(motion, bodies, 0)
    z = about_x = about_y = every(0.0)
    if is_solid:
        z, about_x, about_y, _ = gather(motion, bodies, 4)
    return Side(Vec(x, y, z), Vec(about_x, about_y, about_z), inverse_mass, inertia, coupling)


@kernel(inline=True)
def scatter_side(motion: Any, bodies: Any, is_solid: bool, side: Side) -> None:
    velocity = side.velocity
    spin = side.spin
    scatter(motion, bodies, 0, (velocity.x, velocity.y, spin.z, side.inverse_mass))
    if is_solid:
        scatter(motion, bodies, 4, (velocity.z, spin.x, spin.y, spin.y))


@kernel(inline=True)
def spin_from(side: Side, momentum: Vec) -> Vec:
    """I⁻¹ L"""
    d = side.inertia
    c = side.coupling
    return Vec(
        d.x * momentum.x + c.z * momentum.y + c.y * momentum.z,
        c.z * momentum.x + d.y * momentum.y + c.x * momentum.z,
        c.y * momentum.x + c.x * momentum.y + d.z * momentum.z,
    )


@kernel(inline=True)
def pushed(side: Side, impulse: Vec, moment: Vec) -> Side:
    velocity = side.velocity + impulse * side.inverse_mass
    spin = side.spin + spin_from(side, moment)
    return Side(velocity, spin, side.inverse_mass, side.inertia, side.coupling)


@kernel(inline=True)
def tally(sums: Sums, weight: Lanes, square: Lanes, onward: Lanes) -> Sums:
    """For a row whose λ made a change with this square, and this product with its whole move."""
    largest = larger(sums.largest, square * weight * weight)
    return Sums(largest, sums.square + square * weight, sums.onward + onward * weight)


@kernel(inline=True)
def sweep_blocks(manifolds: Any, points: Any, motion: Any, progress: Progress) -> None:
    zero = every(0.0)
    momentum = every(progress.momentum)
    sums = Sums(zero, zero, zero)
    largest = worst = zero
    for k in range(unsigned(len(manifolds))):
        item = manifolds[k]
        c = Block(item)
        a, b = sides_of(motion, item)
        sums = Sums(zero, sums.square, sums.onward)
        load = every(0.0)  # not `zero`, which `+=` would change in plain Python
        for j in range(unsigned(item.first), unsigned(item.first + item.count)):
            point = Block(points[j])
            a, b, sums = solve_normal(c, point, a, b, momentum, sums)
            load += point.impulse
        if progress.follows_load:
            c.load = load
        if progress.with_friction:
            a, b, sums = solve_friction(c, a, b, momentum, sums)
        if progress.with_rolling:
            a, b, sums = solve_rolling(c, a, b, momentum, sums)
        scatter_side(motion, item.a, len(item.normal) == 3, a)
        scatter_side(motion, item.b, len(item.normal) == 3, b)
        largest = larger(largest, sums.largest)
        worst = larger(worst, sums.largest * c.per_size * c.per_size)
    for lane in range(WIDTH):
        progress.largest = max(progress.largest, math.sqrt(largest[lane]))
        progress.worst = max(progress.worst, math.sqrt(worst[lane]))
        progress.square += sums.square[lane]
        progress.onward += sums.onward[lane]


@kernel(inline=True)
def solve_normal(
    c: Any, point: Any, a: Side, b: Side, momentum: Lanes, sums: Sums
) -> tuple[Side, Side, Sums]:
    old = point.impulse
    guess = old + momentum * (old - point.last)
    impulse = normal_push(guess - point.mass * rate_of_point(c, point, a, b), point.least)
    point.last = old
    point.impulse = impulse
    change = impulse - guess
    a = pushed(a, c.normal * change, point.lever_a * change)
    b = pushed(b, c.normal * -change, point.lever_b * -change)
    return a, b, tally(sums, point.weight, change * change, change * (impulse - old))


@kernel(inline=True)
def solve_friction(
    c: Any, a: Side, b: Side, momentum: Lanes, sums: Sums
) -> tuple[Side, Side, Sums]:
    """Sliding and twisting share one bound, so a face that spins slides the more easily."""
    n = c.normal
    old = c.friction
    old_twist = c.twist
    guess = old + momentum * (old - c.last_friction)
    twist_guess = old_twist + momentum * (old_twist - c.last_twist)
    slip = a.velocity + cross(a.spin, c.arm_a) - b.velocity - cross(b.spin, c.arm_b)
    slip = across(slip, n) + c.known_slip
    twisting = n * (c.mean_radius * dot(n, a.spin - b.spin + c.known_spin))
    mass = 1.0 / c.slip_weight
    needed = guess - slip * mass
    needed_twist = twist_guess - twisting * mass
    size = square_root(dot(needed, needed) + dot(needed_twist, needed_twist))
    share = coulomb_friction(size, c.coefficient * c.load) / larger(size, TINY)
    c.last_friction = old
    c.last_twist = old_twist
    c.friction = needed * share
    c.twist = needed_twist * share
    change = c.friction - guess
    twist_change = c.twist - twist_guess
    torque = twist_change * c.mean_radius
    a = pushed(a, change, cross(c.arm_a, change) + torque)
    b = pushed(b, -change, cross(change, c.arm_b) - torque)
    square = dot(change, change) + dot(twist_change, twist_change)
    onward = dot(change, c.friction - old) + dot(twist_change, c.twist - old_twist)
    return a, b, tally(sums, c.slip_weight, square, onward)


@kernel(inline=True)
def solve_rolling(c: Any, a: Side, b: Side, momentum: Lanes, sums: Sums) -> tuple[Side, Side, Sums]:
    old = c.rolling
    guess = old + momentum * (old - c.last_rolling)
    spin = a.spin - b.spin + c.known_spin
    rolling = across(guess - spin / c.rolling_weight, c.normal)
    spinning = c.normal * dot(guess - spin / c.spinning_weight, c.normal)
    c.last_rolling = old
    c.rolling = bounded(rolling, c.rolling_limit * c.load) + bounded(
        spinning, c.spinning_limit * c.load
    )
    change = c.rolling - guess
    a = pushed(a, change * every(0.0), change)
    b = pushed(b, change * every(0.0), -change)
    # As a force at the distance of a size, so that it counts beside the other rows.
    per_area = c.per_size * c.per_size
    square = dot(change, change) * per_area
    onward = dot(change, c.rolling - old) * per_area
    return a, b, tally(sums, c.rolling_weight / larger(per_area, TINY), square, onward)


@kernel(inline=True)
def bounded(needed: Vec, bound: Lanes) -> Vec:
    size = square_root(dot(needed, needed))
    kept: Vec = needed * (coulomb_friction(size, bound) / larger(size, TINY))
    return kept


@kernel(inline=True)
def warm_start(manifolds: Any, points: Any, motion: Any) -> None:
    """Let the impulses that the rows start with act."""
    for k in range(unsigned(len(manifolds))):
        item = manifolds[k]
        c = Block(item)
        a, b = sides_of(motion, item)
        torque = c.twist * c.mean_radius + c.rolling
        impulse = c.friction
        on_a = cross(c.arm_a, impulse) + torque
        on_b = cross(c.arm_b, impulse) + torque
        for j in range(unsigned(item.first), unsigned(item.first + item.count)):
            point = Block(points[j])
            impulse += c.normal * point.impulse
            on_a += point.lever_a * point.impulse
            on_b += point.lever_b * point.impulse
        scatter_side(motion, item.a, len(item.normal) == 3, pushed(a, impulse, on_a))
        scatter_side(motion, item.b, len(item.normal) == 3, pushed(b, -impulse, -on_b))


@kernel(inline=True)
def weigh_blocks(manifolds: Any, points: Any, motion: Any, progress: Progress) -> None:
    """Find each row's w. Rows that share a bound share the greatest, so that no way is favoured."""
    for k in range(unsigned(len(manifolds))):
        item = manifolds[k]
        c = Block(item)
        a, b = sides_of(motion, item)
        for j in range(unsigned(item.first), unsigned(item.first + item.count)):
            point = Block(points[j])
            turning = turning_weight(a, b, point.lever_a, point.lever_b)
            point.weight = a.inverse_mass + b.inverse_mass + turning
            # A push through the centre of a body that can only turn does nothing.
            acts = point.weight - NO_LEVER * turning_weight(a, b, c.arm_a, c.arm_b) - TINY
            point.mass = where_positive(acts, 1.0 / larger(point.weight, TINY), 0.0)
        first, second = tangents_of(c.normal, len(item.normal) == 3)
        if progress.with_friction:
            c.slip_weight = weight_of_slip(c, a, b, first, second)
        if progress.with_rolling:
            both = turning_weight(a, b, first, first) + turning_weight(a, b, second, second)
            c.rolling_weight = where_positive(both, both, 1.0)
            about_normal = turning_weight(a, b, c.normal, c.normal)
            c.spinning_weight = larger(about_normal, c.rolling_weight)


@kernel(inline=True)
def rate_of_point(c: Any, point: Any, a: Side, b: Side) -> Lanes:
    turning = dot(point.lever_a, a.spin) - dot(point.lever_b, b.spin)
    return dot(c.normal, a.velocity - b.velocity) + turning + point.offset


@kernel(inline=True)
def turning_weight(a: Side, b: Side, lever_a: Vec, lever_b: Vec) -> Lanes:
    return dot(lever_a, spin_from(a, lever_a)) + dot(lever_b, spin_from(b, lever_b))


@kernel(inline=True)
def tangents_of(n: Vec, is_solid: bool) -> tuple[Vec, Vec]:
    zero = every(0.0)
    first = Vec(-n.y, n.x, zero)
    if is_solid:
        steep = n.z * n.z - 0.5
        x = where_positive(steep, zero, -n.y)
        y = where_positive(steep, -n.z, n.x)
        first = Vec(x, y, where_positive(steep, n.y, zero))
        first /= larger(square_root(dot(first, first)), TINY)
    return first, cross(n, first)


@kernel(inline=True)
def weight_of_slip(c: Any, a: Side, b: Side, first: Vec, second: Vec) -> Lanes:
    """The greater eigenvalue of w for the two tangents, or w for twisting if that is greater."""
    first_a = cross(c.arm_a, first)
    first_b = cross(c.arm_b, first)
    second_a = cross(c.arm_a, second)
    second_b = cross(c.arm_b, second)
    along = turning_weight(a, b, first_a, first_b)
    sideways = turning_weight(a, b, second_a, second_b)
    mixed = dot(first_a, spin_from(a, second_a)) + dot(first_b, spin_from(b, second_b))
    half = (along - sideways) * 0.5
    turning = (along + sideways) * 0.5 + square_root(half * half + mixed * mixed)
    lever = c.normal * c.mean_radius
    weight = larger(a.inverse_mass + b.inverse_mass + turning, turning_weight(a, b, lever, lever))
    return where_positive(weight, weight, 1.0)
