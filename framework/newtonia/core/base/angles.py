"""Angles in degrees, as a textbook gives them."""

import math
import warnings
from typing import Any

from newtonia.core.base.checks import number
from newtonia.core.base.errors import SceneWarning


def in_degrees(value: Any, label: str) -> float:
    """Warns of a number such as π/6, which is a round angle only if it is read as radians."""
    degrees = number(value, label)
    meant = math.degrees(degrees)
    if 5 <= abs(meant) <= 360 and abs(math.remainder(meant, 5)) < 1e-12:
        warnings.warn(
            f"{label} is {degrees:g} degrees, which looks like radians. Write {meant:g}.",
            SceneWarning,
            stacklevel=4,
        )
    return degrees


def direction_of(degrees: float) -> tuple[float, float]:
    """The cosine and the sine, which are exact along the axes."""
    rest = math.remainder(degrees, 90)
    x = math.cos(math.radians(rest))
    y = math.sin(math.radians(rest))
    return [(x, y), (-y, x), (-x, -y), (y, -x)][round((degrees - rest) / 90) % 4]


def from_polar(size: Any, degrees: Any, name: str) -> tuple[float, float]:
    """(x, y), with the angle anticlockwise from +x."""
    size = number(size, f"The size of {name}.polar")
    x, y = direction_of(in_degrees(degrees, f"The angle of {name}.polar"))
    return size * x + 0.0, size * y + 0.0
