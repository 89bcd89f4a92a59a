"""`Measurements`: a recording from a file, whose columns answer to more than one spelling."""

import unicodedata
from collections import Counter
from typing import Any

import numpy as np

from newtonia.core.base.errors import NotFound, suggestion
from newtonia.core.jit import Floats
from newtonia.lab.reading.names import TIME_UNITS, Heading, time_rank, without_subscripts
from newtonia.measure.table import Recording

MOST_MARKERS = 500  # more points than this are plotted as a line


class Names:
    """Each column's key, and what else finds it: its name and its heading, in any letter case."""

    def __init__(
        self, headings: list[Heading], time: int | None, worded: dict[Heading, str]
    ) -> None:
        names = ["time" if k == time else heading.name for k, heading in enumerate(headings)]
        uses = Counter(names)
        self.keys = list[str]()
        for k, (name, heading) in enumerate(zip(names, headings, strict=True)):
            key = name if uses[name] == 1 or k == time else heading.text
            taken = k != time and (key == "time" or names.count(key) > 1 or key in self.keys)
            self.keys.append(f"{key} #{k + 1}" if taken else key)
        self.spellings = {
            key: {key, heading.name, heading.text, heading.long_name or key}
            for key, heading in zip(self.keys, headings, strict=True)
        }
        self.folded = {key: set(map(folded, names)) for key, names in self.spellings.items()}
        self.worded = {
            folded(text): quote
            for heading, quote in worded.items()
            for text in (heading.name, heading.text, "time" if time_rank(heading) else heading.name)
        }

    def key_of(self, name: Any) -> str:
        if name in self.spellings:
            return str(name)
        plain = folded(str(name))
        found = [key for key, spellings in self.spellings.items() if name in spellings]
        found = found or [key for key, spellings in self.folded.items() if plain in spellings]
        if len(found) == 1:
            return found[0]
        if found:
            raise NotFound(f"{name!r} may be {' or '.join(map(repr, found))}. Name one of those.")
        if plain in self.worded:
            raise NotFound(
                f"{self.worded[plain]} That column holds text, and only numbers are read."
            )
        if plain == "time":
            listed = ", ".join(map(repr, self.keys[:12]))
            raise NotFound(f"No column is clearly the time. Choose from {listed}.")
        raise NotFound(f"There is no column {name!r}. {suggestion(name, self.keys)}")


def folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", without_subscripts(name)).casefold().split())


class Units(dict[str, str]):
    """A column's unit is found as the column is."""

    names: Names

    def __missing__(self, name: str) -> str:
        return self[self.names.key_of(name)]

    def get(self, name: str, default: Any = None) -> Any:
        try:
            return self[name]
        except NotFound:
            return default


class Measurements(Recording):
    def __init__(self, columns: list[tuple[Heading, Floats]], worded: dict[Heading, str]) -> None:
        self._names = Names([heading for heading, _ in columns], time_column(columns), worded)
        by_key = dict(zip(self._names.keys, columns, strict=True))
        units = Units({key: heading.unit for key, (heading, _) in by_key.items()})
        units.names = self._names
        super().__init__({key: values for key, (_, values) in by_key.items()}, units)

    def __getitem__(self, name: str) -> Floats:
        """The columns r.x, r.y and r.z of our own CSV are also found together, as r."""
        parts = [self._series[key] for axis in "xyz" if (key := f"{name}.{axis}") in self._series]
        if len(parts) > 1 and name not in self._series:
            return np.column_stack(parts)
        return self._series[self._names.key_of(name)]

    def _draw(self, axis: Any, x: Floats, y: Floats) -> Any:
        return axis.plot(x, y, "." if len(x) <= MOST_MARKERS else "-")[0]


def time_column(columns: list[tuple[Heading, Floats]]) -> int | None:
    """The first that is named so; or else the only one in a unit of time that keeps rising."""
    ranks = [time_rank(heading) for heading, _ in columns]
    if 2 in ranks:
        return ranks.index(2)
    rising = [
        k
        for k, (heading, values) in enumerate(columns)
        if (TIME_UNITS.fullmatch(heading.unit) or ranks[k])
        and (k == 0 or not ranks[k])  # further right, T is a period or a temperature
        and (np.diff(values[~np.isnan(values)]) >= 0).all()
    ]
    return rising[0] if rising[:1] == [0] or len(rising) == 1 else None
