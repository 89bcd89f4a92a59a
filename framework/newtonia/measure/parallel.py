"""Calling one function many times on every core, with progress, and with failures kept apart."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor, Future, as_completed
from typing import Any, NamedTuple

from newtonia.core.base.errors import SceneError, SimulationError
from newtonia.core.base.package import IN_BROWSER
from newtonia.core.base.progress import progress


class FailedRuns(SimulationError):
    """`results` has every run's result, or None; `failures` has the errors, by run index."""

    results: list[Any]
    failures: dict[int, BaseException]


class Outcome(NamedTuple):
    results: list[Any]  # None where a run failed
    failures: dict[int, BaseException]

    def as_error(self, text: str) -> FailedRuns:
        error = FailedRuns(text)
        error.results, error.failures = self
        return error


def run_all(
    work: Callable[[Any], Any], tasks: Sequence[Any], executor: Executor | None, label: str
) -> Outcome:
    """`work(task)` for each task. The KeyboardInterrupt of Ctrl-C has the `.results` so far."""
    require_executor(executor)
    if IN_BROWSER:  # which has no processes
        return run_in_turn(work, tasks)
    import loky

    # Each worker has a core to itself, so threads of its own would only get in the way.
    pool = executor or loky.get_reusable_executor(env={"NUMBA_NUM_THREADS": "1"}, timeout=60)
    portable = loky.wrap_non_picklable_objects(work, keep_wrapper=False)
    futures: list[Future[Any]] = []
    try:
        with progress(label) as report:
            futures.extend(submit(pool, portable, task) for task in tasks)
            for done, _ in enumerate(as_completed(futures), start=1):
                report(done / len(tasks))
    except KeyboardInterrupt as interrupt:
        interrupt.results = finished(futures, len(tasks))  # type: ignore[attr-defined]
        if executor is None:
            pool.shutdown(wait=False, kill_workers=True)  # type: ignore[call-arg]
        else:
            for future in futures:
                future.cancel()
        raise
    failures = {i: error for i, f in enumerate(futures) if (error := failure(f)) is not None}
    return Outcome(finished(futures, len(tasks)), failures)


def run_in_turn(work: Callable[[Any], Any], tasks: Sequence[Any]) -> Outcome:
    outcome = Outcome([None] * len(tasks), {})
    for index, task in enumerate(tasks):
        try:
            outcome.results[index] = work(task)
        except Exception as error:
            outcome.failures[index] = error
    return outcome


def require_executor(executor: Any) -> None:
    if hasattr(executor, "get_executor"):
        raise SceneError("For a Dask client, pass `executor=client.get_executor()`.")
    if executor is not None and not isinstance(executor, Executor):
        raise SceneError(f"`executor` must be a concurrent.futures.Executor, not {executor!r}.")


def one_run(work: Callable[[Any], Any], task: Any) -> Any:
    return work(task)


def submit(pool: Executor, work: Any, task: Any) -> Future[Any]:
    try:
        return pool.submit(one_run, work, task)
    except RuntimeError as error:  # the pool has broken; keep the runs that it did finish
        refused: Future[Any] = Future()
        refused.set_exception(error)
        return refused


def failure(future: Future[Any]) -> BaseException | None:
    return RuntimeError("the run was cancelled") if future.cancelled() else future.exception()


def finished(futures: list[Future[Any]], runs: int) -> list[Any]:
    results = [f.result() if f.done() and failure(f) is None else None for f in futures]
    return results + [None] * (runs - len(results))
