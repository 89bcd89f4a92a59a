"""The plots, histograms, readouts, sliders, keys and clicks that a script adds to a `Render`."""

import inspect
import math
import string
from collections.abc import Callable, Mapping
from typing import Any

import attrs
import numpy as np

from newtonia.core.base import checks
from newtonia.core.base.checks import checked
from newtonia.core.base.errors import SceneError, suggestion
from newtonia.core.jit import Table

Quantity = Callable[[], Any]
Theory = Callable[[float], Any]

KEY_NAMES = (
    *("up", "down", "left", "right", "space", "enter", "tab", "backspace"),
    *string.ascii_lowercase,
    *string.digits,
)


def takes(value: Any, arguments: int) -> bool:
    try:
        inspect.signature(value).bind(*range(arguments))
    except ValueError:  # a built-in that does not tell its signature
        pass
    except TypeError:
        return False
    return True


def function(value: Any, label: str, example: str, arguments: int = 0) -> Callable[..., Any]:
    if not takes(value, arguments):
        wanted = "one argument" if arguments else "no arguments"
        raise SceneError(
            f"{label} must be a function of {wanted}, such as `{example}`, not {value!r}."
        )
    result: Callable[..., Any] = value
    return result


def quantity(value: Any, label: str) -> Quantity:
    return function(value, label, "lambda: ball[Position].y")


def curves(given: Mapping[Any, Any], label: str) -> dict[str, Quantity]:
    if not given:
        raise SceneError(f"{label} is empty. Give a function for each curve.")
    return {str(name): quantity(curve, label) for name, curve in given.items()}


def theory(value: Any, label: str) -> Theory:
    return function(value, label, "lambda x: 2 * x", arguments=1)


def interval(value: Any, label: str) -> tuple[float, float]:
    if not np.iterable(value) or isinstance(value, str) or len(ends := list(value)) != 2:
        raise SceneError(f"{label} must be (low, high), not {value!r}.")
    low, high = (checks.number(end, f"Each end of {label}") for end in ends)
    if low >= high:
        raise SceneError(f"{label} must run from low to high, not from {low:g} to {high:g}.")
    return low, high


def region(value: Any, label: str) -> tuple[float, ...]:
    if not np.iterable(value) or isinstance(value, str) or len(edges := list(value)) not in (4, 6):
        raise SceneError(f"{label} must be (left, right, bottom, top), not {value!r}.")
    names = ("left and right", "bottom and top", "back and front")
    spans = zip(names, edges[::2], edges[1::2], strict=False)
    return tuple(end for name, *ends in spans for end in interval(ends, f"{label}'s {name}"))


def measured_points(value: Any, label: str) -> Table:
    """Two columns as rows of (x, y), without the rows that have an empty cell."""
    try:
        if isinstance(value, str | Mapping):
            raise TypeError
        x, y = (np.array(column, float) for column in value)
        if x.ndim != 1 or y.ndim != 1:
            raise TypeError
    except (TypeError, ValueError):
        raise SceneError(
            f"{label} must be (times, values): two flat lists of numbers, "
            'as in `data=(table["time"], table["y"])`.'
        ) from None
    if len(x) != len(y):
        raise SceneError(f"{label} has {len(x)} times but {len(y)} values. Give as many of each.")
    points: Table = np.column_stack([x, y])[np.isfinite(x) & np.isfinite(y)]
    return points


def bin_count(value: Any, label: str) -> int:
    if not 1 <= (count := checks.whole_number(value, label)) <= 200:
        raise SceneError(f"{label} must be from 1 to 200, not {value}.")
    return count


def key_name(value: Any, label: str) -> str:
    name: str = checks.one_of(*KEY_NAMES)("space" if value == " " else str(value).lower(), label)
    return name


@attrs.frozen(eq=False)
class Plot:
    title: str = attrs.field(converter=str)
    curves: Mapping[str, Quantity] = checked(curves)
    theory: Theory | None = checked(checks.optional(theory))
    against: Quantity | None = checked(checks.optional(quantity))
    duration: float | None = checked(checks.optional(checks.positive))
    limits: tuple[float, float] | None = checked(checks.optional(interval))
    log: bool = checked(checks.flag)
    data: Any = checked(checks.optional(measured_points), None)

    def __attrs_post_init__(self) -> None:
        if self.log and self.limits and self.limits[0] <= 0:
            raise SceneError("A logarithmic plot needs limits above zero.")


@attrs.frozen(eq=False)
class Histogram:
    title: str = attrs.field(converter=str)
    values: Quantity = checked(quantity)
    theory: Theory | None = checked(checks.optional(theory))
    bins: int = checked(bin_count)
    limits: tuple[float, float] | None = checked(checks.optional(interval))


@attrs.frozen(eq=False)
class Readout:
    label: str = attrs.field(converter=str)
    value: Quantity = checked(quantity)


@attrs.frozen(eq=False)
class Key:
    action: Callable[..., object]
    release: Callable[[], object] | None
    label: str = attrs.field(converter=str)
    name: str = checked(key_name)
    held: bool = checked(checks.flag)

    def __attrs_post_init__(self) -> None:
        if self.held:
            function(self.action, "A held key's action", "lambda dt: ...", arguments=1)
        else:
            function(self.action, "A key's action", "lambda: ball.apply_impulse((0, 1))")
        if self.release is not None:
            function(self.release, "A key's release", "lambda: ...")


@attrs.frozen(eq=False)
class Click:
    action: Callable[..., object]

    def __attrs_post_init__(self) -> None:
        function(self.action, "A click's action", "lambda point: ...", arguments=1)


@attrs.frozen(eq=False)
class Slider:
    """`field` is a name, or a name and an axis, as in "wind.x"."""

    target: Any
    field: str
    label: str = attrs.field(converter=str)
    limits: tuple[float, float] = checked(interval)

    def __attrs_post_init__(self) -> None:
        name, _, axis = self.field.partition(".")
        owner = type(self.target).__name__
        if not hasattr(self.target, name):
            names = [known for known in dir(self.target) if not known.startswith("_")]
            raise SceneError(f"{owner} has no field {name!r}. {suggestion(name, names)}")
        present = getattr(self.target, name)
        if np.ndim(present) and axis not in tuple("xyz")[: len(present)]:
            raise SceneError(f'{owner}.{name} is a vector. Name one part of it: "{name}.x".')
        if axis and not np.ndim(present):
            raise SceneError(f'{owner}.{name} is not a vector. Name it alone: "{name}".')
        if present is None:
            raise SceneError(f"{owner}.{name} is None. Give it a number for the slider to move.")
        checks.number(self.value, f"{owner}.{self.field}, to have a slider,")
        for field in getattr(self.target, "__attrs_attrs__", ()):
            if field.name == name and not axis and (check := field.metadata.get("check")):
                for end in self.limits:
                    check(end, f"The slider for {owner}.{name}")

    @property
    def value(self) -> Any:
        name, _, axis = self.field.partition(".")
        present = getattr(self.target, name)
        return present["xyz".index(axis)] if axis else present

    def slide(self, share: float) -> None:
        """Move to the round number nearest this share of the way along."""
        low, high = self.limits
        decimals = 2 - math.floor(math.log10(high - low))
        inside = min(high, max(low, round(low + share * (high - low), decimals)))
        value = inside if 0 < share < 1 else self.limits[share > 0]
        name, _, axis = self.field.partition(".")
        new: Any = round(value) if self.is_whole(name) else value
        if axis:
            present = getattr(self.target, name)
            parts = list(present)
            parts["xyz".index(axis)] = value
            new = np.array(parts, float) if isinstance(present, np.ndarray) else tuple(parts)
        setattr(self.target, name, new)

    def is_whole(self, name: str) -> bool:
        declared = (vars(kind).get("__annotations__", {}) for kind in type(self.target).__mro__)
        return any(fields.get(name) in (int, "int") for fields in declared)
