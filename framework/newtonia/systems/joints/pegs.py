"""A rope that wraps round pegs when it meets them, and comes off them again.

Seen along the pegs, it is straight stretches and arcs, as in `components/route.py`. It slides
freely, so if those add up to S, and its ends are z apart along the pegs, its length is √(S² + z²).
A stretch of the length ℓ, whose ends pass each other at w⊥, adds w⊥² / ℓ to the bias of S.

Meeting a peg changes neither the length nor its gradient, so there is no impulse.
"""

import math
from typing import Annotated, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from newtonia.components.pegs import CAUGHT, pack_catch, unpack_catch
from newtonia.core.base.errors import Fault
from newtonia.core.base.tolerances import TINY
from newtonia.core.jit import Floats, Record, Vec, Vectors, kernel, structs
from newtonia.core.numerics.quaternions import unwrap
from newtonia.core.numerics.vectors import across, as_vec, cross, dot, norm, put, row
from newtonia.core.plan.state import State
from newtonia.systems.constraints.rows import EVERY_ROW
from newtonia.systems.joints.joint import (
    PEGGED,
    Extension,
    Joint,
    Kernels,
    Mechanism,
    is_due,
    note_gradient,
    set_noted_gradients,
)
from newtonia.systems.joints.rows import update_joints
from newtonia.systems.joints.tolerances import LEAST_WRAP_ON_PEG, PAST_THE_PEG, WOUND_UP
from newtonia.systems.link_ends import FIXED_POINT, end_motion, locate

MOST_CAUGHT = len(CAUGHT)
TOO_MANY = (
    f"Joints: the rope of {{a}} would lie on more than {MOST_CAUGHT} pegs at once. Use fewer pegs, "
    "or one with a Radius for a row of them."
)
AT_THE_PEG = (
    "Joints: {a} has reached the peg that its rope is wrapped round. Stop the run before then, or "
    "give both a Radius and add Collision(), so that it strikes the peg."
)

# A rope's two ends, and between them each peg that it lies on.
STATION = structs(attachment="i8", side="f8", wrap="f8")
Station = Any


class Pegs(Record):
    mechanism: Mechanism
    stations: Annotated[NDArray[Any], STATION]  # each rope's begin at its `Joint.second`
    listed_at: Vectors  # where each attachment was when its row was listed
    depths: Floats  # room for one for each attachment


class Stretch(NamedTuple):
    """Seen along the pegs."""

    start: Vec
    along: Vec
    length: float


def build_pegs(mechanism: Mechanism) -> Pegs:
    own = mechanism.joints["form"] == PEGGED
    mechanism.joints["second"][own] = (MOST_CAUGHT + 2) * np.arange(own.sum())
    count = len(mechanism.attachments)
    return Pegs(
        mechanism=mechanism,
        stations=np.zeros((MOST_CAUGHT + 2) * own.sum(), STATION.dtype),
        listed_at=np.zeros((count, 3)),
        depths=np.zeros(count),
    )


@kernel(inline=True)
def axis_of(pegs: Pegs, joint: Joint) -> Vec:
    return as_vec(pegs.mechanism.attachments[joint.start].axes[2])


@kernel(inline=True)
def rim_of(pegs: Pegs, station: Station) -> float:
    return float(station.side * pegs.mechanism.attachments[station.attachment].rim)


@kernel
def read_stations(pegs: Pegs, state: State, joint: Joint) -> int:
    """From the rope's memory. Gives the place of the last, which is the end b."""
    k = joint.second
    set_station(pegs.stations[k], joint.start, 0.0, 0.0)
    for number in state.memory[joint.memory : joint.memory + MOST_CAUGHT]:
        if 1.0 <= abs(number) < joint.stop - joint.start - 1:
            k += 1
            peg, side, wrap = unpack_catch(number)
            set_station(pegs.stations[k], joint.start + peg, side, wrap)
    set_station(pegs.stations[k + 1], joint.stop - 1, 0.0, 0.0)
    return int(k + 1)


@kernel(inline=True)
def set_station(station: Station, attachment: int, side: float, wrap: float) -> None:
    station.attachment = attachment
    station.side = side
    station.wrap = wrap


@kernel
def last_station(pegs: Pegs, joint: Joint) -> int:
    for k in range(joint.second + 1, joint.second + MOST_CAUGHT + 1):
        if not pegs.stations[k].side:
            return k
    return int(joint.second + MOST_CAUGHT + 1)


@kernel
def place_of(pegs: Pegs, state: State, joint: Joint, e: int, as_listed: bool) -> Vec:
    at = row(pegs.listed_at, e) if as_listed else locate(pegs.mechanism.ends, state, e)[0]
    return across(at, axis_of(pegs, joint))


@kernel
def stretch_from(pegs: Pegs, state: State, joint: Joint, k: int, as_listed: bool) -> Stretch:
    here = pegs.stations[k]
    there = pegs.stations[k + 1]
    n = axis_of(pegs, joint)
    centre = place_of(pegs, state, joint, here.attachment, as_listed)
    apart = place_of(pegs, state, joint, there.attachment, as_listed) - centre
    rho = rim_of(pegs, there) - rim_of(pegs, here)
    length = math.sqrt(max(dot(apart, apart) - rho * rho, 0.0))
    along = length * apart - rho * cross(n, apart)
    along /= norm(along) or 1.0
    return Stretch(centre - rim_of(pegs, here) * cross(n, along), along, length)


@kernel
def wrap_at(pegs: Pegs, state: State, joint: Joint, k: int) -> float:
    before = stretch_from(pegs, state, joint, k - 1, False).along
    after = stretch_from(pegs, state, joint, k, False).along
    turn = math.atan2(dot(axis_of(pegs, joint), cross(before, after)), dot(before, after))
    return unwrap(pegs.stations[k].side * turn, pegs.stations[k].wrap)


@kernel
def measure_across(pegs: Pegs, state: State, joint: Joint) -> tuple[float, float, float]:
    """S, its rate, and its bias for ends that do not turn. Its gradient is noted."""
    mechanism = pegs.mechanism
    zero = Vec(0.0, 0.0, 0.0)
    for e in range(joint.start, joint.stop):
        note_gradient(mechanism, e, zero, zero)
    total = rate = bias = 0.0
    for k in range(joint.second, last_station(pegs, joint)):
        _, along, length = stretch_from(pegs, state, joint, k, False)
        w = zero
        for e, sign in (
            (pegs.stations[k].attachment, -1.0),
            (pegs.stations[k + 1].attachment, 1.0),
        ):
            w += sign * end_motion(mechanism.ends, state, e)[2]
            note_gradient(
                mechanism, e, as_vec(mechanism.attachments[e].linear) + sign * along, zero
            )
        total += length
        if k > joint.second:
            total += abs(rim_of(pegs, pegs.stations[k])) * wrap_at(pegs, state, joint, k)
        rate += dot(along, w)
        bias += dot(cross(axis_of(pegs, joint), along), w) ** 2 / length if length else 0.0
    return total, rate, bias


@kernel
def measure_rope(pegs: Pegs, state: State, joint: Joint) -> tuple[float, float, float]:
    """The same for its whole length."""
    mechanism = pegs.mechanism
    n = axis_of(pegs, joint)
    flat, flat_rate, flat_bias = measure_across(pegs, state, joint)
    first = end_motion(mechanism.ends, state, joint.start)
    last = end_motion(mechanism.ends, state, joint.stop - 1)
    rise = dot(n, last[0] - first[0])
    rising = dot(n, last[2] - first[2])
    length = max(math.hypot(flat, rise), TINY)
    cosine = flat / length
    sine = rise / length
    bias = cosine * flat_bias + (cosine * rising - sine * flat_rate) ** 2 / length
    for e in range(joint.start, joint.stop):
        _, arm, _, inward = end_motion(mechanism.ends, state, e)
        lift = sine * (1.0 * (e == joint.stop - 1) - 1.0 * (e == joint.start))
        gradient = cosine * as_vec(mechanism.attachments[e].linear) + lift * n
        note_gradient(mechanism, e, gradient, cross(arm, gradient))
        bias += dot(gradient, inward)
    return length, cosine * flat_rate + sine * rising, bias


@kernel
def update_ropes(pegs: Pegs, state: State, every: float) -> None:
    mechanism = pegs.mechanism
    for r in range(mechanism.rows.joint_rows):
        if is_due(mechanism, r, PEGGED, every):
            this = mechanism.rows.table[r]
            joint = mechanism.joints[this.source]
            if pegs.stations[joint.second].attachment == pegs.stations[joint.second + 1].attachment:
                read_stations(pegs, state, joint)  # this plan has not listed it yet
            length, rate, bias = measure_rope(pegs, state, joint)
            this.error = joint.target - length
            this.rate = -rate
            this.bias = -bias
            set_noted_gradients(mechanism, state, this, -1.0)


@kernel
def begin_ropes(pegs: Pegs, state: State) -> None:
    """When the rows have been listed. A rope swings about its shortest free stretch."""
    mechanism = pegs.mechanism
    for r in range(mechanism.rows.joint_rows):
        if is_due(mechanism, r, PEGGED, 1.0):
            this = mechanism.rows.table[r]
            joint = mechanism.joints[this.source]
            for e in range(joint.start, joint.stop):
                put(pegs.listed_at, e, locate(mechanism.ends, state, e)[0])
            last = release(pegs, state, joint, read_stations(pegs, state, joint))
            shortest = shortest_end(pegs, state, joint, last)[0]
            joint.length = max(shortest, WOUND_UP * joint.target)
            joint.magnitude = joint.target
            this.curvature *= joint.scale / joint.length
            mechanism.rows.leaves_plane |= abs(axis_of(pegs, joint).z) != 1.0
    update_joints(mechanism, state, EVERY_ROW)


@kernel
def shortest_end(pegs: Pegs, state: State, joint: Joint, last: int) -> tuple[float, int]:
    """Of the stretches from a peg to a body at an end: the length, and that body."""
    shortest = float(joint.target)
    culprit = FIXED_POINT
    for k, e in ((joint.second, joint.start), (last - 1, joint.stop - 1)):
        length = stretch_from(pegs, state, joint, k, False).length
        body = pegs.mechanism.ends.body[e]
        if last > joint.second + 1 and body != FIXED_POINT and length < shortest:
            shortest = length
            culprit = body
    return shortest, culprit


@kernel
def release(pegs: Pegs, state: State, joint: Joint, last: int) -> int:
    """Let go of each peg that the rope has come off. Gives the new place of the last station."""
    k = joint.second + 1
    for _ in range(3 * MOST_CAUGHT):
        if k >= last:
            break
        pegs.stations[k].wrap = wrap_at(pegs, state, joint, k)
        if pegs.stations[k].wrap >= LEAST_WRAP_ON_PEG:
            k += 1
            continue
        for j in range(k, last):
            pegs.stations[j] = pegs.stations[j + 1]
        last -= 1
        k = max(k - 1, joint.second + 1)
    return last


@kernel
def place_beside(
    pegs: Pegs, state: State, joint: Joint, k: int, e: int, as_listed: bool
) -> tuple[float, float]:
    """How far a peg is to the left of stretch k, and how far within reach of both its ends."""
    start, along, length = stretch_from(pegs, state, joint, k, as_listed)
    offset = place_of(pegs, state, joint, e, as_listed) - start
    within = length - max(norm(offset), norm(offset - length * along))
    return dot(axis_of(pegs, joint), cross(along, offset)), within


@kernel
def depth_in_peg(pegs: Pegs, state: State, joint: Joint, k: int, e: int) -> float:
    """How far stretch k has run into a peg since it was listed, with the sign of the peg's side."""
    if e == pegs.stations[k].attachment or e == pegs.stations[k + 1].attachment:
        return 0.0
    radius = pegs.mechanism.attachments[e].rim
    left, within = place_beside(pegs, state, joint, k, e, True)
    now_left, now_within = place_beside(pegs, state, joint, k, e, False)
    side = math.copysign(1.0, left)
    clearance = max(abs(left) - radius, 0.0)
    depth = radius - side * now_left
    met = depth > 0.0 and within * depth + now_within * clearance > 0.0
    return float(side * depth) if met else 0.0


@kernel
def inspect_ropes(pegs: Pegs, state: State) -> float:
    """How far any rope has swung past meeting a peg, or past leaving one."""
    mechanism = pegs.mechanism
    beyond = 0.0
    for r in range(mechanism.rows.joint_rows):
        if is_due(mechanism, r, PEGGED, 1.0):
            joint = mechanism.joints[mechanism.rows.table[r].source]
            for k in range(joint.second, last_station(pegs, joint)):
                if k > joint.second:
                    beyond = max(beyond, -wrap_at(pegs, state, joint, k))
                for e in range(joint.start + 1, joint.stop - 1):
                    beyond = max(beyond, abs(depth_in_peg(pegs, state, joint, k, e)) / joint.length)
    return beyond / PAST_THE_PEG


@kernel
def follow_ropes(pegs: Pegs, state: State) -> None:
    """Catch and release, and remember the result."""
    mechanism = pegs.mechanism
    for r in range(mechanism.rows.joint_rows):
        if is_due(mechanism, r, PEGGED, 1.0):
            this = mechanism.rows.table[r]
            joint = mechanism.joints[this.source]
            last = last_station(pegs, joint)
            state.culprit = this.owner
            for k in range(last - 1, joint.second - 1, -1):
                last = catch_on_stretch(pegs, state, joint, k, last)
            last = release(pegs, state, joint, last)
            shortest, body = shortest_end(pegs, state, joint, last)
            if shortest <= (WOUND_UP * joint.target if this.force > 0.0 else 0.0):
                state.culprit = body
                raise Fault(AT_THE_PEG)
            for slot in range(MOST_CAUGHT):
                station = pegs.stations[min(joint.second + 1 + slot, last)]
                peg = station.attachment - joint.start
                state.memory[joint.memory + slot] = pack_catch(peg, station.side, station.wrap)


@kernel
def catch_on_stretch(pegs: Pegs, state: State, joint: Joint, k: int, last: int) -> int:
    """Put in each peg that it has met, in their order along it. Gives the last station's place."""
    start, along, _ = stretch_from(pegs, state, joint, k, False)
    for e in range(joint.start + 1, joint.stop - 1):
        pegs.depths[e] = depth_in_peg(pegs, state, joint, k, e)
    added = 0
    for e in range(joint.start + 1, joint.stop - 1):
        if not pegs.depths[e]:
            continue
        if last > joint.second + MOST_CAUGHT:
            raise Fault(TOO_MANY)
        foot = dot(place_of(pegs, state, joint, e, False) - start, along)
        slot = k + 1
        for other in pegs.stations[k + 1 : k + 1 + added]:
            slot += dot(place_of(pegs, state, joint, other.attachment, False) - start, along) < foot
        for j in range(last, slot - 1, -1):
            pegs.stations[j + 1] = pegs.stations[j]
        set_station(pegs.stations[slot], e, math.copysign(1.0, pegs.depths[e]), 0.0)
        added += 1
        last += 1
    return last


PEGS = Extension(Kernels(update_ropes, begin_ropes, inspect_ropes, follow_ropes), build_pegs)
