"""Minimising χ² with SciPy's trust-region reflective method, in rounds.

Each round rescales the parameters, so that a unit of each changes the model alike. A trial that the
model refuses shortens the step. If one parameter alone is to blame, the limit of what the model
takes is found by bisection and becomes a bound, along which the search can go on.
"""

import itertools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from newtonia.core.jit import Floats, Ints, Table
from newtonia.lab.fitting.jacobian import Differences
from newtonia.lab.fitting.problem import Problem
from newtonia.lab.tolerances import (
    MOST_ROUNDS,
    MOST_TRIALS,
    NOISE,
    RUNAWAY,
    SETTLED,
    SLOW_TRIAL_SECONDS,
)
from newtonia.measure.extras import lab_library

BISECTIONS = 30
REFUSALS_BORNE = 3  # in one round, before their cause is looked for
DAMPING = 1e-4  # keeps the test of convergence out of directions in which J is only noise


class Minimum(NamedTuple):
    values: Floats
    residuals: Floats
    jacobian: Table
    sides: Ints  # −1 on a lower bound, 1 on an upper one
    converged: bool


class OftenRefused(Exception):
    """Ends a round. It holds the last values that were refused."""


class RanAway(Exception):
    """Ends the search."""


class Search:
    def __init__(self, problem: Problem, report: Callable[[float], None]) -> None:
        self.optimize = lab_library("scipy.optimize", "fit")
        self.problem = problem
        self.report = report
        self.differences = Differences(problem)
        # The best so far.
        self.values = problem.guess
        self.residuals = problem.first_residuals()
        self.limits = np.array([problem.low, problem.high])
        self.known: tuple[Floats, Table] | None = None  # the last Jacobian, and where it was taken
        self.trials = 0
        self.patience = REFUSALS_BORNE

    def run(self) -> Minimum:
        for _ in range(MOST_ROUNDS):
            before = self.values, self.limits.copy()
            try:
                self.descend()
            except OftenRefused as refusal:
                self.find_limits(refusal.args[0])
            except RanAway:
                return self.assess(stuck=False)
            self.drop_stale_limits()
            stuck = before[0] is self.values and bool((before[1] == self.limits).all())
            found = self.assess(stuck)
            if found.converged or stuck:
                break
        return found

    def jacobian(self, values: Floats, residuals: Floats) -> Table:
        if self.known is None or (self.known[0] != values).any():
            self.known = values, self.differences.jacobian(values, residuals)
        return self.known[1]

    def descend(self) -> None:
        """One round, in the variables u = 1 + (x − start) / unit."""
        start = self.values
        problem = self.problem
        if not self.residuals.any():
            return
        scale = max(problem.spread, float(np.linalg.norm(self.residuals)))
        slopes = np.linalg.norm(self.jacobian(start, self.residuals), axis=0)
        if not slopes.any():
            return
        # However little a parameter does, its first step is no more than about its own size.
        sizes = np.where(start == 0, np.inf, np.abs(start))
        units = np.minimum(scale / np.where(slopes > 0, slopes, scale), sizes)
        units = np.maximum(units, self.differences.steps)
        refused = 0
        latest = (start, self.residuals)

        def values_at(u: Floats) -> Floats:
            return np.clip(start + (u - 1) * units, *self.limits)  # type: ignore[no-any-return]

        def residuals_at(u: Floats) -> Floats:
            nonlocal refused, latest
            if (found := self.attempt(values := values_at(u))) is not None:
                latest = values, found
                return found / scale
            if (refused := refused + 1) >= self.patience:
                raise OftenRefused(values)
            return np.full(len(self.residuals), np.inf)

        with np.errstate(all="ignore"):
            self.optimize.least_squares(
                residuals_at,
                np.ones(len(start)),
                lambda u: self.jacobian(*latest) * units / scale,  # always at the latest trial
                bounds=1 + (self.limits - start) / units,
                ftol=1e-11,
                xtol=1e-11,
                gtol=None,
                max_nfev=MOST_TRIALS,
            )

    def attempt(self, values: Floats) -> Floats | None:
        """The residuals, if the model takes these values. Keeps the best."""
        if (values == self.values).all():
            return self.residuals
        if self.has_run_away():
            raise RanAway
        self.trials += 1
        self.report(self.trials / (self.trials + 10))
        found = self.problem.attempt(values)
        if found is not None and found @ found < self.residuals @ self.residuals:
            self.values = values
            self.residuals = found
        return found

    def has_run_away(self) -> bool:
        """From a poor guess, the search may head for an ever stiffer scene that takes hours."""
        costs = self.problem.costs
        guess = np.abs(self.problem.guess)
        sizes = np.abs(self.values)
        far = (guess > 0) & ((sizes > RUNAWAY * guess) | (sizes < guess / RUNAWAY))
        slow = min(costs[-3:], default=0) > max(
            SLOW_TRIAL_SECONDS, 2 * RUNAWAY * min(costs[:3], default=0)
        )
        return bool(far.any() and slow)

    def takes(self, k: int, value: float) -> bool:
        values = self.values.copy()
        values[k] = value
        return self.problem.attempt(values) is not None

    def find_limits(self, refused: Floats) -> None:
        culprits = [k for k, value in enumerate(refused.tolist()) if not self.takes(k, value)]
        if not culprits:  # then only shorter steps can help
            self.patience *= 3
        for k in culprits:
            good = float(self.values[k])
            bad = float(refused[k])
            side = int(bad > good)
            for _ in range(BISECTIONS):
                middle = roundest_between(good, bad)
                good, bad = (middle, bad) if self.takes(k, middle) else (good, middle)
            if good != self.limits[1 - side, k]:
                self.limits[side, k] = good

    def drop_stale_limits(self) -> None:
        """What the model takes of one parameter may have changed with the others."""
        given = np.array([self.problem.low, self.problem.high])
        for side, k in np.argwhere(self.limits != given).tolist():
            if self.takes(k, self.limits[side, k] + (2 * side - 1) * self.differences.steps[k]):
                self.limits[side, k] = given[side, k]

    def assess(self, stuck: bool) -> Minimum:
        """Converged, if the Gauss-Newton step within the bounds is small beside the errors.

        At a kink, as where a bounce passes a sample, that step never vanishes. So once no trial
        does better, it may be as large as the errors.
        """
        values = self.values
        residuals = self.residuals
        count = len(self.values)
        jacobian = self.jacobian(values, residuals)
        slopes = np.linalg.norm(jacobian, axis=0)
        units = np.where(slopes > 0, slopes, 1.0)
        scatter = float(np.linalg.norm(residuals)) / np.sqrt(max(1, len(residuals) - count))
        allowed = max(SETTLED * scatter, 10 * NOISE * self.problem.size) or 1e-300
        step: Any = self.optimize.lsq_linear(
            np.vstack([jacobian / units, DAMPING * np.eye(count)]),
            np.append(-residuals / allowed, np.zeros(count)),
            (self.limits - values) * units / allowed,
            method="bvls",
        )
        converged = bool(np.linalg.norm(jacobian / units @ step.x) <= (1 / SETTLED if stuck else 1))
        gaps = np.abs(self.limits - values) * units
        sides = np.where(slopes > 0, (gaps[1] <= allowed) * 1 - (gaps[0] <= allowed), 0)
        values = np.choose(sides + 1, [self.limits[0], values, self.limits[1]])
        if not sides.any() or (on_bounds := self.problem.attempt(values)) is None:
            values = self.values
            on_bounds = residuals
        converged |= self.problem.is_exact(residuals)
        converged &= not any(self.limit_moves(k, sides[k]) for k in np.flatnonzero(sides).tolist())
        return Minimum(values, on_bounds, jacobian, sides, converged)

    def limit_moves(self, k: int, side: int) -> bool:
        """Whether a limit that was found gives way to the other parameters, as in a < b."""
        steps = self.differences.steps
        problem = self.problem
        for other, sign in itertools.product(set(range(len(steps))) - {k}, (-1, 1)):
            moved = self.values.copy()
            moved[k] = self.limits[int(side > 0), k] + side * steps[k]
            moved[other] += sign * 100 * steps[other]
            if problem.attempt(moved) is not None:
                return True
        return False


def roundest_between(a: float, b: float) -> float:
    """A limit is mostly a round number such as 0 or 1, which plain bisection would never meet."""
    if a * b < 0:
        return 0.0
    middle = (a + b) / 2
    rounded = (float(f"{middle:.{digits}e}") for digits in range(17))
    return next(value for value in rounded if abs(value - middle) <= 0.4 * abs(b - a))
