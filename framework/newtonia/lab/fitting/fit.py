"""`fit`: the values at which a model comes closest to measurements, by least squares."""

from collections.abc import Callable, Mapping

import numpy as np
from numpy.typing import ArrayLike

from newtonia.core.base.errors import warn
from newtonia.core.base.progress import progress
from newtonia.lab.fitting.result import Fit


def fit(
    model: Callable[..., ArrayLike],
    measured: ArrayLike,
    guess: Mapping[str, float],
    sigma: ArrayLike | None = None,
    bounds: Mapping[str, tuple[float | None, float | None]] | None = None,
) -> Fit:
    """Least squares of `model(**values)` against `measured`, without its NaNs.

        best = fit(throw, data["y"], {"drag": 0.001, "speed": 5}, bounds={"drag": (0, None)})
        print(best.values["drag"], best.errors["drag"])

    guess: where each parameter starts. The search finds the minimum that is nearest to it.
    sigma: the uncertainty of all measurements or of each. With none, the errors come from the
        residuals' scatter.
    bounds: (low, high) by name, with None for an open end.

    A SceneWarning says so if the fit has not converged, if the data cannot tell parameters apart,
    or if a value rests on a bound.
    """
    from newtonia.lab.fitting import findings
    from newtonia.lab.fitting.problem import Problem
    from newtonia.lab.fitting.search import Search
    from newtonia.lab.fitting.uncertainty import uncertainty_of

    problem = Problem(model, measured, guess, sigma, bounds)
    with progress("Fitting") as report:
        minimum = Search(problem, report).run()
    uncertainty = uncertainty_of(minimum.jacobian, minimum.residuals, problem.has_sigma)
    faults = list(findings.faults(problem, minimum, uncertainty))
    predicted = problem.predict(minimum.values)  # here the scene's own warnings count
    errors = np.where(minimum.converged, uncertainty.errors, np.inf)
    best = Fit(
        values=dict(zip(problem.names, minimum.values.tolist(), strict=True)),
        errors=dict(zip(problem.names, errors.tolist(), strict=True)),
        residuals=problem.measured - predicted,
        chi_squared=float(minimum.residuals @ minimum.residuals),
        converged=minimum.converged and not uncertainty.idle.all(),
        notes=(*faults, *findings.doubts(problem, minimum, uncertainty)),
        measured=problem.measured,
        predicted=predicted,
        sigma=problem.sigma if problem.has_sigma else None,
        freedom=uncertainty.freedom,
    )
    for fault in faults:
        warn(fault)
    return best
