"""What Newtonia raises and warns of."""

import difflib
from collections.abc import Iterable


class SceneError(ValueError):
    """Bad input, raised where it is given."""


class SimulationError(RuntimeError):
    """A run cannot go on. The world holds the last good step."""


class SceneWarning(UserWarning):
    """A scene runs, but probably not as its author meant."""


class UnknownField(SceneError, AttributeError):
    """A misspelt field."""


class NotFound(SceneError, KeyError):
    """A name, component or system that is not there."""

    __str__ = SceneError.__str__  # a KeyError would put the message in quotes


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
