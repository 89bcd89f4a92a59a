"""The length of a rope over points and wheels. `components/route.py` explains the symbols.

With ψ the direction of D about the wheels' axis n, a stretch and the rope that its swing winds on
or off the two rims add up to

    S = √(D² − ρ²) + ρ asin(ρ / D) − ρ ψ

Its gradient is the unit vector along the stretch. A gripped wheel also takes in R θ on one side,
and gives as much out on the other.
"""

import math

from newtonia.core.base.errors import Fault
from newtonia.core.jit import Vec, kernel
from newtonia.core.numerics.quaternions import unwrap
from newtonia.core.numerics.vectors import as_vec, assign, cross, dot, norm
from newtonia.core.plan.rigid_body import spin_of
from newtonia.core.plan.state import State
from newtonia.systems.joints.hinge import turns_about
from newtonia.systems.joints.joint import (
    LENGTH,
    NONE,
    PEGGED,
    Joint,
    Mechanism,
    axis_of,
    note_gradient,
)
from newtonia.systems.joints.rod import leg_of
from newtonia.systems.joints.tolerances import LEAST_WRAP, MOST_SKEW
from newtonia.systems.link_ends import FIXED_POINT, end_motion, locate

AT_THE_PULLEY = (
    "Joints: {a} has reached the point or wheel that its rope runs over. Stop the run before then, "
    "lengthen the rope, or put a floor under the other end."
)
OFF_THE_WHEEL = (
    "Joints: a rope has swung so far that it would come off {a}. Lead it through a fixed point "
    "beside the wheel, or stop the run before then."
)


@kernel(inline=True)
def rim_change(mechanism: Mechanism, e: int) -> float:
    """ρ, for the stretch from attachment e to the next."""
    return float(mechanism.attachments[e + 1].rim - mechanism.attachments[e].rim)


@kernel(inline=True)
def stretch_of(mechanism: Mechanism, state: State, e: int) -> Vec:
    """D"""
    return locate(mechanism.ends, state, e + 1)[0] - locate(mechanism.ends, state, e)[0]


@kernel
def swing_of(mechanism: Mechanism, state: State, e: int, apart: Vec) -> tuple[float, float]:
    """How far D has turned since spawn, and how far the stretch itself has."""
    station = mechanism.attachments[e]
    first = as_vec(station.axes[0])
    n = as_vec(station.axes[2])
    swing = math.atan2(dot(n, cross(first, apart)), dot(first, apart))
    swing = unwrap(swing, 0.0 if station.swing == NONE else state.memory[station.swing])
    tilt = math.asin(min(1.0, max(-1.0, rim_change(mechanism, e) / norm(apart))))
    return swing, swing - (tilt - station.tilt)


@kernel
def measure_stretch(
    mechanism: Mechanism, state: State, e: int, apart: Vec, w: Vec
) -> tuple[float, Vec, float]:
    """S, its gradient and its bias, for D changing at the rate w."""
    d, along, swing = leg_of(apart, w)
    rho = rim_change(mechanism, e)
    if rho == 0.0:
        return d, along, swing
    n = as_vec(mechanism.attachments[e].axes[2])
    length = math.sqrt(max(d * d - rho * rho, 0.0))
    across = cross(n, apart)
    across /= dot(across, across)  # ∇ψ
    bias = length / d * swing + 2.0 * rho * dot(across, w) * dot(cross(across, n), w)
    bias += (rho / d * dot(along, w)) ** 2 / length if length else 0.0
    wound = rho * swing_of(mechanism, state, e, apart)[1]
    return length - wound, length / d * along - rho * across, bias


@kernel
def measure_length(
    mechanism: Mechanism, state: State, start: int, stop: int
) -> tuple[float, float, float]:
    total = rate = bias = 0.0
    here, arm, velocity, inward = end_motion(mechanism.ends, state, start)
    pull = Vec(0.0, 0.0, 0.0)
    for e in range(start, stop - 1):
        there, next_arm, next_velocity, next_inward = end_motion(mechanism.ends, state, e + 1)
        w = next_velocity - velocity
        length, along, swing = measure_stretch(mechanism, state, e, there - here, w)
        total = total + length
        rate = rate + dot(along, w)
        bias += swing + dot(along, next_inward - inward)
        note_gradient(mechanism, e, pull - along, cross(arm, pull - along))
        here = there
        arm = next_arm
        velocity = next_velocity
        inward = next_inward
        pull = along
    note_gradient(mechanism, stop - 1, pull, cross(arm, pull))
    for e, sign in ((start, -1.0), (stop - 1, 1.0)):
        wheel = mechanism.attachments[e]
        if wheel.grips:
            lever = sign * wheel.rim * axis_of(mechanism, state, e, 1)
            total += sign * wheel.rim * turns_about(mechanism, state, e, 1)
            rate += dot(lever, spin_of(state, mechanism.ends.body[e]))
            assign(wheel.angular, lever)
    return total, rate, bias


@kernel(inline=True)
def rim_rounding(mechanism: Mechanism, state: State, joint: Joint) -> float:
    """The size of R θ, which grows for as long as a wheel turns."""
    total = 0.0
    for e in (joint.start, joint.stop - 1):
        wheel = mechanism.attachments[e]
        if wheel.grips:
            total += abs(wheel.rim) * (abs(turns_about(mechanism, state, e, 1)) + abs(wheel.turns))
    return total


@kernel(inline=True)
def has_pulleys(mechanism: Mechanism, joint: Joint) -> bool:
    bends = joint.stop > joint.start + 2 or rim_change(mechanism, joint.start) != 0.0
    return bool(joint.coordinate == LENGTH and joint.form != PEGGED and bends)


@kernel
def direction_of(mechanism: Mechanism, state: State, e: int) -> Vec:
    """That of the stretch itself."""
    apart = stretch_of(mechanism, state, e)
    return measure_stretch(mechanism, state, e, apart, Vec(0.0, 0.0, 0.0))[1]


@kernel
def wrap_at(mechanism: Mechanism, state: State, e: int) -> float:
    """The angle through which the rope lies on a wheel that is not at its end."""
    station = mechanism.attachments[e]
    before = swing_of(mechanism, state, e - 1, stretch_of(mechanism, state, e - 1))[1]
    after = swing_of(mechanism, state, e, stretch_of(mechanism, state, e))[1]
    return float(station.wrap + math.copysign(1.0, station.rim) * (after - before))


@kernel
def note_stretches(mechanism: Mechanism, state: State, joint: Joint) -> None:
    for e in range(joint.start, joint.stop - 1):
        assign(mechanism.attachments[e].start_stretch, direction_of(mechanism, state, e))


@kernel
def inspect_stretches(mechanism: Mechanism, state: State) -> None:
    """An end that has gone through its point is on the far side, and now lengthens the rope."""
    ends = mechanism.ends
    for this in mechanism.rows.table[: mechanism.rows.joint_rows]:
        joint = mechanism.joints[this.source]
        pulls = this.used and this.slot == 0 and has_pulleys(mechanism, joint)
        if pulls:
            for e in range(joint.start, joint.stop - 1):
                apart = stretch_of(mechanism, state, e)
                if dot(apart, as_vec(mechanism.attachments[e].start_stretch)) < 0.0:
                    w = end_motion(ends, state, e + 1)[2] - end_motion(ends, state, e)[2]
                    if (
                        rim_change(mechanism, e)
                        or -this.rate > 0.5 * dot(leg_of(apart, w)[1], w) > 0.0
                    ):
                        moves = ends.body[e] != FIXED_POINT and state.moves[ends.body[e]]
                        state.culprit = (
                            ends.body[e] if moves and e == joint.first else ends.body[e + 1]
                        )
                        state.culprit = (
                            ends.body[e] if state.culprit == FIXED_POINT else state.culprit
                        )
                        raise Fault(AT_THE_PULLEY)


@kernel
def follow_wheels(mechanism: Mechanism, state: State, joint: Joint) -> None:
    """Count each stretch's whole turns, and see that the rope still lies on its wheels."""
    for e in range(joint.start, joint.stop - 1):
        station = mechanism.attachments[e]
        apart = stretch_of(mechanism, state, e)
        if not (station.rim or mechanism.attachments[e + 1].rim):
            continue
        if station.swing != NONE:
            state.memory[station.swing] = swing_of(mechanism, state, e, apart)[0]
        wrap = wrap_at(mechanism, state, e) if station.wrap < math.inf else math.inf
        if wrap < LEAST_WRAP or abs(dot(apart, as_vec(station.axes[2]))) > MOST_SKEW * norm(apart):
            state.culprit = mechanism.ends.body[e if station.rim else e + 1]
            raise Fault(OFF_THE_WHEEL)
