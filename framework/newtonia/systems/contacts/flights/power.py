"""The work of drag, damping and forces with no potential, in a slice that contacts corrected.

The integrator booked it along the free flight that it proposed, in which a resting body falls.
This books it along the path that was taken, by Simpson's rule:

    W = T/6 · (P(0) + 4 P(T/2) + P(T))

The middle lies on the cubic through both ends, so a constant force does exactly F · Δx.
"""

from newtonia.core.jit import Record, Vec, kernel
from newtonia.core.numerics.quaternions import set_orientation
from newtonia.core.numerics.vectors import put, row
from newtonia.core.plan.checkpoint import Checkpoint, remember, rewind
from newtonia.core.plan.rigid_body import is_spinning, update_angular_velocity
from newtonia.core.plan.state import State, accelerate
from newtonia.systems.contacts.flights.queue import Queue


class Ledger(Record):
    dissipation: float = 0.0  # the powers at the slice's start
    supply: float = 0.0
    dissipated: float = 0.0  # what the integrator booked
    supplied: float = 0.0


class Rebooking(Record):
    ledger: Ledger
    queue: Queue
    end: Checkpoint


@kernel
def any_corrected(queue: Queue) -> bool:
    corrected = False
    for i in queue.near.bodies.movers:
        corrected |= queue.impacts[i] > 0 or queue.packed[queue.island[i]]
    return corrected


@kernel
def go_halfway(state: State, start: Checkpoint, span: float) -> None:
    state.time = start.time + span / 2
    for i in range(len(state.position)):
        if state.moves[i]:
            x0, v0 = row(start.position, i), row(start.velocity, i)
            x1, v1 = row(state.position, i), row(state.velocity, i)
            put(state.position, i, (x0 + x1) / 2.0 + (v0 - v1) * (span / 8))
            put(state.velocity, i, (x1 - x0) * (1.5 / span) - (v0 + v1) / 4.0)
        if is_spinning(state, i):
            p, q = start.orientation, state.orientation
            axis = Vec(p[i, 1] + q[i, 1], p[i, 2] + q[i, 2], p[i, 3] + q[i, 3])
            set_orientation(q, i, p[i, 0] + q[i, 0], axis)
            momentum = (row(start.angular_momentum, i) + row(state.angular_momentum, i)) / 2.0
            put(state.angular_momentum, i, momentum)
            update_angular_velocity(state, i)


@kernel
def rebook(rebooking: Rebooking, state: State, span: float) -> None:
    ledger = rebooking.ledger
    if not any_corrected(rebooking.queue):
        return
    remember(rebooking.end, state)
    go_halfway(state, rebooking.queue.start, span)
    accelerate(state)
    dissipation = ledger.dissipation + 4.0 * state.dissipation
    supply = ledger.supply + 4.0 * state.supply
    rewind(rebooking.end, state)
    accelerate(state)
    state.dissipated += span / 6 * (dissipation + state.dissipation) - ledger.dissipated
    state.supplied += span / 6 * (supply + state.supply) - ledger.supplied
