"""How long a flight may last: a forecast before it, and an inspection after."""

import math

from newtonia.core.jit import kernel
from newtonia.core.numerics.vectors import dot, norm, row
from newtonia.core.plan.state import State
from newtonia.systems.contacts.bodies import Bodies, gap_tolerance, is_outline, time_to_close
from newtonia.systems.contacts.exact.lasting import Lasting
from newtonia.systems.contacts.exact.linear import response
from newtonia.systems.contacts.exact.problem import DRIVEN
from newtonia.systems.contacts.exact.touch import (
    accelerations_of,
    gap_acceleration,
    spin_of,
    touch,
)
from newtonia.systems.contacts.geometry.features import Features
from newtonia.systems.contacts.tolerances import MOST_TURN, SAME_POINT, SLIP


@kernel
def turning_time(bodies: Bodies, state: State, i: int) -> float:
    """Beyond this, some other corner of an outline may have come round."""
    if not is_outline(bodies, i):
        return math.inf
    angle = MOST_TURN / max(4, bodies.first[i + 1] - bodies.first[i])
    return time_to_close(angle, -norm(spin_of(state, i)), -norm(accelerations_of(state, i)[1]))


@kernel
def forecast(lasting: Lasting, state: State, span: float) -> float:
    """The time to the next event, if the accelerations stay as they are."""
    bodies, features = lasting.problem.bodies, lasting.features
    span = min(span, lasting.slip_ends)
    for k in range(features.count):
        at = touch(bodies, state, features, k)
        features.rate[k] = at.rate
        span = min(span, turning_time(bodies, state, at.a), turning_time(bodies, state, at.b))
        if lasting.held[k]:
            continue
        room, acceleration = at.gap, gap_acceleration(state, at)
        if features.touching[k]:
            room = max(room, 0.0) + (0.0 if at.rate > bodies.noise else at.tolerance / 2)
        elif at.rate < 0.0:  # leave out the curve of b's surface, so as never to go too far
            acceleration -= at.bend * at.sliding**2
        span = min(span, time_to_close(room, at.rate, acceleration))
    return span


@kernel
def before_overshoot(lasting: Lasting, state: State, span: float) -> float:
    """After a flight: `span` if no gap closed during it, and else a shorter time."""
    features, bodies, shorter = lasting.features, lasting.problem.bodies, span
    for k in range(features.count):
        if lasting.held[k]:
            continue
        at, start, rate = touch(bodies, state, features, k), features.gap[k], features.rate[k]
        floor = min(start, 0.0) - at.tolerance
        if dot(at.normal, row(features.normal, k)) < 0.0:
            shorter = min(shorter, span / 2)
        elif at.gap < floor:
            aim = floor + at.tolerance * (0.25 if features.touching[k] else 1.0)
            shorter = min(shorter, step_back(span, aim - at.gap, -at.rate))
        elif rate < -bodies.noise and at.rate > 0.0:  # it may have dipped in and out: try a cubic
            s = rate / (rate - at.rate)
            ends = start + s * s * (3.0 - 2.0 * s) * (at.gap - start)
            if ends + span * s * (1.0 - s) * ((1.0 - s) * rate - s * at.rate) < floor:
                shorter = min(shorter, span * min(max(s, 0.1), 0.9))
    return shorter


@kernel(inline=True)
def step_back(span: float, overshoot: float, speed: float) -> float:
    """Newton's method, from the far side."""
    if speed * span * 0.9 <= overshoot:
        return span / 2
    return min(span - overshoot / speed, span * (1.0 - 1e-15))


@kernel
def before_slip_stops(lasting: Lasting, span: float) -> float:
    """The same for the held contacts' slips, whose problem must just have been solved."""
    problem, shorter = lasting.problem, span
    for r in range(problem.count * problem.stride):
        if lasting.mode[r] == DRIVEN:
            x, y = lasting.heading[r], lasting.heading[r + 1]
            reversed_by = x * problem.speed[r] + y * problem.speed[r + 1]
            if reversed_by > 1.5 * SLIP * problem.bodies.noise:
                braking = x * response(problem, r) + y * response(problem, r + 1)
                shorter = min(shorter, step_back(span, reversed_by, braking))
    return shorter


@kernel
def same_features(lasting: Lasting, state: State, found: Features) -> bool:
    """Whether a fresh survey still shows each held feature, and no new one that overlaps."""
    bodies, features, j = lasting.problem.bodies, lasting.features, 0
    for k in range(features.count):
        if lasting.held[k]:
            at = touch(bodies, state, features, k)
            point, size = (
                row(state.position, at.a) + at.arm_a,
                bodies.bound[at.a] + features.radius[k],
            )
            while j < found.count and found.pair[j] < features.pair[k]:
                j += 1
            seen = False
            for m in range(j, min(j + 2, found.count)):
                near = norm(row(found.point, m) - point) <= SAME_POINT * size + 4.0 * at.tolerance
                alike = abs(dot(row(found.normal, m), at.normal)) >= 1.0 - SAME_POINT**2 / 2
                seen |= found.pair[m] == features.pair[k] and near and alike
            if not seen:
                return False
    for m in range(found.count):
        a, b = found.who[m, 0], found.who[m, 1]
        if found.gap[m] < -3.0 * gap_tolerance(bodies, state, a, b, row(found.point, m)):
            return False
    return True
