"""`Upkeep`: how a plan follows the edits of its scene, so that it need not be made again.

Kernels read most numbers straight from their columns. What a system works out from them is declared
here, and is worked out again for the rows that are stale. An edit that nobody has declared, of a
kind that somebody has read, makes a new plan.
"""

from collections.abc import Callable, Collection, Iterable
from typing import Any

import numpy as np

from newtonia.core.jit import Flags, Hook, Ints, call
from newtonia.core.plan.state import State

Update = Callable[[Collection[int]], bool | None]
"""Given the rows that have changed. False says that the plan must be made again after all."""


class Upkeep:
    def __init__(self, state: State, pinned: Flags) -> None:
        self.state = state
        self.pinned = pinned
        self.is_pinned = pinned.data  # which is quicker for a single row
        self.derivations: list[Hook] = []
        self.updates: dict[type, list[Update]] = {}
        self.loaders: dict[type, list[Update]] = {}
        self.copied: set[type] = set()
        """The kinds that cannot be followed in a pinned row, whoever else follows them."""
        self.settings: dict[int, set[str]] = {}
        self.settings_updates: dict[int, list[Callable[[], bool | None]]] = {}

    def pin(self, rows: Ints | Flags | slice | list[int] = slice(None)) -> None:
        """Say that these rows stand in a table. If one goes, or a component of it does or comes,
        or another like it comes, the plan is made again."""
        self.pinned[rows] = True

    def derive(self, hook: Hook, *kinds: type) -> None:
        """The hook works out, for each of `stale_rows(state)`, what follows from these kinds.

        It is run now for all rows, and again after any edit. It may give 1 to ask for a new plan.
        """
        call(hook, self.state)
        self.derivations.append(hook)
        for kind in kinds:
            self.updates.setdefault(kind, [])

    def follow(self, kind: type, update: Update) -> None:
        """Call `update` after an edit of this kind's numbers. Whoever else keeps something that
        depends on them must follow them too, or add the kind to `copied`."""
        self.updates.setdefault(kind, []).append(update)

    def reload(self, kinds: Iterable[type], load: Update) -> None:
        """Call `load` after any other edit of these kinds, and when one comes or goes."""
        for kind in kinds:
            self.loaders.setdefault(kind, []).append(load)

    def follow_wholly(self, kinds: Collection[type], update: Update) -> None:
        """Both of those."""
        self.reload(kinds, update)
        for kind in kinds:
            self.follow(kind, update)

    def follow_settings(
        self, system: Any, names: Iterable[str], update: Callable[[], bool | None]
    ) -> None:
        """Likewise for these fields of a system, while they hold numbers."""
        self.settings.setdefault(id(system), set()).update(names)
        self.settings_updates.setdefault(id(system), []).append(update)

    def mark_stale(self, rows: Collection[int]) -> None:
        state = self.state
        state.stale_count = len(rows)
        if len(rows) > 8:
            state.stale[: len(rows)] = np.fromiter(rows, np.int64, len(rows))
            return
        stale = state.stale
        for k, row in enumerate(rows):
            stale[k] = row
