"""Turning what users type into clean values, or into an error that says what to do.

Each check takes the value and a label such as "Mass.value". `checked(check)` makes an attrs field
of one, which applies on assignment too.
"""

import math
import warnings
from collections.abc import Callable
from typing import Any

import attrs
import numpy as np

from newtonia.core.base.errors import SceneError, SceneWarning, UnknownField, suggestion

Triple = tuple[float, float, float]
Check = Callable[[Any, str], Any]
LARGEST_PLAIN = 2**53
NO_NUMBERS = (str, bytes, complex)


def number(value: Any, label: str) -> float:
    if type(value) is float and value - value == 0:
        return value
    if type(value) is int and -LARGEST_PLAIN < value < LARGEST_PLAIN:
        return float(value)
    try:
        if isinstance(value, NO_NUMBERS) or getattr(value, "shape", None):
            raise TypeError
        result = float(value)
    except (TypeError, ValueError, OverflowError):
        raise SceneError(f"{label} must be a number, not {value!r}.") from None
    if not math.isfinite(result):
        raise SceneError(f"{label} must be a finite number, not {result}.")
    return result


def positive(value: Any, label: str) -> float:
    if (result := number(value, label)) <= 0:
        raise SceneError(f"{label} must be greater than zero, not {value}.")
    return result


def not_negative(value: Any, label: str) -> float:
    if (result := number(value, label)) < 0:
        raise SceneError(f"{label} must be zero or more, not {value}.")
    return result


def fraction(value: Any, label: str) -> float:
    if not 0 <= (result := number(value, label)) <= 1:
        raise SceneError(f"{label} must be from 0 to 1, not {value}.")
    return result


def whole_number(value: Any, label: str) -> int:
    if isinstance(value, int | np.integer):
        return int(value)
    if not (result := number(value, label)).is_integer():
        raise SceneError(f"{label} must be a whole number, not {value}.")
    return int(result)


def flag(value: Any, label: str) -> bool:
    if np.ndim(value) or value not in (True, False):
        raise SceneError(f"{label} must be True or False, not {value!r}.")
    return bool(value)


def vector(value: Any, label: str) -> Triple:
    """Two or three numbers, or a component with a `.vector`. A missing z is 0."""
    if type(value) is not tuple:
        value = getattr(value, "vector", value)
        if not np.iterable(value) or isinstance(value, str | set | dict):
            raise SceneError(f"{label} must be (x, y) or (x, y, z), not {value!r}.")
        value = value.tolist() if isinstance(value, np.ndarray) and value.ndim == 1 else [*value]
    if len(value) not in (2, 3):
        raise SceneError(f"{label} must be (x, y) or (x, y, z), not {len(value)} numbers.")
    each = "Each part of " + label
    z = number(value[2], each) if len(value) == 3 else 0.0
    return number(value[0], each), number(value[1], each), z


def optional(check: Check) -> Check:
    return lambda value, label: None if value is None else check(value, label)


def one_of(*names: str) -> Check:
    def check(value: Any, label: str) -> str:
        if not isinstance(value, str) or value not in names:
            raise SceneError(f"{label} cannot be {value!r}. {suggestion(value, names)}")
        return value

    return check


def checked(check: Check, default: Any = attrs.NOTHING, **options: Any) -> Any:
    """An attrs field that passes every value through `check`. Options go to `attrs.field`."""
    return attrs.field(
        default=default, converter=converter(check), metadata={"check": check}, **options
    )


def converter(check: Check) -> Any:
    def convert(value: Any, owner: Any, field: Any) -> Any:
        return check(value, f"{type(owner).__name__}.{field.name}")

    return attrs.Converter(convert, takes_self=True, takes_field=True)


def unknown_field(owner: object, name: str) -> UnknownField:
    kind: Any = type(owner)
    properties = [known for known in dir(kind) if isinstance(getattr(kind, known), property)]
    names = [known for known in (*attrs.fields_dict(kind), *properties) if known[0] != "_"]
    return UnknownField(f"{kind.__name__} has no field {name!r}. {suggestion(name, names)}")


def looks_like_degrees(angle: Any) -> bool:
    """A round number that would be several whole turns in radians."""
    return isinstance(angle, int | float) and 15 <= abs(angle) <= 360 and angle % 5 == 0


def warn_if_degrees(angle: float, label: str, most: float = math.inf) -> None:
    """Beyond `most` radians, it need not be a round number to look so."""
    if looks_like_degrees(angle) or most < abs(angle) <= 360:
        warnings.warn(
            f"{label} is {angle:g} radians, which looks like degrees. "
            f"Write math.radians({angle:g}).",
            SceneWarning,
            stacklevel=3,
        )
