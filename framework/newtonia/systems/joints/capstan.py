"""Friction between a rope and the posts that it slides over, by the capstan equation.

A rope that bends through Θ in all holds while its two tensions differ by a factor under exp(μ Θ).
Call them λ − f and λ + f. Then λ is the force of the rope's own row, and f that of a friction row:

    |f| ≤ tanh(μ Θ / 2) λ

Its rate is the first stretch's rate of lengthening, less the last one's.
"""

import math

from newtonia.core.jit import Vec, kernel
from newtonia.core.numerics.vectors import as_vec, cross, dot, norm
from newtonia.core.plan.state import State
from newtonia.systems.constraints.rows import FRICTION
from newtonia.systems.joints.joint import Joint, Mechanism, note_gradient, set_noted_gradients
from newtonia.systems.joints.pulleys import direction_of, measure_length, wrap_at
from newtonia.systems.laws.friction import capstan_share


@kernel
def bend_at(mechanism: Mechanism, state: State, e: int) -> float:
    """The angle through which the rope turns at a post."""
    if mechanism.attachments[e].rim:
        return max(0.0, wrap_at(mechanism, state, e))
    before = direction_of(mechanism, state, e - 1)
    after = direction_of(mechanism, state, e)
    return math.atan2(norm(cross(before, after)), dot(before, after))


@kernel
def update_capstan(mechanism: Mechanism, state: State, r: int) -> None:
    """The friction row that follows the rope's row r."""
    this = mechanism.rows.table[r + 1]
    joint = mechanism.joints[this.source]
    bend = 0.0
    for e in range(joint.start + 1, joint.stop - 1):
        bend += bend_at(mechanism, state, e)
    this.kind = FRICTION
    this.width = 1
    this.normal = r
    this.static = this.kinetic = capstan_share(joint.ratio, bend)
    this.limit = this.start_limit = this.static
    this.rate, this.bias = measure_slip(mechanism, state, joint)
    set_noted_gradients(mechanism, state, this, 1.0)


@kernel(inline=True)
def measure_slip(mechanism: Mechanism, state: State, joint: Joint) -> tuple[float, float]:
    """Its rate and its bias. The gradient is noted in the attachments."""
    zero = Vec(0.0, 0.0, 0.0)
    first_post = joint.start + 1
    last_post = joint.stop - 2
    for e in range(first_post, last_post):
        note_gradient(mechanism, e, zero, zero)
    _, rate, bias = measure_length(mechanism, state, joint.start, first_post + 1)
    pull = as_vec(mechanism.attachments[first_post].linear)
    _, last_rate, last_bias = measure_length(mechanism, state, last_post, joint.stop)
    for e in range(last_post, joint.stop):
        noted = mechanism.attachments[e]
        shared = pull if e == first_post else zero
        note_gradient(mechanism, e, shared - as_vec(noted.linear), -as_vec(noted.angular))
    return rate - last_rate, bias - last_bias


@kernel
def find_bend(mechanism: Mechanism, state: State, e: float) -> float:
    """For readings."""
    return bend_at(mechanism, state, int(e))
