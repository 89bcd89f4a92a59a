"""Printing errors and warnings in a few lines, with the user's code and none of the framework's."""

import io
import sys
import sysconfig
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from newtonia.core.base.errors import SceneError, SceneWarning, SimulationError
from newtonia.core.base.package import PACKAGE

LIBRARIES = {"attr", "click", "esper", "numba", "numpy", "typer"}
FRAMES_SHOWN = 3


@contextmanager
def brief_complaints() -> Iterator[None]:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a terminal may lack ω or ″
            stream.reconfigure(errors="replace")
    with warnings.catch_warnings():
        warnings.showwarning = show_warning
        try:
            yield
        except Exception as error:
            print(f"Error: {in_brief(error)}", file=sys.stderr)
            raise SystemExit(1) from None


def show_warning(
    message: Any, category: type, filename: str, lineno: int, *_: Any, **__: Any
) -> None:
    place = "" if issubclass(category, SceneWarning) else f" ({filename}, line {lineno})"
    print(f"Warning: {message}{place}", file=sys.stderr)


def in_brief(error: BaseException) -> str:
    """The message, and the last lines of the user's code that led to it."""
    if isinstance(error, SceneError | SimulationError):
        message = str(error)
    else:
        message = "".join(traceback.format_exception_only(error)).rstrip()
        if isinstance(error, SyntaxError):
            return f"Python cannot read this.\n{message}"
    frames = traceback.extract_tb(error.__traceback__)
    if error.__cause__:
        frames += traceback.extract_tb(error.__cause__.__traceback__)
    lines = [message]
    for frame in [frame for frame in frames if is_users(frame.filename)][-FRAMES_SHOWN:]:
        lines += [f'  File "{frame.filename}", line {frame.lineno}, in {frame.name}']
        lines += [f"    {frame.line}"] if frame.line else []
    return "\n".join(lines)


def is_users(filename: str) -> bool:
    path = Path(filename)
    if path.suffix.lower() != ".py" or PACKAGE in path.parents:
        return False
    if "site-packages" in path.parts:
        return path.parts[path.parts.index("site-packages") + 1] not in LIBRARIES
    return Path(sysconfig.get_path("stdlib")) not in path.parents
