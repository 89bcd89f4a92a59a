"""A step as a few slices. In each the integrator proposes, and contacts correct.

A body that touches nothing keeps the integrator's result. The others follow parabolas of their
mean acceleration, which in a uniform field is exact.
"""

from newtonia.core.jit import Hook, Record, call, check_interrupt, kernel
from newtonia.core.numerics.vectors import clear, copy_into, put, row
from newtonia.core.plan.checkpoint import remember, rewind
from newtonia.core.plan.state import State, accelerate
from newtonia.systems.contacts.flights.power import Ledger
from newtonia.systems.contacts.flights.queue import DONE, JAMMED, STRAYED, Queue, play, start_paths
from newtonia.systems.contacts.geometry.candidates import any_strayed, begin, gather
from newtonia.systems.contacts.tolerances import INSTANT


class Slices(Record):
    queue: Queue
    flight: Hook
    uniform: bool
    # The crowd's solver, which takes the islands that the queue cannot:
    confine: Hook = Record.blank()
    find_islands: Hook = Record.blank()
    settle: Hook = Record.blank()
    rebook: Hook = Record.blank()
    ledger: Ledger = Record.blank()


@kernel
def advance(slices: Slices, state: State, h: float) -> float:
    """Gives 1, or 0 if the queue is strict and cannot go on."""
    queue, left, taken = slices.queue, h, 0
    begin(queue.near)
    while left > 0.0:
        if not queue.strict:
            call(slices.confine, state, 0.0)
        if not state.fresh:
            accelerate(state)
        span = gather(queue.near, state, left)
        outcome = take_slice(slices, state, span)
        if outcome == JAMMED:
            return 0.0
        if outcome == STRAYED:
            rewind(queue.start, state)
        else:
            left -= span
            if (slices.ledger.dissipated or slices.ledger.supplied) and span > INSTANT * state.dt:
                call(slices.rebook, state, span)
        taken += 1
        if taken > 4:
            check_interrupt()
    return 1.0


@kernel(inline=True)
def propose(slices: Slices, state: State, span: float) -> None:
    ledger, start = slices.ledger, slices.queue.start
    ledger.dissipation, ledger.supply = state.dissipation, state.supply
    call(slices.flight, state, span)
    ledger.dissipated = state.dissipated - start.dissipated
    ledger.supplied = state.supplied - start.supplied


@kernel(inline=True)
def take_slice(slices: Slices, state: State, span: float) -> int:
    queue, start, acceleration = slices.queue, slices.queue.start, slices.queue.paths.acceleration
    remember(start, state)
    copy_into(acceleration, state.acceleration)
    propose(slices, state, span)
    if any_strayed(queue.near, state, start.position, span):
        return STRAYED
    # Over a mere instant, the change of velocity is mostly rounding.
    if not slices.uniform and span > INSTANT * state.dt:
        for i in queue.near.bodies.movers:
            mean = (row(state.velocity, i) - row(start.velocity, i)) / span
            put(queue.growth, i, mean - row(acceleration, i))
            put(acceleration, i, mean)
    elif not slices.uniform:
        clear(queue.growth)

    start_paths(queue)
    if not queue.strict:
        call(slices.find_islands, state, 0.0)
    outcome = play(queue, state, span)
    if queue.strict:
        return outcome
    while outcome == JAMMED:  # some more islands are now marked as packed
        call(slices.find_islands, state, 1.0)
        start_paths(queue)
        outcome = play(queue, state, span)
    return DONE if outcome == DONE and call(slices.settle, state, span) else STRAYED
