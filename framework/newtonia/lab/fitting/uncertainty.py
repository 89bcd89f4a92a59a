"""Standard errors from the covariance s² (JᵀJ)⁻¹, by singular value decomposition.

s is 1 where the measurements have a σ, and otherwise their scatter, √(χ² / degrees of freedom).
"""

from typing import NamedTuple

import numpy as np

from newtonia.core.jit import Flags, Floats, Table
from newtonia.lab.tolerances import DEGENERATE

INVOLVED = 1e-3  # a parameter's least share in a combination that the data leaves open


class Uncertainty(NamedTuple):
    errors: Floats  # infinite for what the data does not determine
    correlations: Table
    idle: Flags  # these change nothing
    entangled: Flags  # a change in one of these is made up for by the others
    freedom: int  # measurements, less the parameters that they determine
    scatter: float  # s


def uncertainty_of(jacobian: Table, residuals: Floats, has_sigma: bool) -> Uncertainty:
    slopes = np.linalg.norm(jacobian, axis=0)
    units = np.where(slopes > 0, slopes, 1.0)
    _, singular, directions = np.linalg.svd(jacobian / units, full_matrices=False)
    determined = singular > DEGENERATE
    spread = directions[determined] / singular[determined, None]
    covariance = spread.T @ spread
    freedom = len(residuals) - int(determined.sum())
    left_open = np.linalg.norm(directions[~determined], axis=0) > INVOLVED
    deviations = np.where(left_open, np.inf, np.sqrt(np.diag(covariance)))
    scatter = 1.0 if has_sigma else float(np.sqrt(residuals @ residuals / max(1, freedom)))
    errors = scatter * np.sqrt(np.diag(covariance)) / units
    errors[left_open | (not (has_sigma or freedom))] = np.inf
    correlations = covariance / np.outer(deviations, deviations)
    idle = slopes == 0
    return Uncertainty(errors, correlations, idle, left_open & ~idle, freedom, scatter)
