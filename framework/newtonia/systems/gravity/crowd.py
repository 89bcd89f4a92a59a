"""What the direct sum and the tree share: one vectorised sum, and its spread over threads.

The bodies are copied into separate runs of x, y, z and m, which vector instructions can read.
Each body's sum is then taken whole, by one thread and in one order. So the number of threads
cannot change a bit.
"""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np

from newtonia.core.jit import Hook, Ints, Record, Table, Vec, call, kernel
from newtonia.core.plan import Plan
from newtonia.core.state import State
from newtonia.core.vectors import add_to, row
from newtonia.systems.gravity.pairs import Bodies, softened_square
from newtonia.systems.gravity.tolerances import PAIRS_PER_THREAD, PIECE_PAIRS, PIECES_PER_THREAD


class Crowd(Record):
    bodies: Bodies
    order: Ints  # the row of each point
    points: Table  # x, y, z and m, each along a row
    sums: Table  # for each point, Σ m (xⱼ − x) / s³ and Σ m / s
    work: Hook  # fills the sums

    @staticmethod
    def sized_for(bodies: Bodies) -> "Crowd":
        count = len(bodies.rows)
        points, sums = np.empty((4, count)), np.empty((count, 4))
        return Crowd(bodies=bodies, order=bodies.rows.copy(), points=points, sums=sums, work=Hook())


# The flags let the compiler keep several partial sums at once. They keep NaN and infinity.
@kernel(fastmath={"reassoc", "contract"})
def sum_pulls(crowd: Crowd, i: int, sources: Table, count: int, itself: int) -> None:
    """Sum the pulls on point i of the first `count` sources, apart from number `itself`."""
    x, y, z = crowd.points[0, i], crowd.points[1, i], crowd.points[2, i]
    softening_squared = crowd.bodies.softening_squared
    ax = ay = az = depth = 0.0
    for j in range(count):
        dx, dy, dz = sources[0, j] - x, sources[1, j] - y, sources[2, j] - z
        square = dx * dx + dy * dy + dz * dz + softening_squared
        nearness = 1.0 / math.sqrt(math.inf if j == itself else square)
        potential = sources[3, j] * nearness
        pull = potential * nearness * nearness
        ax, ay, az, depth = ax + pull * dx, ay + pull * dy, az + pull * dz, depth + potential
    sums = crowd.sums
    sums[i, 0], sums[i, 1], sums[i, 2], sums[i, 3] = ax, ay, az, depth


@kernel
def take_sums(crowd: Crowd, state: State) -> None:
    rows, order, points, x = crowd.bodies.rows, crowd.order, crowd.points, state.position
    for k in range(len(rows)):
        i = order[k] = rows[k]
        points[0, k], points[1, k], points[2, k] = x[i, 0], x[i, 1], x[i, 2]
        points[3, k] = state.mass[i]
    call(crowd.work, state)
    for k in range(len(rows)):
        i = order[k]
        # An infinite sum betrays two bodies at one point, at no cost to the inner loop.
        if crowd.sums[k, 3] == math.inf:
            for j in rows[: crowd.bodies.masses]:
                if j != i:
                    softened_square(crowd.bodies, state, i, j, row(x, j) - row(x, i))


@kernel
def attract(crowd: Crowd, state: State) -> None:
    take_sums(crowd, state)
    sums = crowd.sums
    for k in range(len(sums)):
        pull = Vec(sums[k, 0], sums[k, 1], sums[k, 2])
        add_to(state.acceleration, crowd.order[k], crowd.bodies.G * pull)


@kernel
def crowd_energy(crowd: Crowd, state: State) -> float:
    """U = −½ Σ G mᵢ Σ mⱼ / s, since the sums meet each pair from both ends."""
    take_sums(crowd, state)
    total = 0.0
    for k in range(len(crowd.sums)):
        if crowd.points[3, k] > 0.0:
            total -= 0.5 * crowd.points[3, k] * crowd.sums[k, 3]
    return crowd.bodies.G * total


def share_out(work: Callable[[int, int], None], count: int, pairs: int) -> None:
    """Call `work(start, stop)` on pieces of range(count), which hold about `pairs` in all.

    The threads last for this call only. Numba's own would break a later fork, or else abort
    when two of the user's threads used them at once. Ctrl-C is seen between pieces.
    """
    threads = max(1, min(numba.get_num_threads(), pairs // PAIRS_PER_THREAD))
    pieces = max(threads * PIECES_PER_THREAD if threads > 1 else 1, pairs // PIECE_PAIRS)
    waiting = iter(range(pieces))

    def take_pieces() -> None:
        for piece in waiting:
            work(count * piece // pieces, count * (piece + 1) // pieces)

    with ThreadPoolExecutor(threads) as pool:
        helpers = [pool.submit(take_pieces) for _ in range(threads - 1)]
        try:
            take_pieces()
        finally:
            list(waiting)  # leaves the helpers nothing more to take
    for helper in helpers:
        helper.result()


def bind_crowd(plan: Plan, crowd: Crowd) -> tuple[Hook, Hook]:
    return plan.bind(attract, crowd), plan.bind(crowd_energy, crowd)
