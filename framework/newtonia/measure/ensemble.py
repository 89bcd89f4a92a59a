"""Running one experiment many times, each with its own random numbers."""

from collections.abc import Callable
from concurrent.futures import Executor, Future, as_completed
from typing import Any, TypeVar

import numpy as np

from newtonia.core.base import checks
from newtonia.core.base.errors import SceneError, SimulationError
from newtonia.core.base.progress import progress
from newtonia.core.base.tolerances import MOST_RUNS

T = TypeVar("T")


class FailedRuns(SimulationError):
    """`results` has every run's result, or None; `failures` has the errors, by run index."""

    results: list[Any]
    failures: dict[int, BaseException]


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
    import loky

    runs, seed = checks.whole_number(runs, "`runs`"), checks.whole_number(seed, "`seed`")
    require_sound(experiment, runs, seed, executor)
    # Each worker has a core to itself, so threads of its own would only get in the way.
    pool = executor or loky.get_reusable_executor(env={"NUMBA_NUM_THREADS": "1"}, timeout=60)
    portable = loky.wrap_non_picklable_objects(experiment, keep_wrapper=False)
    futures: list[Future[T]] = []
    try:
        with progress("Ensemble") as report:
            futures.extend(submit(pool, portable, seed, index) for index in range(runs))
            for done, _ in enumerate(as_completed(futures), start=1):
                report(done / runs)
    except KeyboardInterrupt as interrupt:
        interrupt.results = finished(futures, runs)  # type: ignore[attr-defined]
        if executor is None:
            pool.shutdown(wait=False, kill_workers=True)  # type: ignore[call-arg]
        else:
            for future in futures:
                future.cancel()
        raise
    raise_failures(futures, seed)
    return [future.result() for future in futures]


def require_sound(experiment: Any, runs: int, seed: int, executor: Any) -> None:
    if not callable(experiment):
        raise SceneError(f"The experiment must be a function of `rng`, not {experiment!r}.")
    if not 0 <= runs <= MOST_RUNS:
        raise SceneError(f"`runs` must be from 0 to {MOST_RUNS:,}, not {runs}.")
    if seed < 0:
        raise SceneError(f"`seed` must be a whole number from 0 up, not {seed}.")
    if hasattr(executor, "get_executor"):
        raise SceneError("For a Dask client, pass `executor=client.get_executor()`.")
    if executor is not None and not isinstance(executor, Executor):
        raise SceneError(f"`executor` must be a concurrent.futures.Executor, not {executor!r}.")


def one_run(experiment: Callable[[np.random.Generator], T], seed: int, index: int) -> T:
    return experiment(np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(index,))))


def submit(pool: Executor, experiment: Any, seed: int, index: int) -> Future[Any]:
    try:
        return pool.submit(one_run, experiment, seed, index)
    except RuntimeError as error:  # the pool has broken; keep the runs that it did finish
        refused: Future[Any] = Future()
        refused.set_exception(error)
        return refused


def failure(future: Future[Any]) -> BaseException | None:
    return RuntimeError("the run was cancelled") if future.cancelled() else future.exception()


def finished(futures: list[Future[T]], runs: int) -> list[T | None]:
    results = [f.result() if f.done() and failure(f) is None else None for f in futures]
    return results + [None] * (runs - len(results))


def raise_failures(futures: list[Future[Any]], seed: int) -> None:
    failures = {i: error for i, f in enumerate(futures) if (error := failure(f)) is not None}
    if not failures:
        return
    index, first = next(iter(failures.items()))
    report = FailedRuns(
        f"Run {index} of the ensemble with seed {seed} raised {type(first).__name__}: {first}\n"
        f"{len(failures)} of {len(futures)} runs failed; the others are in this error's `.results`."
        f" To repeat the run, pass np.random.default_rng({seed}).spawn({index + 1})[{index}]."
    )
    report.results, report.failures = finished(futures, len(futures)), failures
    raise report from first
