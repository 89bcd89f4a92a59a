"""`Problem`: the model and the measurements, as weighted residuals r = (y − model) / σ."""

import reprlib
import warnings
from collections.abc import Callable, Mapping
from time import process_time
from typing import Any

import numpy as np

from newtonia.core.base import checks
from newtonia.core.base.errors import SceneError, SimulationError, suggestion
from newtonia.core.jit import Floats
from newtonia.lab.tolerances import EXACT, NOISE
from newtonia.measure.sweep import require_keywords

# How a scene or a formula says that it cannot take some values. Other errors are the script's own.
REFUSALS = (ValueError, ArithmeticError, SimulationError)


class Problem:
    def __init__(
        self, model: Callable[..., Any], measured: Any, guess: Any, sigma: Any, bounds: Any
    ) -> None:
        if not isinstance(guess, Mapping) or not guess:
            raise SceneError(
                f'The guess must name each parameter, as in {{"drag": 0.01}}, not {guess!r}.'
            )
        require_keywords(model, guess, "The model")
        self.model = model
        self.names = list(guess)
        self.guess = np.array([checks.number(guess[n], f"The guess for {n}") for n in self.names])
        self.low, self.high = limits_of(bounds, self.names, self.guess)
        self.measured = as_numbers(measured, "The measurements")
        self.used = ~np.isnan(self.measured)
        require_enough(self.measured[self.used], len(self.names))
        self.has_sigma = sigma is not None
        self.sigma = sigma_of(sigma if self.has_sigma else 1.0, self.measured)
        self.weighted = (self.measured / self.sigma)[self.used]
        self.size = float(np.linalg.norm(self.weighted))
        deviations = (self.measured - self.measured[self.used].mean()) / self.sigma
        self.spread = float(np.linalg.norm(deviations[self.used]))
        self.costs: list[float] = []  # of each trial, in seconds

    def predict(self, values: Floats) -> Floats:
        given = self.model(**dict(zip(self.names, values.tolist(), strict=True)))
        predicted = as_numbers(given, "What the model returns")
        if predicted.ndim and predicted.shape != self.measured.shape:
            raise SceneError(
                f"The model gives an array of shape {predicted.shape}, and the measurements have "
                f"the shape {self.measured.shape}. Give one number for each measurement, the "
                'empty ones too: record the model at `data["time"]`.'
            )
        return np.broadcast_to(predicted, self.measured.shape).copy()

    def residuals(self, values: Floats) -> Floats:
        residuals: Floats = self.weighted - (self.predict(values) / self.sigma)[self.used]
        return residuals

    def attempt(self, values: Floats) -> Floats | None:
        """The residuals, or None where the model refuses these values or gives no number."""
        if not ((self.low <= values) & (values <= self.high)).all():
            return None
        with warnings.catch_warnings(), np.errstate(all="ignore"):
            warnings.simplefilter("ignore")  # a trial's warnings say nothing of the result
            started = process_time()
            try:
                residuals = self.residuals(values)
            except REFUSALS:
                return None
            finally:
                self.costs.append(process_time() - started)
            return residuals if np.isfinite(residuals @ residuals) else None

    def first_residuals(self) -> Floats:
        """Here an error is the user's to see."""
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            residuals = self.residuals(self.guess)
            again = self.residuals(self.guess)
            if not np.isfinite(residuals @ residuals):
                raise SceneError(
                    "With the guess, the model gives NaN or an infinite number where there is a "
                    "measurement. Start from values at which it works."
                )
        if np.linalg.norm(again - residuals) > EXACT * (self.size + np.linalg.norm(residuals)):
            raise SceneError(
                "The model gives other numbers when it is called again with the same values. "
                "Build the world inside the function, and seed any random numbers there."
            )
        return residuals

    def is_exact(self, residuals: Floats) -> bool:
        """As with made-up data that has no noise."""
        return bool(np.linalg.norm(residuals) <= EXACT * self.spread + 10 * NOISE * self.size)


def as_numbers(given: Any, label: str) -> Floats:
    try:
        if given is None or isinstance(given, str | Mapping) or np.iscomplexobj(given):
            raise TypeError
        return np.ma.filled(np.ma.array(given, float, copy=True), np.nan)
    except (TypeError, ValueError):
        hint = ' Pick one column, as in `["y"]`.' * isinstance(given, Mapping)
        raise SceneError(
            f"{label} must be an array of numbers, not {reprlib.repr(given)}.{hint}"
        ) from None


def require_enough(measured: Floats, parameters: int) -> None:
    if np.isinf(measured).any():
        raise SceneError("A measurement is infinite. Set it to NaN, which leaves it out.")
    if len(measured) < parameters:
        raise SceneError(
            f"{parameters} parameters need at least as many measurements, and there are "
            f"{len(measured)}. Measure more, or fix some of the parameters."
        )


def sigma_of(given: Any, measured: Floats) -> Floats:
    sigma = as_numbers(given, "`sigma`")
    try:
        sigma = np.broadcast_to(sigma, measured.shape)
    except ValueError:
        raise SceneError(
            f"`sigma` has the shape {sigma.shape}, and the measurements have {measured.shape}. "
            "Give one uncertainty for all, or one for each."
        ) from None
    used = sigma[~np.isnan(measured)]
    if len(wrong := used[~(np.isfinite(used) & (used > 0))]):
        raise SceneError(f"Each measurement's `sigma` must be greater than zero, not {wrong[0]}.")
    return np.where(np.isnan(measured), 1.0, sigma)


def limits_of(bounds: Any, names: list[str], guess: Floats) -> tuple[Floats, Floats]:
    limits = np.tile([-np.inf, np.inf], (len(names), 1))
    if bounds is not None and not isinstance(bounds, Mapping):
        raise SceneError(f'`bounds` goes by name, as in {{"drag": (0, None)}}, not {bounds!r}.')
    for name, given in (bounds or {}).items():
        if name not in names:
            raise SceneError(f"There is no parameter {name!r} to bound. {suggestion(name, names)}")
        if not np.iterable(given) or len(ends := list(given)) != 2:
            raise SceneError(f"The bounds of {name} must be (low, high), not {given!r}.")
        k = names.index(name)
        for side, end in enumerate(ends):
            if end is not None and end != limits[k, side]:
                limits[k, side] = checks.number(end, f"Each bound of {name}")
        if not limits[k, 0] < limits[k, 1]:
            raise SceneError(
                f"The bounds of {name} must run from low to high, not {given!r}. To hold it at "
                "one value, leave it out of the guess."
            )
        if not limits[k, 0] <= guess[k] <= limits[k, 1]:
            raise SceneError(f"The guess for {name}, {guess[k]:g}, must be within {given!r}.")
    return limits[:, 0].copy(), limits[:, 1].copy()
