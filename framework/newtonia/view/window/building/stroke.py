"""`Stroke`: one drag of the mouse, read as round lengths, places and angles in the world."""

import math
from typing import Any, NamedTuple

import numpy as np

from newtonia.core.ecs.entity import Entity
from newtonia.core.jit import Floats
from newtonia.view.number_format import Measures, round_step
from newtonia.view.view import View
from newtonia.view.window.picking import point_at

Pixel = tuple[float, float]
GRAIN = 3  # pixels
LEAST_DRAG = 6  # pixels
SNAP = 14  # pixels


class Addition(NamedTuple):
    parts: list[Any]
    systems: tuple[type, ...] = ()
    fittings: tuple[tuple[Entity, Any], ...] = ()  # what bodies that are there already will need


def rounded(value: float) -> float:
    return float(f"{value:.2g}")


class Stroke(NamedTuple):
    view: View
    tool: str
    start: Pixel
    end: Pixel

    @property
    def pixels(self) -> float:
        return math.dist(self.start, self.end)

    @property
    def is_drawn(self) -> bool:
        """Else it was a click."""
        return self.pixels >= LEAST_DRAG

    @property
    def degrees(self) -> float:
        """Its direction, which is drawn to a multiple of five."""
        exact = math.degrees(math.atan2(self.start[1] - self.end[1], self.end[0] - self.start[0]))
        nearest = 5 * round(exact / 5)
        return nearest if abs(exact - nearest) < 1.5 else round(exact)

    def length(self, pixels: float) -> float:
        """A round one, in the unit on screen."""
        length = pixels / self.view.camera.scale
        unit = Measures(self.view.world.units).length(length).size
        return rounded(length / unit) * unit

    def on_grid(self, value: float) -> float:
        """A round number within a few pixels of it."""
        step = round_step(GRAIN / self.view.camera.scale)
        return float(f"{round(value / step) * step:.15g}")

    def point(self, pixel: Any) -> Floats:
        x, y, z = point_at(self.view, *pixel)
        return np.array([self.on_grid(x), self.on_grid(y), z])
