"""The Jacobian J = ∂r/∂x by differences of second order, with a step that suits each parameter.

A step in proportion to the parameter would fail where that is near zero, or is a large offset. So
each is sized by how much it changes the model, whatever the parameter's unit.
"""

import numpy as np

from newtonia.core.jit import Floats, Table
from newtonia.lab.fitting.problem import Problem
from newtonia.lab.tolerances import NOISE, RESPONSE

MOST_RESIZINGS = 8
LARGEST_FACTOR = 1e3  # by which a step grows or shrinks at once
NEARLY_STRAIGHT = 2e-4  # the second difference, as a share of the first


class Differences:
    """Keeps each parameter's step from one Jacobian to the next."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.steps = RESPONSE * np.where(problem.guess == 0, 1.0, np.abs(problem.guess))

    def jacobian(self, values: Floats, residuals: Floats) -> Table:
        return np.column_stack([self.column(k, values, residuals) for k in range(len(values))])

    def column(self, k: int, values: Floats, residuals: Floats) -> Floats:
        """Zeros for a parameter that changes nothing."""
        problem = self.problem
        step = self.steps[k]
        found = np.zeros(len(residuals))
        noise = NOISE * (problem.size + float(np.linalg.norm(residuals)))
        wanted = max(RESPONSE * (problem.spread or problem.size or 1.0), 1e3 * noise)
        shrunk = False
        for _ in range(MOST_RESIZINGS):
            step = max(step, 64 * float(np.spacing(abs(values[k]))))
            if (quotient := self.quotient(k, step, values, residuals)) is None:
                step = step / 30
                shrunk = True
                continue
            slope, bend = quotient
            change = step * float(np.linalg.norm(slope))
            if change > noise:
                found = slope
                self.steps[k] = step
            factor = wanted / max(change, 1e-300)
            if change > 100 * noise:
                factor = min(factor, NEARLY_STRAIGHT * change / max(bend, 1e-300))
            if 0.1 < factor < (np.inf if shrunk else 30):
                break
            step *= min(max(factor, 1 / LARGEST_FACTOR), LARGEST_FACTOR)
            shrunk |= factor < 1
        return found

    def quotient(
        self, k: int, step: float, values: Floats, residuals: Floats
    ) -> tuple[Floats, float] | None:
        """The slope, and the size of the second difference. Central, or else to one side."""

        def change_at(offset: float) -> Floats | None:
            moved = values.copy()
            moved[k] += offset
            found = self.problem.attempt(moved)
            return None if found is None else found - residuals

        step = (values[k] + step) - values[k]  # one that the sum holds exactly
        up = change_at(step)
        down = change_at(-step)
        if up is not None and down is not None:
            return (up - down) / (2 * step), float(np.linalg.norm(up + down))
        near, step = (up, step) if up is not None else (down, -step)
        if near is None or (far := change_at(2 * step)) is None:
            return None
        return (4 * near - far) / (2 * step), float(np.linalg.norm(far - 2 * near))
