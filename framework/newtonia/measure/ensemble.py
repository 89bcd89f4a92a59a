"""Running one experiment many times, each with its own random numbers."""

from collections.abc import Callable
from concurrent.futures import Executor
from functools import partial
from typing import Any, TypeVar

import numpy as np

from newtonia.core.base import checks
from newtonia.core.base.errors import SceneError
from newtonia.core.base.tolerances import MOST_RUNS
from newtonia.measure.parallel import run_all

T = TypeVar("T")


def ensemble(
    experiment: Callable[[np.random.Generator], T],
    runs: int,
    seed: int = 0,
    executor: Executor | None = None,
) -> list[T]:
    """`[experiment(rng), ...]` in run order, the same on any executor. By default, on every core.

    If runs fail, the rest still finish. The error then holds them as `.results`, as does the
    KeyboardInterrupt of Ctrl-C.
    """
    runs = checks.whole_number(runs, "`runs`")
    seed = checks.whole_number(seed, "`seed`")
    require_sound(experiment, runs, seed)
    outcome = run_all(partial(seeded_run, experiment, seed), range(runs), executor, "Ensemble")
    if not outcome.failures:
        return outcome.results
    index, first = next(iter(outcome.failures.items()))
    raise outcome.as_error(
        f"Run {index} of the ensemble with seed {seed} raised {type(first).__name__}: {first}\n"
        f"{len(outcome.failures)} of {runs} runs failed; the others are in this error's `.results`."
        f" To repeat the run, pass np.random.default_rng({seed}).spawn({index + 1})[{index}]."
    ) from first


def require_sound(experiment: Any, runs: int, seed: int) -> None:
    if not callable(experiment):
        raise SceneError(f"The experiment must be a function of `rng`, not {experiment!r}.")
    if not 0 <= runs <= MOST_RUNS:
        raise SceneError(f"`runs` must be from 0 to {MOST_RUNS:,}, not {runs}.")
    if seed < 0:
        raise SceneError(f"`seed` must be a whole number from 0 up, not {seed}.")


def seeded_run(experiment: Callable[[np.random.Generator], T], seed: int, index: int) -> T:
    return experiment(np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(index,))))
