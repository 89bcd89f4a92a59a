"""Checking the history from a snapshot, since kernels never check an array's bounds."""

import numpy as np

from newtonia.core.base.errors import SceneError
from newtonia.core.plan.history import History
from newtonia.core.plan.plan import Plan


def require_fit(plan: Plan, history: History, exact: bool) -> None:
    """What outlives a plan may have any number of rows. The rest has the plan's very shape."""
    for name, kept in plan.kept.items():
        if name in history and (exact or kept.inherit):
            stored = np.asarray(history[name])
            present = np.asarray(getattr(kept.record, kept.field))
            first = int(kept.inherit)
            if (
                stored.ndim != present.ndim
                or stored.shape[first:] != present.shape[first:]
                or not np.can_cast(stored.dtype, present.dtype)
                or not (name not in plan.soundness or plan.soundness[name](stored))
            ):
                raise SceneError(f"The stored {name} does not fit this world. Save it again.")
