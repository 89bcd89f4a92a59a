"""`newtonia demos` and `newtonia plugins`: listing what is installed."""

from types import ModuleType
from typing import Any

from rich.console import Console
from rich.table import Table

from newtonia.core.base.discovery import DEMOS, PLUGINS, announced, try_loading


def list_demos() -> None:
    rows = [(e.name, broken(e.problem) if e.problem else e.summary) for e in announced(DEMOS)]
    print_rows(rows, "Watch one with: newtonia run NAME")


def list_plugins() -> None:
    loaded = [(e, import_lines(found)) for e, found in map(try_loading, announced(PLUGINS))]
    shown = {entry.package for entry, lines in loaded if lines}
    rows = []
    for entry, lines in loaded:
        if entry.problem:
            rows.append((entry.name, f"{broken(entry.problem)} (in {entry.package})"))
        # A package's other modules, such as its demo, are left out.
        elif lines or ":" in entry.target or entry.package not in shown:
            rows.append((entry.name, "\n".join([entry.summary, *lines]).strip()))
    print_rows(rows, "Start your own with: newtonia new NAME")


def broken(problem: str) -> str:
    return f"This is broken: {problem}"


def import_lines(found: Any) -> list[str]:
    """How to import the components and systems that a module defines, or this one class."""
    import esper

    module = found.__name__ if isinstance(found, ModuleType) else getattr(found, "__module__", "")
    names = [
        kind.__name__
        for kind in (vars(found).values() if isinstance(found, ModuleType) else [found])
        if isinstance(kind, type)
        and kind.__module__.partition("._")[0] == module.partition("._")[0]
        and (issubclass(kind, esper.Processor) or hasattr(kind, "_spec"))
    ]
    return [f"from {module} import {', '.join(names)}"] if names else []


def print_rows(rows: list[tuple[str, str]], footer: str) -> None:
    table = Table.grid(padding=(0, 2))
    table.add_column(style="bold", no_wrap=True)
    table.add_column(overflow="fold")
    for row in rows:
        table.add_row(*row)
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:  # so that grep finds whole lines
        console.width = 1000
    with console.capture() as captured:
        console.print(table)
    print(*(line.rstrip() for line in captured.get().splitlines()), "", footer, sep="\n")
