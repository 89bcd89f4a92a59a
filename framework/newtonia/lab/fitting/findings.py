"""What must be said of a fit, in plain sentences: its faults, and milder doubts."""

from collections.abc import Iterator

import numpy as np

from newtonia.core.jit import Flags
from newtonia.lab.fitting.problem import Problem
from newtonia.lab.fitting.search import Minimum
from newtonia.lab.fitting.uncertainty import Uncertainty
from newtonia.measure.extras import lab_library

CLOSE_CORRELATION = 0.999
UNLIKELY = 1e-3  # the chance below which χ², or a pattern in the residuals, is not put down to luck
CROOKED = 0.5  # the share by which the model may miss its tangent, one error away


def faults(problem: Problem, minimum: Minimum, uncertainty: Uncertainty) -> Iterator[str]:
    """Each means that a value or its error cannot be taken as it stands."""
    if not minimum.converged or uncertainty.idle.all():
        yield (
            "The fit has not converged, so these values are only the best that it found. "
            "Start from a closer guess, and check that the model changes smoothly with them."
        )
    if uncertainty.idle.any():
        yield (
            f"The model does not change with {listed(problem, uncertainty.idle, 'or')} here, so "
            "the data cannot determine that. Leave it out of the guess, or start it elsewhere."
        )
    if uncertainty.entangled.any():
        yield (
            f"The data cannot tell {listed(problem, uncertainty.entangled)} apart: a change in one "
            "is made up for by the rest. Measure one separately, and leave it out of the guess."
        )
    for k in np.flatnonzero(minimum.sides):
        side, given = ("lower", problem.low) if minimum.sides[k] < 0 else ("upper", problem.high)
        whose = "" if np.isclose(minimum.values[k], given[k], 1e-6, 0) else ", where the model ends"
        yield (
            f"{problem.names[k]} rests on its {side} bound, {minimum.values[k]:.6g}{whose}. The "
            "data would take it further, so read it as a limit, not as a measurement."
        )
    if minimum.converged and (crooked := is_crooked(problem, minimum, uncertainty)).any():
        yield (
            "Within its error, the model does not change smoothly with "
            f"{listed(problem, crooked)}, so the errors cannot be trusted. "
            "The scene may be chaotic, or the data too rough."
        )
    if not (uncertainty.freedom or problem.has_sigma):
        yield (
            "With as many parameters as measurements, there is no scatter to take the errors "
            "from. Give `sigma`, or measure more."
        )


def is_crooked(problem: Problem, minimum: Minimum, uncertainty: Uncertainty) -> Flags:
    """The errors rest on the Jacobian, which must hold to at least one side of each value."""
    crooked = np.zeros(len(minimum.values), bool)
    if problem.is_exact(minimum.residuals):
        return crooked
    for k in np.flatnonzero(np.isfinite(uncertainty.errors)).tolist():
        slope = minimum.jacobian[:, k]
        misses = []
        step = uncertainty.scatter / np.linalg.norm(slope) * np.eye(len(crooked))[k]
        for sign in (1, -1):
            if (found := problem.attempt(minimum.values + sign * step)) is not None:
                misses.append(np.linalg.norm(found - minimum.residuals - sign * step[k] * slope))
        crooked[k] = min(misses, default=0) > CROOKED * uncertainty.scatter
    return crooked


def doubts(problem: Problem, minimum: Minimum, uncertainty: Uncertainty) -> Iterator[str]:
    if not minimum.converged:
        return
    for a, b in np.argwhere(np.triu(np.abs(uncertainty.correlations), 1) > CLOSE_CORRELATION):
        yield (
            f"The data can hardly tell {problem.names[a]} and {problem.names[b]} apart (their "
            f"correlation is {uncertainty.correlations[a, b]:.4f}). The errors allow for that."
        )
    residuals = minimum.residuals
    special = lab_library("scipy.special", "fit")
    if problem.is_exact(residuals):
        return
    chi_squared = float(residuals @ residuals)
    freedom = uncertainty.freedom
    if problem.has_sigma and freedom and special.chdtrc(freedom, chi_squared) < UNLIKELY:
        yield (
            f"χ² should be near {freedom}. Either `sigma` is too small, and the errors with it, "
            "or the model does not describe the data."
        )
    # Of independent residuals, the lag-one autocorrelation is normal, with variance 1/N.
    if autocorrelation(problem, minimum) * np.sqrt(len(residuals)) > -special.ndtri(UNLIKELY):
        yield (
            "The residuals follow a pattern, so the errors are too small. The model misses "
            "something, or the guess has led to a false minimum. Look at `.plot()`."
        )


def autocorrelation(problem: Problem, minimum: Minimum) -> float:
    """Along the measurements' longest axis."""
    laid_out = np.zeros(problem.measured.shape)
    laid_out[problem.used] = minimum.residuals
    series = np.moveaxis(np.atleast_1d(laid_out), np.argmax(laid_out.shape or 1), 0)
    return float((series[1:] * series[:-1]).sum() / (series * series).sum())


def listed(problem: Problem, which: Flags, word: str = "and") -> str:
    *others, last = (name for name, chosen in zip(problem.names, which, strict=True) if chosen)
    return f"{', '.join(others)} {word} {last}" if others else last
