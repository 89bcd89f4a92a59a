"""Reading and writing the history: what solvers carry from step to step, as `Plan.keep` lists."""

from typing import Any

import numpy as np

from newtonia.core.plan.plan import Plan

History = dict[str, Any]


def read_history(plan: Plan, only_inherited: bool = False) -> History:
    history = {}
    for name, (record, field, inherit, _) in plan.kept.items():
        if inherit or not only_inherited:
            value = getattr(record, field)
            history[name] = value.copy() if isinstance(value, np.ndarray) else value
    return history


def write_history(
    plan: Plan, history: History, only_inherited: bool = False, is_exact: bool = False
) -> None:
    """`is_exact` says that it comes from a plan with the very same rows."""
    for name, (record, field, inherit, by_id) in plan.kept.items():
        if name not in history or (only_inherited and not inherit):
            continue
        value = history[name]
        if not isinstance(value, np.ndarray):
            setattr(record, field, value)
            continue
        present = getattr(record, field)
        if by_id and not is_exact:
            rows = plan.state.ids.searchsorted(value[:, 0]).clip(max=len(present) - 1)
            alive = plan.state.ids[rows] == value[:, 0]
            present[rows[alive]] = value[alive]
        elif value.shape != present.shape or not present.flags.writeable:
            setattr(record, field, value.copy())
        elif value.size:
            present[...] = value
