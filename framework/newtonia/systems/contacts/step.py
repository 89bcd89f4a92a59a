"""One step with contacts, by the cheapest method that is right.

1. Balls in a uniform field fly exact parabolas from impact to impact.
2. If one comes to rest, or anything else is involved, the step is integrated from event to event.
3. If that would take too long, it is a crowd's step, in which lasting contacts are approximate.
"""

from newtonia.core.jit import Hook, Record, call, kernel
from newtonia.core.plan.checkpoint import Checkpoint, remember, rewind
from newtonia.core.plan.state import State
from newtonia.systems.contacts.flights.queue import Queue
from newtonia.systems.contacts.tolerances import FIRST_WAIT, LONGEST_WAIT


class Solver(Record):
    small: bool
    uniform: bool  # every force is constant
    parabolic: bool  # and the queue can follow every body
    queue: Queue
    slices: Hook
    start: Checkpoint
    exact: Hook = Record.blank()
    rejoin: Hook = Record.blank()
    edits: int = 0  # the state's count, when the joints last saw it

    patience: int = 0  # how long it last waited; zero if the last step was exact
    wait: int = 0  # the steps until it next tries to be exact


@kernel
def advance(solver: Solver, state: State, h: float) -> None:
    if solver.edits != state.edits:  # joints mend an edit once, so not in a flight that is undone
        solver.edits = state.edits
        call(solver.rejoin, state)
    if solver.wait > 0:
        solver.wait -= 1
    elif solver.small:
        remember(solver.start, state)
        solver.queue.strict = True
        if solver.parabolic and not solver.patience:
            if call(solver.slices, state, h):
                return
            rewind(solver.start, state)
        if call(solver.exact, state, h):
            solver.patience = 0
            return
        rewind(solver.start, state)
        solver.wait = solver.patience = min(LONGEST_WAIT, max(FIRST_WAIT, 2 * solver.patience))
    solver.queue.strict = False
    call(solver.slices, state, h)


class Switch(Record):
    """Lasting contacts are a force, but only during the flights of an exact step."""

    on: bool = False
    push: Hook = Record.blank()


@kernel
def push_if_on(switch: Switch, state: State) -> None:
    if switch.on:
        call(switch.push, state)
