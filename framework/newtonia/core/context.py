"""One world's private share of esper, whose own worlds are module-global."""

import itertools
import threading
from collections.abc import Iterable
from typing import Any

import esper

LOCK = threading.RLock()
"""Held while a world is esper's current one, and while a kernel runs."""


class EsperContext:
    """`with context:` makes this esper's current world, and puts the former one back afterwards.

    Between uses the data is held here, not in esper's registry. So a world that the program
    drops is freed, although its components and systems refer back to it.
    """

    def __init__(self) -> None:
        self.name = f"newtonia-{id(self)}"
        self.data: Any = None
        self.former: list[str] = []

    def __enter__(self) -> None:
        LOCK.acquire()
        self.former.append(esper.current_world)
        if esper.current_world != self.name:
            if self.data is not None:
                esper._context_map[self.name] = self.data
            esper.switch_world(self.name)

    def __exit__(self, *_: object) -> None:
        former = self.former.pop()
        if former != self.name:
            esper.switch_world(former)
            self.data = esper._context_map.pop(self.name)
        LOCK.release()

    def issue_ids(self, ids: Iterable[int], then_from: int) -> None:
        """Have esper number its next entities so, as when a stored world is rebuilt."""
        with self:
            esper._entity_count = itertools.chain(ids, itertools.count(then_from))  # type: ignore[assignment]
