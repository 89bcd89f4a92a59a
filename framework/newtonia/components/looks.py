"""Components for how a body is drawn. None of them changes its motion."""

import os
from typing import Any

import attrs
import numpy as np

from newtonia.components.css_colors import css_color, css_names
from newtonia.components.pictures import Picture, read_picture
from newtonia.core.base.checks import checked, fraction, not_negative, optional, positive
from newtonia.core.base.errors import SceneError, suggestion
from newtonia.core.ecs.component import Component, component
from newtonia.core.jit import Table

Rgba = tuple[float, float, float, float]

# After Okabe and Ito's set, which stays distinct under the common kinds of colour blindness.
PALETTE = {
    "sky": "#56b4e9",
    "orange": "#e69f00",
    "green": "#009e73",
    "pink": "#cc79a7",
    "yellow": "#f0e442",
    "blue": "#1f7fd0",
    "red": "#d55e00",
    "purple": "#9467e0",
    "gray": "#999fa8",
    "grey": "#999fa8",
}


def color(value: Any, label: str) -> Rgba:
    """A name, "#rrggbb", a Color, or three or four numbers, as four numbers from 0 to 1."""
    if isinstance(value, Color):
        return value.red, value.green, value.blue, value.opacity
    if isinstance(value, str):
        return named_color(value, label)
    if isinstance(value, tuple) and len(value) == 2 and isinstance(value[0], str):
        return *named_color(value[0], label)[:3], fraction(value[1], f"The opacity of {label}")
    if not np.iterable(value) or len(parts := list(value)) not in (3, 4):
        raise SceneError(f'{label} must be a name such as "red" or (r, g, b), not {value!r}.')
    red, green, blue, *rest = (not_negative(part, f"Each part of {label}") for part in parts)
    if max(red, green, blue, *rest) > 255:
        raise SceneError(f"The parts of {label} run from 0 to 1 or from 0 to 255, not {value!r}.")
    full = 255 if max(red, green, blue) > 1 else 1
    opacity = rest[0] if rest else 1.0
    return red / full, green / full, blue / full, opacity / 255 if opacity > 1 else opacity


def named_color(name: str, label: str) -> Rgba:
    key = name.lower().replace(" ", "").replace("_", "")
    if key in PALETTE:
        red, green, blue = bytes.fromhex(PALETTE[key][1:])
        return red / 255, green / 255, blue / 255, 1.0
    try:
        red, green, blue, opacity = (*css_color(key), 255)[:4]
    except ValueError:
        names = [*PALETTE, *css_names()]
        raise SceneError(f"{label} cannot be {name!r}. {suggestion(name, names)}") from None
    return color((red / 255, green / 255, blue / 255, opacity / 255), label)


@component
class Color(Component):
    """`Color("orange")`, `Color("#ff8800")`, `Color((255, 136, 0))` or `Color((1, 0.5, 0))`.

    The names sky, orange, green, pink, yellow, blue, red, purple and gray are shades that
    colour-blind viewers can tell apart; every other CSS name works too. Numbers run to 255 if any
    is above 1. A fourth is the opacity, as is a number after a name: `Color("sky", 0.3)`.
    """

    red: float = checked(fraction)
    green: float = checked(fraction)
    blue: float = checked(fraction)
    opacity: float = checked(fraction)

    def __init__(self, name_or_rgb: Any, *more: float) -> None:
        parts = color((name_or_rgb, *more) if more else name_or_rgb, "Color")
        self.__attrs_init__(*parts)  # type: ignore[attr-defined]

    @staticmethod
    def _table_of(given: Table) -> Table | None:
        """Many at once; or None, and then each is made alone."""
        if given.shape[1] not in (3, 4) or not 0 <= given.min() <= given.max() <= 255:
            return None
        table = np.ones((len(given), 4))
        table[:, : given.shape[1]] = given
        if given.max() > 1:
            for parts in (table[:, :3], table[:, 3:]):
                # In a table of whole numbers, (1, 0, 0) is nearly black if another row is brighter.
                parts /= np.where(
                    parts.max(axis=None if given.dtype.kind != "f" else 1, keepdims=True) > 1,
                    255,
                    1,
                )
        return table


@component
class Trail(Component):
    """Draws the path of the last `duration` of simulated time; with None, all that is kept."""

    duration: float | None = checked(optional(positive), None)


def file_name(value: Any, label: str) -> str:
    if not isinstance(value, str | os.PathLike):
        raise SceneError(f'{label} must name a picture\'s file, such as "ship.png", not {value!r}.')
    return os.fspath(value)


@component
class Sprite(Component):
    """A picture, `width` wide, that is drawn in place of the body and moves and turns with it.

    The file is read at once, and a snapshot holds the picture itself.
    """

    path: str = checked(file_name)
    width: float = checked(positive)
    _picture: Any = attrs.field(default=None, init=False, repr=False, eq=False)

    def _check(self) -> None:
        if self._picture is None or self._picture.path != self.path:
            self._picture = read_picture(self.path)


def picture_of(sprite: Sprite) -> Picture:
    picture: Picture = sprite._picture
    return picture
