"""`Table` and `Recording`: named columns, with output to CSV, pandas and plots."""

import csv
import io
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from newtonia.core.base.errors import NotFound, SceneError, suggestion
from newtonia.core.base.files import atomic_write
from newtonia.core.jit import Floats
from newtonia.measure.extras import lab_library
from newtonia.measure.figures import add_legend, present, stacked_panels

SEPARATORS = {".": ",", ",": ";"}  # by the decimal mark
ROWS_AT_ONCE = 10_000  # that are turned into text


class Table(Mapping[str, Floats]):
    """Arrays by name, all with the same number of rows."""

    def __init__(self, series: dict[str, Floats], units: dict[str, str]) -> None:
        self._series = series
        self.units = units

    def __getitem__(self, name: str) -> Floats:
        if name not in self._series:
            raise NotFound(f"There is no column {name!r}. {suggestion(name, self._series)}")
        return self._series[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._series)

    def __len__(self) -> int:
        return len(self._series)

    def _row_count(self) -> int:
        return len(next(iter(self._series.values())))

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
        """Write the rows under headings such as "time (s)". NaN is an empty cell.

        With `decimal=","` semicolons separate the cells, as Excel expects in most of Europe.
        """
        if decimal not in tuple(SEPARATORS):
            raise SceneError(f'`decimal` must be "." or ",", not {decimal!r}.')
        columns = [(self._with_unit(label, n), v) for n in self for label, v in self._columns(n)]
        # Without the byte-order mark, Excel garbles a heading such as θ.
        with atomic_write(path) as draft, draft.open("w", newline="", encoding="utf-8-sig") as file:
            file.write(csv_lines([[heading for heading, _ in columns]], decimal))
            for start in range(0, self._row_count(), ROWS_AT_ONCE):
                parts = (values[start : start + ROWS_AT_ONCE].tolist() for _, values in columns)
                file.write(csv_lines(zip(*parts, strict=True), decimal))

    def to_pandas(self) -> Any:
        """A DataFrame with the same rows. It needs pandas."""
        labels, values = zip(*(c for name in self for c in self._columns(name)), strict=True)
        frame = lab_library("pandas", "to_pandas").DataFrame(dict(enumerate(values)))
        return frame.set_axis(labels, axis="columns")


class Recording(Table):
    """`recording["time"]` and each quantity by name, as arrays with one row per sample."""

    def __repr__(self) -> str:
        return f"<Recording of {', '.join(self)}: {self._row_count()} samples>"

    def plot(self, *names: str, path: str | os.PathLike[str] | None = None) -> Any:
        """Plot quantities (by default all) against time. Gives the matplotlib figure.

        It is written to `path` if that is given, and otherwise shown where there is a screen.
        """
        across = "time" if "time" in self else next(iter(self))
        names = names or tuple(name for name in self if name != across)
        if not names:
            raise SceneError(f"There is only {across} to plot. Record a quantity: y=lambda: ...")
        panels = [(name, self._columns(name)) for name in names]
        figure, axes = stacked_panels(*[2] * len(names))
        for (name, columns), axis in zip(panels, axes, strict=True):
            lines = [self._draw(axis, self[across], values) for _, values in columns]
            axis.set_ylabel(self._with_unit(name, name), parse_math=False)
            add_legend(axis, lines, [label.removeprefix(name).lstrip(".") for label, _ in columns])
        axes[-1].set_xlabel(self._with_unit(across, across), parse_math=False)
        return present(figure, path)

    def _draw(self, axis: Any, x: Floats, y: Floats) -> Any:
        return axis.plot(x, y)[0]


def csv_lines(rows: Iterable[Iterable[Any]], decimal: str) -> str:
    writer = csv.writer(lines := io.StringIO(), delimiter=SEPARATORS[decimal])
    writer.writerows([as_cell(value, decimal) for value in row] for row in rows)
    return lines.getvalue()


def as_cell(value: Any, decimal: str) -> str:
    if isinstance(value, float | int | np.number):
        return "" if value != value else str(value).replace(".", decimal)
    return "" if value is None else as_text(str(value), SEPARATORS[decimal])


def as_text(text: str, separator: str) -> str:
    """Keep a spreadsheet from running text as a formula, wherever it splits the line.

    Quotes do not help: one that expects another separator takes them for plain text.
    """
    others = ",;\t\r\n".replace(separator, "")
    return re.sub(rf'(^|[{others}])(?=[\s"]*[-=+@])', r"\1'", text)
