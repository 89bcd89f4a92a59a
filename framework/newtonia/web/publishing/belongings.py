"""Finding the pictures and tables that a scene reads, so that they go with it."""

import ast
import functools
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from newtonia.components.pictures import decoded
from newtonia.core.base.package import PACKAGE
from newtonia.web.live.scripts import HOME
from newtonia.web.publishing.data_files import PICTURES, TABLES
from newtonia.web.publishing.imports import Imports, Root, running_nodes

LISTENERS: list[set[Path]] = []


@functools.cache
def listen() -> None:
    """Once, since Python keeps an audit hook for good."""

    def hear(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and LISTENERS:
            path, _, flags = arguments
            if isinstance(path, str | os.PathLike) and not flags & (os.O_WRONLY | os.O_RDWR):
                LISTENERS[-1].add(Path(os.path.abspath(path)))  # noqa: PTH100

    sys.addaudithook(hear)


@contextmanager
def files_read() -> Iterator[set[Path]]:
    listen()
    decoded.cache_clear()  # or a picture that another scene has read would not be opened
    LISTENERS.append(set())
    try:
        yield LISTENERS[-1]
    finally:
        LISTENERS.pop()


def belongings(imports: Imports, read: set[Path]) -> dict[str, Path]:
    """By their places in a browser. A picture that is only named may be drawn later in the run."""
    homes = [imports.beside, Root(Path.cwd(), HOME)]
    homes += [Root(r.folder / top, f"{r.place}/{top}") for top, r in imports.packages.items()]
    named = {home.folder / name for home in homes for name in pictures_named(imports)}
    return {
        home.place_of(path): path
        for path in sorted(read | named)
        for home in reversed(homes)
        if belongs(path, home.folder)
    }


def pictures_named(imports: Imports) -> set[str]:
    nodes = (node for tree in imports.trees for node in running_nodes(tree))
    texts = (n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str))
    return {text for text in texts if text.lower().endswith(PICTURES)}


def belongs(path: Path, folder: Path) -> bool:
    """Nothing that is hidden does, nor what libraries read for themselves."""
    if path.suffix.lower() not in PICTURES + TABLES or path.is_relative_to(PACKAGE):
        return False
    with suppress(OSError, ValueError):
        parts = path.relative_to(folder).parts
        private = (p.startswith(".") or p.endswith(("-info", "-packages")) for p in parts)
        return path.is_file() and not any(private)
    return False
