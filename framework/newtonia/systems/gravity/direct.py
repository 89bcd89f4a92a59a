"""The direct sum for many masses: every body is pulled by every mass, at O(masses × bodies)."""

from newtonia.core.jit import Hook, kernel
from newtonia.core.plan import Plan
from newtonia.core.state import State
from newtonia.systems.gravity.crowd import Crowd, bind_crowd, share_out, sum_pulls
from newtonia.systems.gravity.pairs import Bodies
from newtonia.systems.gravity.tolerances import PAIRS_PER_THREAD


@kernel(nogil=True)
def sum_some(crowd: Crowd, start: int, stop: int) -> None:
    for i in range(start, stop):
        sum_pulls(crowd, i, crowd.points, crowd.bodies.masses, i)


@kernel
def sum_all(crowd: Crowd, state: State) -> None:
    sum_some(crowd, 0, len(crowd.order))


def build(plan: Plan, bodies: Bodies) -> tuple[Hook, Hook]:
    crowd, count = Crowd.sized_for(bodies), len(bodies.rows)
    pairs = count * bodies.masses

    def in_threads() -> None:
        share_out(lambda start, stop: sum_some(crowd, start, stop), count, pairs)

    small = pairs < 2 * PAIRS_PER_THREAD
    crowd.work = plan.bind(sum_all, crowd) if small else Hook.python(in_threads, plan.state)
    return bind_crowd(plan, crowd)
