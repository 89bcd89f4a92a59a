"""Letting a window answer while something compiles, however deep in a step that happens."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from numba.core import event

T = TypeVar("T")
POLL_SECONDS = 0.05
WATCHER: ContextVar[Callable[[], None] | None] = ContextVar("watcher", default=None)


class BetweenPasses(event.Listener):
    def on_start(self, _: Any) -> None:
        if watcher := WATCHER.get():
            watcher()

    on_end = on_start


@contextmanager
def while_compiling(watcher: Callable[[], None]) -> Iterator[None]:
    """Call `watcher` often while this thread compiles. To give up, it raises a BaseException."""
    token = WATCHER.set(watcher)
    try:
        with event.install_listener("numba:run_pass", BetweenPasses()):
            yield
    finally:
        WATCHER.reset(token)


def watched(work: Callable[[], T]) -> T:
    """Do LLVM's work, which has no pauses of its own, in a thread if someone is watching."""
    if not (watcher := WATCHER.get()):
        return work()
    pool = ThreadPoolExecutor(1)
    future = pool.submit(work)
    pool.shutdown(wait=False)
    while not wait([future], POLL_SECONDS).done:
        watcher()
    return future.result()
