"""`Recording`: the table of samples that `record` gives, with output to CSV, pandas and plots."""

import csv
import os
import re
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from newtonia.core.base.errors import NotFound, SceneError, suggestion
from newtonia.core.base.files import as_path, atomic_write
from newtonia.core.jit import Floats

SEPARATORS = {".": ",", ",": ";"}  # by the decimal mark


class Recording(Mapping[str, Floats]):
    """`recording["time"]` and each quantity by name, as arrays with one row per sample."""

    def __init__(self, series: dict[str, Floats], units: dict[str, str]) -> None:
        self._series = series
        self.units = units

    def __getitem__(self, name: str) -> Floats:
        if name not in self._series:
            raise NotFound(f"Nothing was recorded as {name!r}. {suggestion(name, self._series)}")
        return self._series[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._series)

    def __len__(self) -> int:
        return len(self._series)

    def __repr__(self) -> str:
        return f"<Recording of {', '.join(self)}: {len(self['time'])} samples>"

    def _columns(self, name: str) -> list[tuple[str, Floats]]:
        """A vector r becomes r.x, r.y and r.z; any other array r[0], r[1] and so on."""
        values = self[name]
        if values.ndim == 1:
            return [(name, values)]
        columns = []
        for *outer, last in np.ndindex(values.shape[1:]):
            end = f".{'xyz'[last]}" if values.shape[-1] in (2, 3) else f"[{last}]"
            label = name + "".join(f"[{index}]" for index in outer) + end
            columns.append((label, values[:, *outer, last]))
        return columns

    def _with_unit(self, label: str, name: str) -> str:
        return f"{label} ({self.units[name]})" if self.units.get(name) else label

    def to_csv(self, path: str | os.PathLike[str], *, decimal: str = ".") -> None:
        """Write one row per sample, under headings such as "time (s)". NaN is an empty cell.

        With `decimal=","` semicolons separate the cells, as Excel expects in most of Europe.
        """
        if decimal not in tuple(SEPARATORS):
            raise SceneError(f'`decimal` must be "." or ",", not {decimal!r}.')
        separator = SEPARATORS[decimal]
        columns = [(self._with_unit(label, n), v) for n in self for label, v in self._columns(n)]
        rows = np.column_stack([values for _, values in columns])
        # Without the byte-order mark, Excel garbles a heading such as θ.
        with atomic_write(path) as draft, draft.open("w", newline="", encoding="utf-8-sig") as file:
            writer = csv.writer(file, delimiter=separator)
            writer.writerow([as_text(heading, separator) for heading, _ in columns])
            writer.writerows([as_cell(x, decimal) for x in row.tolist()] for row in rows)

    def to_pandas(self) -> Any:
        """A DataFrame with one row per sample. It needs pandas."""
        try:
            import pandas
        except ImportError:
            raise ImportError("to_pandas needs pandas. Install it: pip install pandas") from None
        labels, values = zip(*(c for name in self for c in self._columns(name)), strict=True)
        return pandas.DataFrame(np.column_stack(values), columns=labels)

    def plot(self, *names: str, path: str | os.PathLike[str] | None = None) -> Any:
        """Plot quantities (by default all) against time. Gives the matplotlib figure.

        It is written to `path` if that is given, and otherwise shown where there is a screen.
        """
        from matplotlib import pyplot

        names = names or tuple(name for name in self if name != "time")
        if not names:
            raise SceneError("Only the time was recorded. Give record a quantity: y=lambda: ...")
        panels = [(name, self._columns(name)) for name in names]
        size = (7, 1 + 2 * len(names))
        figure, axes = pyplot.subplots(
            len(names), sharex=True, squeeze=False, figsize=size, layout="constrained"
        )
        for (name, columns), axis in zip(panels, axes[:, 0], strict=True):
            lines = [axis.plot(self["time"], values)[0] for _, values in columns]
            axis.set_ylabel(self._with_unit(name, name), parse_math=False)
            axis.grid(alpha=0.3)
            if 1 < len(columns) <= 9:
                axis.legend(lines, [label.removeprefix(name).lstrip(".") for label, _ in columns])
        axes[-1, 0].set_xlabel(self._with_unit("time", "time"))
        if path is not None:
            with atomic_write(path) as draft:
                figure.savefig(draft, format=as_path(path).suffix[1:].lower() or "png")
        elif figure.canvas.required_interactive_framework:
            pyplot.show()
        pyplot.close(figure)  # a notebook shows the returned figure, and would otherwise show two
        return figure


def as_cell(number: float, decimal: str) -> str:
    return "" if number != number else repr(number).replace(".", decimal)


def as_text(heading: str, separator: str) -> str:
    """Keep a spreadsheet from running a heading as a formula, wherever it splits the line.

    Quotes do not help: one that expects another separator takes them for plain text.
    """
    others = ",;\t\r\n".replace(separator, "")
    return re.sub(rf'(^|[{others}])(?=[\s"]*[-=+@])', r"\1'", heading)
