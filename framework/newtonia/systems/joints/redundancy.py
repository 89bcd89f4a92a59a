"""Links that only repeat others, as the second diagonal of a braced square does.

They make A singular, so they are left out of it. That depends on geometry alone, and is judged
with all masses equal: a huge mass ratio also gives a tiny pivot, but that row is needed.
"""

import math

import numpy as np

from newtonia.core.jit import Floats, Record, kernel
from newtonia.core.plan.state import State
from newtonia.systems.joints.constraints import assemble
from newtonia.systems.joints.solver import LEFT_OUT, Solver
from newtonia.systems.joints.sparse import Matrix, diagonal, factorise, multiply, solve
from newtonia.systems.joints.tolerances import (
    CLEAR_PIVOT,
    COLLAPSE,
    DEAD_PIVOT,
    MOST_TRIALS,
    REDUNDANT_PIVOT,
    SHARING,
    SMALLEST_PIVOT,
)


class Loops(Record):
    solver: Solver
    shape: Matrix  # A with all masses equal
    linear: Floats
    angular: Floats
    probe: Floats  # fixed numbers with no pattern among them
    trial: Floats
    unexplained: Floats
    mass_ratio: float  # the least over the greatest: masses can shrink a pivot by no more


@kernel
def drop_redundant(loops: Loops, state: State) -> None:
    """Keep the rows that are clearly needed, then add those that they explain least."""
    solver, shape, least = loops.solver, loops.shape, loops.solver.least_pivot
    assemble(solver.constraints, shape, loops.linear, loops.angular)
    for k in range(len(least)):
        least[k] = CLEAR_PIVOT if solver.taut[k] else LEFT_OUT
    for _ in range(MOST_TRIALS):
        factorise(shape, least)
        for k in range(len(least)):
            least[k] = REDUNDANT_PIVOT / 16 if shape.inverse_pivot[k] > 0.0 else LEFT_OUT
        largest = find_unexplained(loops)
        if largest <= REDUNDANT_PIVOT:
            break
        for k in range(len(least)):
            if loops.unexplained[k] >= largest / 4:
                least[k] = REDUNDANT_PIVOT / 16
    for k in range(len(least)):
        least[k] = dead_pivot(loops, k) if shape.inverse_pivot[k] > 0.0 else LEFT_OUT


@kernel(inline=True)
def dead_pivot(loops: Loops, k: int) -> float:
    """A pivot that collapses within a step marks a dead point, such as a parallelogram has when it
    is flat. The row is let go while the linkage coasts through, or rounding would steer it."""
    now = 1.0 / (float(loops.shape.inverse_pivot[k]) * diagonal(loops.shape, k))
    return max(SMALLEST_PIVOT, loops.mass_ratio * min(DEAD_PIVOT, COLLAPSE * now))


@kernel
def find_unexplained(loops: Loops) -> float:
    """Pull on every row that was left out, and see how far the others fail to balance each."""
    shape, trial, unexplained = loops.shape, loops.trial, loops.unexplained
    for k in range(len(trial)):
        trial[k] = loops.probe[k] / math.sqrt(diagonal(shape, k)) if is_spare(loops, k) else 0.0
    multiply(shape, trial, unexplained)
    solve(shape, unexplained, unexplained)
    for k in range(len(trial)):
        trial[k] -= unexplained[k]
    multiply(shape, trial, unexplained)
    largest = 0.0
    for k in range(len(trial)):
        found = abs(unexplained[k])
        unexplained[k] = found / math.sqrt(diagonal(shape, k)) if is_spare(loops, k) else 0.0
        largest = max(largest, unexplained[k])
    return largest


@kernel(inline=True)
def is_spare(loops: Loops, k: int) -> bool:
    shape = loops.shape
    return bool(loops.solver.taut[k] and shape.inverse_pivot[k] == 0.0 and diagonal(shape, k) > 0.0)


def shared_tensions(loops: Loops) -> Floats:
    """Rigid links leave open how redundant ones share a load. Equally stiff ones would give the
    least Σ λ², which conjugate gradients find among the stresses that push on no body."""
    solver, shape = loops.solver, loops.shape
    spare = solver.taut & (shape.inverse_pivot == 0)

    def times(x: Floats) -> Floats:
        multiply(shape, x, product := np.empty_like(x))
        return product

    def over(b: Floats) -> Floats:
        solve(shape, b, x := np.empty_like(b))
        return x

    tension, direction, last = solver.tension.copy(), np.zeros(len(spare)), math.inf
    for _ in range(2 * spare.sum()):
        slope = spare * (tension - times(over(tension)))
        if (steepness := slope @ slope) <= SHARING**2 * (tension @ tension):
            break
        direction, last = steepness / last * direction - slope, steepness
        stress = direction - over(times(direction))
        tension -= (tension @ stress) / (stress @ stress) * stress
    pushes = tension[solver.constraints.is_rope] < -SHARING * np.abs(tension).max()
    return solver.tension if pushes.any() else tension
