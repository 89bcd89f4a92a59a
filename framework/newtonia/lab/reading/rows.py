"""A run's rows as numbers. A row that is no measurement is left out, and a warning says so."""

import re
from typing import NamedTuple

import numpy as np

from newtonia.core.base.errors import SceneError, warn
from newtonia.core.jit import Flags, Floats, Ints
from newtonia.lab.reading.alignment import require_aligned
from newtonia.lab.reading.cells import Texts
from newtonia.lab.reading.clocks import CLOCK
from newtonia.lab.reading.names import Heading, time_rank
from newtonia.lab.reading.numbers import NumberReader, Unread, is_number, without_unit
from newtonia.lab.reading.runs import Run

SUMMARY = re.compile(
    r"\W*(mean|average|avg|median|(grand |sub)?totals?|sum|count|min(imum)?|max(imum)?|"
    r"st(d|andard)?\.? ?(dev|deviation|error)|std|sd|mittel(wert)?|durchschnitt|summe|gesamt|"
    r"moyenne|somme|media|promedio|gemiddelde|ø|⌀|σ)( values?)?\W*",
    re.I,
)
LONGEST_FOOTER = 20  # rows
ROWS_NAMED = 5  # in a warning


class Column(NamedTuple):
    at: int  # in the table
    heading: Heading
    values: Floats
    odd: Flags  # the cells that hold text


class Body:
    """The rows below the headings. `numeric` are the columns that hold numbers or nothing."""

    def __init__(self, run: Run, decimal: str | None) -> None:
        self.run = run
        self.cells = run.cells
        self.first = run.headings.first_row
        require_aligned(run.cells, run.headings)
        columns = self.read_columns(decimal)
        self.with_numbers = np.any([~np.isnan(column.values) for column in columns], axis=0)
        self.labelled = np.any([column.odd for column in columns], axis=0)
        self.summaries = self.find_summaries()
        self.numeric = [column for column in columns if self.is_numeric(column)]
        self.worded = {  # the other columns, with their first text
            c.heading: self.quote(int(c.odd.argmax()), c)
            for c in columns
            if self.is_headed(c) and not self.is_numeric(c)
        }
        if not any(time_rank(column.heading) == 2 for column in self.numeric):
            self.require_clear_time(columns)

    @property
    def texts(self) -> Texts:
        return self.cells.texts[self.first :]

    def read_columns(self, decimal: str | None) -> list[Column]:
        headings = self.run.headings.texts
        used = [k for k in self.run.columns if headings[k] or (self.texts[:, k] != "").any()]
        unread = [self.unread(k) for k in used]
        reader = NumberReader(unread, self.cells.separator, decimal, self.place)
        mark = self.cells.mark
        has_bulk = mark and any(len(column.rows) < len(self.texts) for column in unread)
        if has_bulk and not reader.is_always_decimal(mark):
            self.cells = self.cells.without_bulk()
            return self.read_columns(decimal)
        columns = []
        for index, (k, (rows, _, unit)) in enumerate(zip(used, unread, strict=True)):
            values = self.cells.numbers[self.first :, k].copy()
            odd = np.zeros(len(values), bool)
            values[rows], odd[rows] = reader.read(index)
            heading = self.run.columns[k]
            columns.append(Column(k, heading._replace(unit=unit or heading.unit), values, odd))
        return columns

    def unread(self, column: int) -> Unread:
        texts, unit = without_unit(self.texts[:, column], self.run.columns[column].unit)
        rows = np.flatnonzero(np.isnan(self.cells.numbers[self.first :, column]))
        return Unread(rows, texts[rows].tolist(), unit)

    def require_clear_time(self, columns: list[Column]) -> None:
        for column in (c for c in columns if time_rank(c.heading) == 2 and c.odd.any()):
            row = int(column.odd.argmax())
            if CLOCK.fullmatch(text := self.texts[row, column.at].strip()):
                name = column.heading.name
                raise SceneError(
                    f"{self.place(row)}: is {text} in minutes and seconds, or in hours and "
                    f"minutes? Head that column `{name} (min:s)` or `{name} (h:min)`."
                )

    def place(self, row: int) -> str:
        return self.cells.place(self.first + row)

    def is_headed(self, column: Column) -> bool:
        return bool(self.run.headings.texts[column.at])

    def is_numeric(self, column: Column) -> bool:
        rows = self.with_numbers & ~self.summaries
        numbers = (~np.isnan(column.values[rows])).sum()
        words = column.odd[rows].sum()
        if self.is_headed(column):
            return bool(numbers >= words)
        return bool(numbers > rows.sum() / 2 and not words)  # else a sum or a note at the side

    def find_summaries(self) -> Flags:
        """Rows that say "mean" or the like, and the numbers below such a word that stands alone."""
        found = np.zeros(len(self.texts), bool)
        filled = np.flatnonzero(self.with_numbers | self.labelled)
        for row in filled[-LONGEST_FOOTER:]:
            if any(map(SUMMARY.fullmatch, self.texts[row, list(self.run.columns)])):
                found[row] = True
                later = filled[(filled > row) & self.with_numbers[filled]]
                found[later] = not self.with_numbers[row] and len(later) == 1
        # Among measurements, such a word is a note: "max".
        measured = np.flatnonzero(self.with_numbers & ~found & ~self.labelled)
        found[: measured.max(initial=0)] = False
        return found

    def kept_rows(self) -> Ints:
        odd = np.any([column.odd for column in self.numeric], axis=0)
        numbers = np.any([~np.isnan(column.values) for column in self.numeric], axis=0)
        left_out = self.summaries | (self.labelled & ~numbers)
        left_out |= self.footer(numbers & ~odd & ~self.summaries)
        for row in np.flatnonzero(odd & ~left_out).tolist():
            if not self.texts[row, 0].lstrip().startswith("#"):
                self.refuse(row)
            left_out[row] = True
        above = [row for row in range(self.run.headings.row) if self.looks_measured(row)]
        self.mention([*above, *(self.first + np.flatnonzero(left_out)).tolist()])
        return np.flatnonzero(numbers & ~left_out)

    def footer(self, clean: Flags) -> Flags:
        """Rows with a label after the last clean one; and a last one, set apart, with no time."""
        found = np.zeros(len(clean), bool)
        last = np.flatnonzero(clean).max(initial=0)
        for row in last + 1 + np.flatnonzero(self.labelled[last + 1 :]):
            words = [self.texts[row, column.at] for column in self.numeric if column.odd[row]]
            found[row] = not words or bool(re.match(r"\W*[^\W\d](?![.,]?\d)", words[0]))
        times = [column.values for column in self.numeric if time_rank(column.heading)]
        if times and last and not self.with_numbers[last - 1]:
            gaps = np.isnan(times[0][clean])
            found[last] = gaps[-1] and not gaps[:-1].any()
        return found

    def looks_measured(self, row: int) -> bool:
        return all(is_number(self.cells.texts[row, column.at]) for column in self.numeric)

    def refuse(self, row: int) -> None:
        column = next(column for column in self.numeric if column.odd[row])
        raise SceneError(f"{self.quote(row, column)} Correct that cell, or empty it.")

    def quote(self, row: int, column: Column) -> str:
        text = self.texts[row, column.at].strip()[:40]
        return f"{self.place(row)}: {text!r} under {column.heading.text!r} is not a number."

    def mention(self, rows: list[int]) -> None:
        if rows:
            word = "line" if self.cells.separator else "row"
            texts = {k: " ".join(filter(None, self.cells.row(k)))[:40] for k in rows[:ROWS_NAMED]}
            named = "; ".join(f"{word} {self.cells.lines[k]}, {texts[k]!r}" for k in texts)
            more = f"; and {len(rows) - ROWS_NAMED:,} more" * (len(rows) > ROWS_NAMED)
            warn(f"Left out of {self.cells.source}, as no measurement: {named}{more}.")
