"""Spreading gravity's sum over as many threads as `numba.get_num_threads` allows."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from newtonia.core.jit.kernels import RUNNER
from newtonia.systems.gravity.tolerances import PAIRS_PER_THREAD, PIECE_PAIRS, PIECES_PER_THREAD


def share_out(work: Callable[[int, int], None], count: int, pairs: int) -> None:
    """Call `work(start, stop)` on pieces of range(count), which hold about `pairs` in all.

    The threads last for this call only. Numba's own would break a later fork, or else abort
    when two of the user's threads used them at once. Ctrl-C is seen between pieces.
    """
    threads = max(1, min(RUNNER.threads(), pairs // PAIRS_PER_THREAD))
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
