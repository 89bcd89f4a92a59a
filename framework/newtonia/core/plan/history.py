"""Reading and writing the history: what solvers carry from step to step, as `Plan.keep` lists."""

from typing import Any

import numpy as np

from newtonia.core.base.errors import SceneError
from newtonia.core.plan.plan import Plan

History = dict[str, Any]


def read_history(plan: Plan, only_inherited: bool = False) -> History:
    history = {}
    for name, (record, field, inherit, _) in plan.kept.items():
        if inherit or not only_inherited:
            value = getattr(record, field)
            history[name] = value.copy() if isinstance(value, np.ndarray) else value
    return history


def write_history(plan: Plan, history: History, only_inherited: bool = False) -> None:
    for name, (record, field, inherit, by_id) in plan.kept.items():
        if name not in history or (only_inherited and not inherit):
            continue
        value, present = history[name], getattr(record, field)
        if np.ndim(value) != np.ndim(present):
            raise SceneError(f"The stored {name} does not fit this world.")
        if not isinstance(value, np.ndarray):
            setattr(record, field, value)
        elif by_id:
            if value.shape[1] != present.shape[1]:
                raise SceneError(f"The stored {name} does not fit this world.")
            rows = plan.state.ids.searchsorted(value[:, 0]).clip(max=len(present) - 1)
            alive = plan.state.ids[rows] == value[:, 0]
            present[rows[alive]] = value[alive]
        elif value.shape == present.shape and present.flags.writeable:
            present[...] = value
        else:
            setattr(record, field, value.copy())
