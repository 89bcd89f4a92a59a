"""Edits that change only numbers, which a plan can follow in place of being built again."""

import math
from typing import Any

import numpy as np

from newtonia.core.jit import Floats
from newtonia.core.plan.plan import Plan
from newtonia.core.run.settings_watch import SettingsWatch

# The step is chosen again when a number passes a power of 2^(1/4), and so has changed by about a
# fifth. A step is a power of two, so that is soon enough.
MARKS_PER_DOUBLING = 4
MOST_COMPARED = 256  # with more edits than this, choosing again is the cheaper way


def mark_of(value: float) -> float:
    is_plain = 0 < abs(value) < math.inf
    return math.floor(MARKS_PER_DOUBLING * math.log2(abs(value))) if is_plain else math.inf


def is_number(value: Any) -> bool:
    """Or a vector or an array of them."""
    if isinstance(value, tuple | list):
        return all(isinstance(part, int | float) for part in value)
    return isinstance(value, int | float) or (
        isinstance(value, np.ndarray | np.number) and value.dtype.kind in "fiu"
    )


def size_of(value: Any) -> float:
    return math.hypot(*value) if isinstance(value, tuple | list) else float(np.linalg.norm(value))


class NumberEdits:
    def __init__(self) -> None:
        self.subjects: dict[Any, None] = {}  # kinds of component, and the ids of systems
        self.cells: list[tuple[Floats, list[float]]] = []  # and what they held
        self.is_large = False

    def note(self, kind: type, cells: Floats) -> None:
        """Just before these numbers of a component change."""
        self.subjects[kind] = None
        if len(self.cells) < MOST_COMPARED:
            self.cells.append((cells, cells.tolist()))
        else:
            self.is_large = True

    def note_settings(self, plan: Plan, settings: SettingsWatch) -> bool:
        """Just after systems' fields have changed. Says whether the plan follows them all."""
        for system, name, old, new in settings.changes():
            if not (
                name in plan.settings.get(id(system), ()) and is_number(old) and is_number(new)
            ):
                return False
            self.subjects[id(system)] = None
            self.is_large |= mark_of(size_of(old)) != mark_of(size_of(new))
        return True

    def carry_out(self, plan: Plan) -> bool:
        """Says whether the plan could follow."""
        for cells, before in self.cells:
            pairs = zip(cells.tolist(), before, strict=True)
            self.is_large |= any(a != b and mark_of(a) != mark_of(b) for a, b in pairs)
        return all(update() is not False for key in self.subjects for update in plan.updates[key])
