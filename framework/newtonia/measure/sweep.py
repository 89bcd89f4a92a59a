"""`sweep`: running one experiment for every combination of its settings."""

import inspect
import itertools
import math
import os
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Executor
from functools import partial
from typing import Any

import numpy as np

from newtonia.core.base.errors import SceneError, suggestion, warn
from newtonia.core.base.tolerances import MOST_RUNS
from newtonia.core.jit import Floats, Ints
from newtonia.measure.figures import add_legend, present, stacked_panels
from newtonia.measure.parallel import run_all
from newtonia.measure.recording import numbers_of
from newtonia.measure.table import Table

Choice = dict[str, Any]
ROWS_PRINTED = 20


def sweep(
    experiment: Callable[..., Any], executor: Executor | None = None, **values: Any
) -> "Sweep":
    """`experiment(**one_choice)` for every combination of the values. By default, on every core.

        table = sweep(throw, angle=np.linspace(0.1, 1.5, 15), drag=[0, 0.01])

    The table has a column for each setting, and one called "result". An experiment that gives a
    dict gets a column for each key instead. A run that fails has no row: it is in `.failures`.
    """
    options = {name: options_of(name, given) for name, given in values.items()}
    require_sound(experiment, options)
    choices = [dict(zip(options, one, strict=True)) for one in itertools.product(*options.values())]
    outcome = run_all(partial(chosen_run, experiment), choices, executor, "Sweep")
    failures = [(choices[index], error) for index, error in outcome.failures.items()]
    if failures:
        choice, first = failures[0]
        cause = f"The run with {as_keywords(choice)} raised {type(first).__name__}: {first}"
        if len(failures) == len(choices):
            raise outcome.as_error(f"Every run of the sweep failed. {cause}") from first
        warn(
            f"{len(failures)} of {len(choices)} runs failed, and have no row in the table. "
            f"Its `.failures` lists them. {cause}"
        )
    kept = [index for index in range(len(choices)) if index not in outcome.failures]
    return Sweep([choices[k] for k in kept], [outcome.results[k] for k in kept], failures)


def options_of(name: str, given: Any) -> list[Any]:
    """A single value goes to every run."""
    if isinstance(given, str | Mapping) or not (isinstance(given, Iterable) and np.iterable(given)):
        return [given]
    if not (options := list(itertools.islice(given, MOST_RUNS + 1))):
        raise SceneError(f"`{name}` has no values to try. Give it at least one.")
    return [option.item() if isinstance(option, np.generic) else option for option in options]


def require_sound(experiment: Any, options: dict[str, list[Any]]) -> None:
    if not options:
        raise SceneError("sweep needs values to try, as in `sweep(throw, angle=[0.5, 0.7])`.")
    require_keywords(experiment, options, "The experiment")
    if math.prod(map(len, options.values())) > MOST_RUNS:
        raise SceneError(f"A sweep has at most {MOST_RUNS:,} combinations. Try fewer values.")


def require_keywords(function: Any, names: Iterable[str], label: str) -> None:
    """That the function can be called with just these names."""
    if not callable(function):
        raise SceneError(f"{label} must be a function of {', '.join(names)}, not {function!r}.")
    try:
        signature = inspect.signature(function)
        signature.bind_partial(**dict.fromkeys(names))
    except ValueError:  # a built-in that does not tell its signature
        return
    except TypeError as error:
        wrong = next((name for name in names if name not in signature.parameters), "")
        raise SceneError(f"{label} {error}. {suggestion(wrong, signature.parameters)}") from None
    try:
        signature.bind(**dict.fromkeys(names))
    except TypeError as error:
        raise SceneError(f"{label} is {error}. Give that a value too.") from None


def chosen_run(experiment: Callable[..., Any], choice: Choice) -> dict[str, Any]:
    """The result's columns. A component is read here, while its world is at hand."""
    result = experiment(**choice)
    if hasattr(result, "_asdict"):
        result = result._asdict()
    named = result if isinstance(result, Mapping) else {"result": result}
    return {
        f"result {name}" if name in choice else str(name): numbers_of(value)
        for name, value in named.items()
    }


def as_keywords(choice: Choice) -> str:
    return ", ".join(f"{name}={brief(value)}" for name, value in choice.items())


def brief(value: Any) -> str:
    return f"{value:.6g}" if isinstance(value, float) else str(value)


def as_column(values: list[Any]) -> Floats:
    """Numbers where they are all numbers of one shape, with NaN for None; else the objects."""
    try:
        shape = next((np.shape(value) for value in values if value is not None), ())
        column = np.array([np.full(shape, np.nan) if v is None else v for v in values])
        if column.dtype.kind in "biuf":
            return column
    except ValueError:  # they differ in shape
        pass
    return np.fromiter(values, object, len(values))


class Sweep(Table):
    """A row for each run that finished, with its settings and its results.

    `failures` has (settings, error) for each run that did not.
    """

    def __init__(
        self,
        choices: list[Choice],
        results: list[dict[str, Any]],
        failures: list[tuple[Choice, BaseException]],
    ) -> None:
        rows = [choice | result for choice, result in zip(choices, results, strict=True)]
        names = dict.fromkeys(name for row in rows for name in row)
        super().__init__({name: as_column([row.get(name) for row in rows]) for name in names}, {})
        self._settings = list(choices[0])
        self.failures = failures

    def __repr__(self) -> str:
        columns = [
            [label, *map(brief, values[:ROWS_PRINTED].tolist())]
            for name in self
            for label, values in self._columns(name)[:3]
        ]
        padded = [[cell.rjust(max(map(len, column))) for cell in column] for column in columns]
        lines = ["  ".join(row) for row in zip(*padded, strict=True)]
        lines += [f"… {self._row_count()} rows in all"] * (self._row_count() > ROWS_PRINTED)
        lines += [f"Failed runs: {len(self.failures)}"] * bool(self.failures)
        return "\n".join(lines)

    def plot(self, *names: str, path: str | os.PathLike[str] | None = None) -> Any:
        """Plot results (by default all) against the setting that has the most values, with a
        curve for each combination of the others. Gives the matplotlib figure.

        It is written to `path` if that is given, and otherwise shown where there is a screen.
        """
        results = [name for name in self if name not in self._settings]
        names = names or tuple(name for name in results if self[name].dtype != object)
        if not names or any(self[name].dtype == object for name in names):
            raise SceneError("Only numbers can be plotted. Have the experiment return a number.")
        across, x, curves = self._curves()
        figure, axes = stacked_panels(*[max(2, 3.5 / len(names))] * len(names))
        for name, axis in zip(names, axes, strict=True):
            lines = []
            labels = []
            columns = self._columns(name)
            for (label, y), (others, rows) in itertools.product(columns, curves.items()):
                lines += axis.plot(x[rows], y[rows], marker="o", markersize=4)
                labels.append(f"{label} {others}".strip() if len(columns) > 1 else others)
            axis.set_ylabel(self._with_unit(name, name), parse_math=False)
            add_legend(axis, lines, labels)
        axes[-1].set_xlabel(self._with_unit(across, across), parse_math=False)
        return present(figure, path)

    def _curves(self) -> tuple[str, Any, dict[str, Ints]]:
        """The setting along the axis, its values, and each curve's rows by its label."""
        texts = {name: list(map(str, self[name].tolist())) for name in self._settings}
        counts = {name: len(set(texts[name])) for name in texts}
        plain = {name: self[name].ndim == 1 and self[name].dtype != object for name in texts}
        across = max(texts, key=lambda name: (plain[name] and counts[name] > 1, counts[name]))
        others = [name for name in texts if name != across and counts[name] > 1]
        order = (
            np.argsort(self[across], kind="stable")
            if plain[across]
            else np.arange(self._row_count())
        )
        curves: dict[tuple[str, ...], list[int]] = {}
        for row in order.tolist():
            curves.setdefault(tuple(texts[name][row] for name in others), []).append(row)
        labelled = {
            as_keywords({name: self[name][rows[0]] for name in others}): np.array(rows)
            for rows in curves.values()
        }
        return across, self[across] if plain[across] else np.array(texts[across]), labelled
