"""One result of `newtonia check`, and the test of whether two measured values agree."""

from typing import Any, Literal, NamedTuple

import numpy as np

# Differences give a slope to about 1e-9. A wrong formula is off by far more than this.
AGREEMENT = 1e-5
# Two routes to one formula differ only by rounding.
SAME = 1e-9
# The step of a difference, as a share of the bodies' typical distance, or in radians.
NUDGE = 1e-5


class Finding(NamedTuple):
    mark: Literal["ok", "note", "FAULT"]
    text: str


def agree(a: Any, b: Any, tolerance: float = AGREEMENT, noise: float = 0.0) -> bool:
    size = max(np.abs(a).max(initial=0), np.abs(b).max(initial=0))
    return bool(np.abs(a - b).max(initial=0) <= tolerance * size + noise)


def cancels(parts: Any) -> bool:
    """Whether these add up to zero, beside their own sizes."""
    return bool(np.abs(parts.sum(axis=0)).max() <= SAME * np.abs(parts).sum())
