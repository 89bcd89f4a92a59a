"""Several contacts as one linear problem: w = A λ + b.

λ holds their unknown forces, b how they would move without any, and w how they then do. The same
matrix A = J M⁻¹ Jᵀ turns impulses into velocities, and pushes into displacements.

Each contact has a normal row. Then may come a block of two rows for friction, and one for rolling.
"""

import numpy as np

from newtonia.core.jit import Flags, Floats, Hook, Ints, Record, Table, Vec, Vectors, call, kernel
from newtonia.core.numerics.neighbours import Pairs
from newtonia.core.numerics.vectors import add_to, cross, dot, norm, put, row
from newtonia.core.plan.rigid_body import (
    inverse_inertia_times,
    is_spinning,
    update_angular_velocity,
)
from newtonia.core.plan.state import State
from newtonia.systems.contacts.bodies import Bodies, friction, rolling_radius
from newtonia.systems.contacts.exact.touch import Touch, accelerations_of, spin_of, touch
from newtonia.systems.contacts.geometry.features import Features
from newtonia.systems.contacts.plumbing import zeros
from newtonia.systems.contacts.tolerances import MOST_UNKNOWNS

FREE = 0  # the force is whatever makes w zero: the contact is closed, or sticks
BOUND = 1  # the force is at its limit, and w may not be zero
DRIVEN = 2  # the surfaces already slip, so friction is at its limit and against that


class Problem(Record):
    bodies: Bodies
    stride: int  # rows to a contact
    couple: Hook = Record.blank()  # corrects the matrix for joints
    hold: Hook = Record.blank()

    # For each contact:
    count: int = 0
    feature: Ints
    who: Pairs
    upright: Flags  # its normal was near z, so its tangents are found from x
    gap: Floats

    # For each row, J: a direction, and the moment about a and about b (at 2 × row, and the next).
    along: Vectors
    lever: Vectors
    twist: Vectors  # I⁻¹ times the lever
    speed: Floats  # J v
    bias: Floats  # J′ v
    weight: Floats  # A's diagonal, were there no joints
    matrix: Table
    target: Floats  # b
    force: Floats  # λ
    least: Floats  # the smallest λ of a normal row
    # For each block, at its first row:
    mode: Ints
    limit: Floats  # μ, the most force for each unit of normal force
    kinetic: Floats  # μ once it slips
    heading: Floats  # both rows: the direction of a force that is at its limit

    floor: float = 0.0  # b is never taken to be smaller than this, when judging what is noise
    work: float = 0.0  # arithmetic done on large problems
    # For the linear solver:
    live: Ints
    order: Ints
    factors: Table
    known: Floats
    trial: Floats
    pull: Floats  # each equation's ε


def build_problem(bodies: Bodies, stride: int) -> Problem:
    rows = MOST_UNKNOWNS
    numbers = "gap speed bias weight target force least limit kinetic heading known trial pull"
    return Problem(
        bodies=bodies,
        stride=stride,
        who=np.zeros((rows, 2), np.int64),
        upright=np.zeros(rows, np.bool_),
        along=np.zeros((rows, 3)),
        lever=np.zeros((2 * rows, 3)),
        twist=np.zeros((2 * rows, 3)),
        matrix=np.empty((rows, rows)),
        factors=np.empty((rows, rows)),
        **zeros(numbers, rows),
        **zeros("feature mode live order", rows, np.int64),
    )


@kernel
def include(problem: Problem, features: Features, k: int) -> bool:
    """Add a feature as a contact that bears no force yet, if there is room."""
    c, stride, bodies = problem.count, problem.stride, problem.bodies
    if (c + 1) * stride > MOST_UNKNOWNS:
        return False
    a, b, first = features.who[k, 0], features.who[k, 1], c * stride
    problem.feature[c], problem.who[c, 0], problem.who[c, 1], problem.count = k, a, b, c + 1
    problem.upright[c] = abs(features.normal[k, 2]) > 0.7
    for r in range(first, first + stride):
        problem.force[r] = problem.least[r] = problem.heading[r] = 0.0
        problem.limit[r] = problem.kinetic[r] = 0.0
        problem.mode[r] = FREE
    if stride > 1:
        problem.kinetic[first + 1], problem.limit[first + 1] = friction(bodies, a, b)
    if stride > 3:
        problem.kinetic[first + 3] = problem.limit[first + 3] = bodies.rolling
    return True


@kernel
def set_row(problem: Problem, state: State, r: int, along: Vec, levers: tuple[Vec, Vec]) -> None:
    c, weight = r // problem.stride, 0.0
    put(problem.along, r, along)
    for side in range(2):
        i, lever, twist = problem.who[c, side], levers[side], Vec(0.0, 0.0, 0.0)
        if i >= 0 and is_spinning(state, i):
            twist = inverse_inertia_times(state, i, lever)
        put(problem.lever, 2 * r + side, lever)
        put(problem.twist, 2 * r + side, twist)
        weight += problem.bodies.inverse_mass[i] * dot(along, along) + dot(lever, twist)
    problem.weight[r] = weight


@kernel
def set_rows(problem: Problem, state: State, c: int, at: Touch) -> None:
    bodies, first, n = problem.bodies, c * problem.stride, at.normal
    zero, spin = Vec(0.0, 0.0, 0.0), spin_of(state, at.a) - spin_of(state, at.b)
    # A normal force passes through a ball's centre exactly.
    lever_a = zero if bodies.radius[at.a] else cross(at.arm_a, n)
    lever_b = zero if bodies.radius[at.b] else cross(at.arm_b, n)
    set_row(problem, state, first, n, (lever_a, lever_b))
    problem.gap[c], problem.speed[first] = at.gap, at.rate
    problem.bias[first] = dot(n, at.drift) + dot(at.swing, at.slip)

    across = cross(Vec(1.0, 0.0, 0.0) if problem.upright[c] else Vec(0.0, 0.0, 1.0), n)
    across /= norm(across)
    radius = rolling_radius(bodies, at.a, at.b)
    for r in range(first + 1, first + problem.stride):
        t = across if (r - first) % 2 else cross(n, across)
        if r < first + 3:
            set_row(problem, state, r, t, (cross(at.arm_a, t), cross(at.arm_b, t)))
            problem.speed[r], problem.bias[r] = dot(t, at.slip), dot(t, at.drift)
        else:
            set_row(problem, state, r, zero, (radius * t, radius * t))
            problem.speed[r] = radius * dot(t, spin)
            problem.bias[r] = -radius * dot(t, at.swing) * dot(n, spin)
    for r in range(first + 1, first + problem.stride, 2):
        problem.weight[r] = problem.weight[r + 1] = max(problem.weight[r], problem.weight[r + 1])


@kernel
def assemble(problem: Problem, state: State, features: Features, leaning: float) -> None:
    """Find J, J v, J′ v and A as the bodies now stand. `leaning` is for `jointed.couple`."""
    bodies, stride, who, matrix = problem.bodies, problem.stride, problem.who, problem.matrix
    along, lever, twist, size = problem.along, problem.lever, problem.twist, problem.count * stride
    for c in range(problem.count):
        set_rows(problem, state, c, touch(bodies, state, features, problem.feature[c]))
    for r in range(size):
        for s in range(size):
            matrix[r, s] = 0.0
    # Two contacts act on each other through each body that they share.
    for end in range(2 * problem.count):
        c, side = end // 2, end % 2
        i = who[c, side]
        for other in range(2 * problem.count if bodies.mobile[i] else 0):
            d, other_side = other // 2, other % 2
            if who[d, other_side] == i:
                sign = 1.0 if side == other_side else -1.0
                for r in range(c * stride, (c + 1) * stride):
                    for s in range(d * stride, (d + 1) * stride):
                        linear = bodies.inverse_mass[i] * dot(row(along, r), row(along, s))
                        angular = dot(row(lever, 2 * r + side), row(twist, 2 * s + other_side))
                        matrix[r, s] += sign * (linear + angular)
    call(problem.couple, state, leaning)


@kernel
def aim_at_accelerations(problem: Problem, state: State) -> None:
    """b = J a + J′ v."""
    for c in range(problem.count):
        linear_a, angular_a = accelerations_of(state, problem.who[c, 0])
        linear_b, angular_b = accelerations_of(state, problem.who[c, 1])
        for r in range(c * problem.stride, (c + 1) * problem.stride):
            turning = dot(row(problem.lever, 2 * r), angular_a)
            turning -= dot(row(problem.lever, 2 * r + 1), angular_b)
            linear = dot(row(problem.along, r), linear_a - linear_b)
            problem.target[r] = linear + turning + problem.bias[r]


@kernel
def exert(
    problem: Problem, state: State, r: int, amount: float, linear: Vectors, angular: Vectors
) -> None:
    """Add a row's force to accelerations and torques, or its impulse to velocities and momenta."""
    for side in range(2):
        i, signed = problem.who[r // problem.stride, side], -amount if side else amount
        if problem.bodies.mobile[i]:
            add_to(linear, i, row(problem.along, r) * (signed * problem.bodies.inverse_mass[i]))
            if is_spinning(state, i):
                add_to(angular, i, row(problem.lever, 2 * r + side) * signed)


@kernel
def finish_impulses(problem: Problem, state: State) -> None:
    for end in range(2 * problem.count):
        i = problem.who[end // 2, end % 2]
        if i >= 0 and is_spinning(state, i):
            update_angular_velocity(state, i)
    call(problem.hold, state)
    state.fresh = False


@kernel
def kick(problem: Problem, state: State) -> None:
    """Apply λ as impulses."""
    for r in range(problem.count * problem.stride):
        exert(problem, state, r, problem.force[r], state.velocity, state.angular_momentum)
    finish_impulses(problem, state)
