"""`Coloring`: the bodies' colors under `Render(color_by=...)`."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from newtonia.core.base.errors import NotFound, SceneError
from newtonia.core.jit import Floats, Ints, Table
from newtonia.view.number_format import BARE, round_step
from newtonia.view.scene.color_scale import ColorScale, limits_of
from newtonia.view.scene.frame import Frame
from newtonia.view.scene.noise import noise_of
from newtonia.view.scene.world_arrays import WorldArrays
from newtonia.view.tolerances import FEW
from newtonia.view.widgets import takes

LEAST_USED = 0.25  # of the scale; if a crowd has less of it, the scale is found afresh
EXAMPLE = "such as `lambda body: body[Mass].value`"


class Coloring:
    """The scale holds still, so that a color means the same from one moment to the next."""

    def __init__(self) -> None:
        self.seen: tuple[float, ...] = ()  # the least and the greatest number so far

    def colors(self, frame: Frame, by: str | Callable[..., Any]) -> Table:
        """A body that has no number keeps its own color."""
        arrays = frame.arrays
        rows, values = numbers_by(by, arrays) if callable(by) else speeds(arrays)
        rows = rows[known := np.isfinite(values)]
        values = values[known]
        low, high = self.limits(values if callable(by) else np.append(values, 0.0))
        unit = BARE if callable(by) else frame.measures.speed(high)
        step = round_step((high - low) / unit.size / 5) * unit.size
        ends = math.floor(low / step + 1e-9) * step, math.ceil(high / step - 1e-9) * step
        frame.color_scales.append(scale := ColorScale(*ends, title_of(by), unit))
        colors = frame.colors.copy()
        colors[rows, :3] = scale.colors(values, frame.theme)[:, :3]
        return colors

    def limits(self, values: Floats) -> tuple[float, float]:
        if len(values) > FEW and self.seen and np.ptp(values) < LEAST_USED * np.ptp(self.seen):
            self.seen = ()
        if len(values := np.append(values, self.seen)):
            self.seen = values.min(), values.max()
        return limits_of(values)


def title_of(by: str | Callable[..., Any]) -> str:
    name = by if isinstance(by, str) else getattr(by, "__name__", "")
    words = name.replace("_", " ").strip() if name.isidentifier() else "color"
    return words[:1].upper() + words[1:]


def speeds(arrays: WorldArrays) -> tuple[Ints, Floats]:
    rows = np.flatnonzero(arrays.moves)
    found = np.linalg.norm(arrays.velocity[rows], axis=1)
    return rows, np.where(found < noise_of(arrays.world, "speed"), 0.0, found)


def numbers_by(function: Callable[..., Any], arrays: WorldArrays) -> tuple[Ints, Floats]:
    if takes(function, 1):
        return arrays.rows, as_numbers(one_by_one(function, arrays))
    values = as_numbers(function())
    return rows_for(len(values), arrays), values


def one_by_one(function: Callable[..., Any], arrays: WorldArrays) -> list[Any]:
    """None for a body that lacks a component which the function reads."""
    values: list[Any] = []
    for body in map(arrays.entity, arrays.rows.tolist()):
        try:
            values.append(function(body))
        except NotFound as error:
            if f"{body} has no " not in error.args[0]:
                raise
            values.append(None)
    return values


def as_numbers(given: Any) -> Floats:
    try:
        values = np.asarray(given, float)
    except (TypeError, ValueError):
        values = np.zeros(())
    if values.ndim == 0 or values.size != len(values):
        raise SceneError(f"Render.color_by must give one number for each body, {EXAMPLE}.")
    return values.ravel()


def rows_for(count: int, arrays: WorldArrays) -> Ints:
    """All bodies; or else those with some component, if only one such group has this size."""
    if count in (0, len(arrays.rows)):
        return arrays.rows[:count]
    masks = [arrays.moves, *(arrays.has(kind) & arrays.placed for kind in arrays.store.columns)]
    groups = {mask.tobytes(): mask for mask in masks if np.count_nonzero(mask) == count}
    if len(groups) != 1:
        raise SceneError(
            f"Render.color_by gave {count} numbers for {len(arrays.rows)} bodies. "
            f"Give one for each, or use a function of one body, {EXAMPLE}."
        )
    return np.flatnonzero(groups.popitem()[1])
