"""The edits that a plan has yet to take in."""

from collections.abc import Collection, Iterable
from typing import Any

import numpy as np

from newtonia.core.base.errors import SceneError
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.upkeep import Update
from newtonia.core.run.settings_watch import SettingsWatch


class Edits:
    def __init__(self) -> None:
        self.are_waiting = False
        self.numbers: dict[type, set[int]] = {}  # the rows in which each kind's were written
        self.others: dict[type, set[int]] = {}  # and in which its other fields were
        self.reshaped: set[int] = set()  # the rows whose archetype has changed
        self.archetypes: set[int] = set()  # which those have had
        self.systems: set[int] = set()  # their ids

    def note_fields(self, kind: type, rows: Iterable[int], in_numbers: bool) -> None:
        self.are_waiting = True
        edited = self.numbers if in_numbers else self.others
        if kind not in edited:
            edited[kind] = set()
        edited[kind].update(rows.tolist() if isinstance(rows, np.ndarray) else rows)

    def note_shapes(self, rows: Iterable[int], old: int, new: int) -> None:
        self.are_waiting = True
        self.reshaped.update(rows)
        self.archetypes.add(old)
        self.archetypes.add(new)

    def note_settings(self, plan: Plan, settings: SettingsWatch) -> bool:
        """Just after systems' fields have changed. Says whether the plan follows them all."""
        self.are_waiting = True
        for system, name, old, new in settings.changes():
            is_followed = name in plan.upkeep.settings.get(id(system), ())
            if not (is_followed and is_number(old) and is_number(new)):
                return False
            self.systems.add(id(system))
        return True

    def carry_out(self, plan: Plan) -> bool:
        """Says whether the plan could follow. If the scene is at fault, a new one will say so."""
        upkeep = plan.upkeep
        updates: dict[Update, set[int]] = {}
        stale = self.reshaped
        if stale and not self.take_census(plan, updates):
            return False
        for edited, followers in ((self.numbers, upkeep.updates), (self.others, upkeep.loaders)):
            for kind, rows in edited.items():
                if kind not in followers or (kind in upkeep.copied and is_any_pinned(plan, rows)):
                    return False
                stale = stale | rows
                for update in followers[kind]:
                    updates[update] = updates[update] | rows if update in updates else rows
        try:
            if not follow_all(plan, self.systems, updates):
                return False
        except SceneError:
            return False
        if stale is not self.reshaped or not stale:
            upkeep.mark_stale(stale)
        return not plan.derive_again()

    def take_census(self, plan: Plan, updates: dict[Update, set[int]]) -> bool:
        plan.upkeep.mark_stale(self.reshaped)
        for kind, loaders in plan.upkeep.loaders.items():
            for archetype in self.archetypes:
                if kind in plan.store.columns.kinds[archetype]:
                    updates.update(dict.fromkeys(loaders, self.reshaped))
        return plan.census.take()


def follow_all(plan: Plan, systems: set[int], updates: dict[Update, set[int]]) -> bool:
    for system in systems:
        if any(update() is False for update in plan.upkeep.settings_updates[system]):
            return False
    for update, rows in updates.items():  # noqa: SIM110
        if update(rows) is False:
            return False
    return True


def is_any_pinned(plan: Plan, rows: Collection[int]) -> bool:
    return any(map(plan.upkeep.is_pinned.__getitem__, rows))


def is_number(value: Any) -> bool:
    """Or a vector or an array of them."""
    if isinstance(value, tuple | list):
        return all(isinstance(part, int | float) for part in value)
    return isinstance(value, int | float) or (
        isinstance(value, np.ndarray | np.number) and value.dtype.kind in "fiu"
    )
