"""The direct sum for many bodies: each is pulled by every mass, at O(masses × bodies)."""

from newtonia.core.jit import Hook, kernel
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.state import State
from newtonia.systems.gravity.block_sum import ManyBodies, Sources, sum_block
from newtonia.systems.gravity.threads import share_out
from newtonia.systems.gravity.tolerances import LANES, PAIRS_PER_THREAD


@kernel(nogil=True, inline=True)
def sum_some(sources: Sources, state: State, first_block: int, last_block: int) -> None:
    for block in range(first_block, last_block):
        start = block * LANES
        size = min(LANES, len(sources.crowd.order) - start)
        sum_block(sources, state, start, size, len(sources.rows), start)


@kernel
def sum_all(sources: Sources, state: State) -> None:
    sum_some(sources, state, 0, (len(sources.crowd.order) + LANES - 1) // LANES)


def build(plan: Plan, crowd: ManyBodies) -> Hook:
    state = plan.state
    bodies = crowd.bodies
    count = len(crowd.order)
    arrays = bodies.rows[: bodies.mass_count], state.position, bodies.residuals, state.mass
    if (pairs := count * bodies.mass_count) < 2 * PAIRS_PER_THREAD:
        return plan.bind(sum_all, Sources.of(crowd, *arrays))

    def sum_piece(start: int, stop: int) -> None:
        sum_some(Sources.of(crowd, *arrays), state, start, stop)

    return Hook.python(lambda: share_out(sum_piece, -(-count // LANES), pairs), state)
