"""Telling apart the runs or tracks that stand side by side in a table, and picking one."""

import itertools
import re
from typing import Any, NamedTuple

from newtonia.core.base import checks
from newtonia.core.base.errors import NotFound, SceneError
from newtonia.lab.reading.cells import Cells
from newtonia.lab.reading.headings import Headings
from newtonia.lab.reading.names import GARBLED, Heading, heading_of, time_rank
from newtonia.lab.reading.numbers import is_number

VERNIER = re.compile(r"(?P<run>[^:]+):\s*(?P<rest>.+)")
PASCO = re.compile(r"(?P<rest>.+\)|.+?(?= \w+ ?#\d+$)) (?P<run>[^()]+)")
NUMBERED = re.compile(r"#\d+$")
Columns = dict[int, Heading]


class Run(NamedTuple):
    name: str
    cells: Cells
    headings: Headings
    columns: Columns


def runs_in(cells: Cells, headings: Headings) -> list[Run]:
    require_legible(cells, headings)
    columns = {
        k: heading_of(text, headings.units[k]) for k, text in enumerate(headings.texts) if text
    }
    for k, long_name in enumerate(headings.long_names):
        if k in columns:
            columns[k] = columns[k]._replace(long_name=long_name)
    groups = (
        named_in_headings(columns) or named_above(columns, cells, headings) or repeated(columns)
    )
    if len(groups) > 1:
        return [Run(f"{cells.name} {name}".strip(), cells, headings, part) for name, part in groups]
    unheaded = {
        k: heading_of(f"column {k + 1}") for k, text in enumerate(headings.texts) if not text
    }
    name, columns = groups[0]
    name = cells.name or name or next(filter(None, headings.above), "")
    return [Run(name, cells, headings, dict(sorted((columns | unheaded).items())))]


def require_legible(cells: Cells, headings: Headings) -> None:
    for text in filter(GARBLED.search, [*headings.texts, *headings.units, *headings.long_names]):
        raise SceneError(
            f"{cells.place(headings.row)}: the heading {text[:40]!r} looks like another alphabet "
            'in an old encoding. Save the file again as "CSV UTF-8".'
        )


def named_in_headings(columns: Columns) -> list[tuple[str, Columns]]:
    """Vernier's "Latest: Time (s)", and PASCO's "Time (s) Run #1"."""
    for pattern in (VERNIER, PASCO):
        groups: dict[str, Columns] = {}
        for k, heading in columns.items():
            if found := pattern.fullmatch(heading.text):
                inner = heading_of(found["rest"], heading.unit)
                groups.setdefault(found["run"].strip(), {})[k] = inner._replace(text=heading.text)
        if common := common_time(groups):
            shared = groups.pop(common)
            shared |= {k: one for k, one in columns.items() if not pattern.fullmatch(one.text)}
            return [
                (name, dict(sorted((shared | group).items()))) for name, group in groups.items()
            ]
        grouped = {k for group in groups.values() for k in group}
        shared = {k: heading for k, heading in columns.items() if k not in grouped}
        numbered = all(map(NUMBERED.search, groups)) and not has_time(shared)
        if groups and (numbered or all(map(has_time, groups.values()))):
            return [(name, shared | group) for name, group in groups.items()]
    return []


def common_time(groups: dict[str, Columns]) -> str | None:
    """The group that serves all the others, as PASCO's "Time (s) Auto" does."""
    timed = [name for name, group in groups.items() if has_time(group)]
    if len(timed) != 1 or len(groups) == 1 or NUMBERED.search(timed[0]):
        return None
    return timed[0] if timed == ["Auto"] or any(map(NUMBERED.search, groups)) else None


def named_above(columns: Columns, cells: Cells, headings: Headings) -> list[tuple[str, Columns]]:
    """As in Tracker: a name stands over each run's first column. Earlier columns serve all."""
    groups: dict[str, Columns] = {}
    shared = group = {}  # type: Columns
    for k in range(max(columns) + 1):
        if name := headings.above[k]:
            group = groups.setdefault(name, {})
        if k in columns:
            group[k] = columns[k]
    declared = any(text.startswith("#multi") for text in cells.texts[: headings.row, 0])
    texts = [{heading.text for heading in group.values()} for group in groups.values()]
    alike = len(texts) > 1 and set.intersection(*texts)
    runs = [(name, shared | group) for name, group in groups.items()] if declared or alike else []
    if len({has_time(run) for _, run in runs}) > 1:
        raise SceneError(
            f"{cells.place(headings.row)}: only some of the runs named above have a time. Put the "
            "time first, and each run's name over its first column."
        )
    return runs


def repeated(columns: Columns) -> list[tuple[str, Columns]]:
    """Runs with no names, each of which starts with the same heading for its time."""
    first = columns[min(columns)]
    starts = [k for k, heading in columns.items() if heading == first and time_rank(first)]
    if len(starts) < 2:
        return [("", columns)]
    return [
        (f"run {number}", {k: columns[k] for k in range(start, end) if k in columns})
        for number, (start, end) in enumerate(itertools.pairwise([*starts, max(columns) + 1]), 1)
    ]


def has_time(columns: Columns) -> bool:
    return any(map(time_rank, columns.values()))


def chosen(runs: list[Run], wanted: Any, source: str) -> Run:
    """A number is the one in a run's name, or for a name without one, its place from 1."""
    names = ", ".join(repr(run.name) for run in runs[:20])
    if wanted is None:
        if len(filled := [run for run in runs if has_numbers(run)] or runs[:1]) == 1:
            return filled[0]
        raise SceneError(
            f"{source} holds {len(runs)} runs or tracks: {names}. Pick one by name or number, "
            f"as in run={filled[0].name!r}."
        )
    if isinstance(wanted, str) and not wanted.isdecimal():
        found = [run for run in runs if run.name == wanted]
        found = found or [run for run in runs if simplified(run.name) == simplified(wanted)]
    else:
        number = checks.whole_number(int(wanted) if isinstance(wanted, str) else wanted, "`run`")
        found = [run for run in runs if own_number(run) == number]
        if len(found) != 1 and 1 <= number <= len(runs):
            placed = runs[number - 1]
            found = [placed] if found or len(runs) == 1 or own_number(placed) is None else []
    if len(found) != 1:
        held = f"It holds {names}" if any(run.name for run in runs) else "It holds only one"
        raise NotFound(f"{source} has no single run {wanted!r}. {held}. Numbers count from 1.")
    return found[0]


def has_numbers(run: Run) -> bool:
    body = run.cells.texts[run.headings.first_row :]
    return any(any(map(is_number, body[:, k])) for k in run.columns)


def simplified(name: str) -> str:
    return re.sub(r"[\s#_]", "", name).casefold()


def own_number(run: Run) -> int | None:
    return int(found[0]) if (found := re.search(r"(?<!\d)\d{1,6}$", run.name)) else None
