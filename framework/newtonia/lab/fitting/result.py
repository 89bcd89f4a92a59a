"""`Fit`: the best values with their errors, printed and plotted."""

import math
import os
from typing import Any

import attrs
import numpy as np

from newtonia.core.base.errors import SceneError
from newtonia.core.base.printing import printable
from newtonia.core.jit import Floats
from newtonia.lab.fitting.problem import as_numbers
from newtonia.measure.figures import present, stacked_panels

MOST_DIGITS = 12
PLAIN_POWERS = range(-4, 6)  # of ten, for which a number is written without an exponent


@attrs.frozen(eq=False, repr=False)
class Fit:
    """`values` and `errors` go by name; an error is one standard deviation.

    `residuals` is measured − model, with NaN where the measurement is. `chi_squared` is the sum of
    (residual / sigma)², with a sigma of 1 if none was given. `notes` are its printed remarks.
    """

    values: dict[str, float]
    errors: dict[str, float]
    residuals: Floats
    chi_squared: float
    converged: bool
    notes: tuple[str, ...]
    _measured: Floats
    _predicted: Floats
    _sigma: Floats | None
    _freedom: int

    def __repr__(self) -> str:
        count = int((~np.isnan(self._measured)).sum())
        if self._sigma is not None:
            quality = f"χ² = {self.chi_squared:.4g} for {self._freedom} degrees of freedom"
        else:
            scatter = math.sqrt(self.chi_squared / max(1, self._freedom))
            quality = f"{count} measurements scatter by {scatter:.2g} about the model"
        return printable("\n".join([*self._lines(), quality, *self.notes]))

    def _lines(self) -> list[str]:
        return [f"{name} = {with_error(x, self.errors[name])}" for name, x in self.values.items()]

    def plot(self, against: Any = None, *, path: str | os.PathLike[str] | None = None) -> Any:
        """The measurements and the model, over their residuals. Gives the matplotlib figure.

        `against` has a number for each measurement, such as its time; by default they are counted.
        The figure is written to `path` if that is given, or else shown where there is a screen.
        """
        shape = self._measured.shape or (1,)
        x = np.arange(max(shape)) if against is None else as_numbers(against, "`against`")
        if x.ndim != 1 or len(x) not in shape:
            raise SceneError(
                f"`against` must have one number for each of the {max(shape)} measurements, and "
                f"has the shape {x.shape}."
            )
        order = np.argsort(x)

        def curves(values: Any) -> Any:
            along = np.moveaxis(np.broadcast_to(values, shape), shape.index(len(x)), 0)
            return along[order].reshape(len(x), -1).T

        figure, (top, bottom) = stacked_panels(3, 1.3)
        arrays = self._measured, self._predicted, 0 if self._sigma is None else self._sigma
        for k, (measured, model, sigma) in enumerate(zip(*map(curves, arrays), strict=True)):
            style = {"fmt": "o", "color": f"C{k}", "markersize": 3, "elinewidth": 0.8}
            style["yerr"] = None if self._sigma is None else sigma
            points = top.errorbar(x[order], measured, **style)
            (line,) = top.plot(x[order], model, color="black", linewidth=1, zorder=3)
            bottom.errorbar(x[order], measured - model, **style)
        top.legend([points, line], ["measured", "model"])
        title = self._lines() + ["(not converged)"] * (not self.converged)
        rows = ("     ".join(title[k : k + 2]) for k in range(0, len(title), 2))
        top.set_title("\n".join(rows), fontsize="medium", parse_math=False)
        bottom.axhline(0, color="black", linewidth=1)
        bottom.set_ylabel("measured − model")
        return present(figure, path)


def with_error(value: float, error: float) -> str:
    """The error to two significant digits, and the value to the same place."""
    if not math.isfinite(error):
        return f"{value:.4g} ± ∞"
    if not error:
        return f"{value:.{MOST_DIGITS}g} ± 0"
    power = power_of(max(abs(value), error), MOST_DIGITS)
    place = power_of(error, 2) - 1
    if power - place >= MOST_DIGITS:
        return f"{value:.{MOST_DIGITS}g} ± {error:.2g}"
    value = round(value, -place) + 0.0
    error = round(error, -place)
    if power in PLAIN_POWERS:
        return f"{value:.{max(0, -place)}f} ± {error:.{max(0, -place)}f}"
    decimals = max(0, power - place)
    return f"({value / 10**power:.{decimals}f} ± {error / 10**power:.{decimals}f})e{power}"


def power_of(number: float, digits: int) -> int:
    """Of ten, once the number is rounded to so many digits."""
    return int(f"{number:.{digits - 1}e}".partition("e")[2])
