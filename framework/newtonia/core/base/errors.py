"""The errors and warnings that Newtonia gives, and helpers that word them."""

import difflib
import warnings
from collections.abc import Iterable
from pathlib import Path
from sys import _getframe

from newtonia.core.base.package import PACKAGE


class SceneError(ValueError):
    """Bad input, raised where it is given. It is a `ValueError`."""


class SimulationError(RuntimeError):
    """A run cannot go on. The world holds the last good step.

    It names the entity, the system and the time.
    """


class SceneWarning(UserWarning):
    """A scene runs, but probably not as its author meant.

    Examples are too long a step, a component that no system acts on, and an angle in degrees.
    """


class UnknownField(SceneError, AttributeError):
    """A misspelt field."""


class NotANumber(SceneError, TypeError):
    """A component where its number belongs."""


class WrongArguments(SceneError, TypeError):
    """A call that Python itself would refuse, but with no remedy."""


class NotFound(SceneError, KeyError):
    """A name, component or system that is not there."""

    __str__ = SceneError.__str__  # a KeyError would put the message in quotes


class BadInputInRun(SimulationError, SceneError):
    """A rule or handler gave bad input, which stops the run."""


class OutOfMemory(SceneError, MemoryError):
    """A scene or a recording is within Newtonia's limits, but not within this computer's."""


class Fault(Exception):
    """Raised in a kernel with a constant text, and passed on as a `SimulationError`.

    The text names the system, the cause and the remedy. {a} and {b} in it stand for the rows
    `state.culprit` and `state.other`.
    """


def suggestion(wrong: object, names: Iterable[str]) -> str:
    """A sentence that offers the nearest name, or else lists some."""
    by_lower_case = {name.lower(): name for name in names}
    nearest = difflib.get_close_matches(str(wrong).lower(), by_lower_case, n=1, cutoff=0.5)
    if nearest:
        return f"Did you mean {by_lower_case[nearest[0]]!r}?"
    listed = ", ".join(map(repr, list(by_lower_case.values())[:12]))
    return f"Choose from {listed}." if listed else "There are none to choose from."


def blame(name: str, error: Exception, time: float) -> Exception:
    """What to raise, `from error`, when a user's own code has raised in a run."""
    if isinstance(error, SimulationError):
        return SimulationError(f"{error} (in {name})")
    kind = BadInputInRun if isinstance(error, SceneError) else SimulationError
    return kind(f"At time {time:.6g}: {name} raised {type(error).__name__}: {error}")


def warn(text: str) -> None:
    """Warn at the user's own line."""
    frame = _getframe()
    level = 1
    while frame.f_back and PACKAGE in Path(frame.f_code.co_filename).parents:
        frame = frame.f_back
        level = level + 1
    warnings.warn(text, SceneWarning, stacklevel=level)
