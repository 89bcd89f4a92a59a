"""A progress bar that appears only in a terminal, and only once the work has proved long."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Any

DELAY_SECONDS = 1.5


class Bar:
    showing = False  # a terminal has room for one, and the outermost task gets it

    def __init__(self, label: str) -> None:
        self.label = label
        self.due = monotonic() + DELAY_SECONDS
        self.display: Any = None

    def update(self, share: float) -> None:
        if monotonic() < self.due:
            return
        if self.display is None:
            from rich.console import Console
            from rich.progress import Progress

            self.display = Progress(
                console=Console(stderr=True), transient=True, auto_refresh=False
            )
            self.display.add_task(self.label, total=1.0)
            self.display.start()
        self.display.update(self.display.task_ids[0], completed=share, refresh=True)
        self.due = monotonic() + 0.1


@contextmanager
def progress(label: str) -> Iterator[Callable[[float], None]]:
    """Gives a function to call now and then with the share of the work that is done."""
    if Bar.showing or sys.stderr is None or not sys.stderr.isatty():
        yield lambda share: None
        return
    bar = Bar(label)
    Bar.showing = True
    try:
        yield bar.update
    finally:
        Bar.showing = False
        if bar.display is not None:
            bar.display.stop()
