"""`Frame`: the camera, theme and bodies' arrays that every drawing function is given."""

import copy
import functools

import numpy as np

from newtonia.components.looks import Color
from newtonia.components.names import Name
from newtonia.core.jit import Flags, Floats, Ints, Table
from newtonia.view.camera import NEAREST, Camera
from newtonia.view.number_format import Measures
from newtonia.view.paint.shapes import Sheet
from newtonia.view.scene.color_scale import ColorScale
from newtonia.view.scene.labels import Labels
from newtonia.view.scene.layer import Layer
from newtonia.view.scene.world_arrays import WorldArrays
from newtonia.view.theme import SERIES, Theme, shade, within
from newtonia.view.tolerances import FEW

STAR = shade("#ffc93c")
STILL = shade("gray")
MOST_SORTS = 4


class Frame:
    def __init__(
        self, arrays: WorldArrays, camera: Camera, theme: Theme, sheet: Sheet, labels: Labels
    ) -> None:
        self.arrays = arrays
        self.camera = camera
        self.theme = theme
        self.sheet = sheet
        self.labels = labels
        self.layer = Layer(sheet, camera)
        self.has_forces = True  # not before the kernels are there, as in a window's first frame
        self.resolved = False  # forces are also shown by their components
        self.measures = Measures(arrays.world.units)
        self.color_scales: list[ColorScale] = []  # each gets a bar
        seen = camera.look(arrays.position)
        self.flat = camera.flatten(seen)
        self.scales = camera.scale * camera.magnification(seen)  # pixels per length, at each body

    def in_own_frame(self) -> "Frame":
        """For drawing what is given in the camera's reference frame, as the grid is."""
        if not self.camera.reference.ids:
            return self
        twin = copy.copy(self)
        twin.camera = self.camera.in_own_frame()
        twin.layer = Layer(self.sheet, twin.camera)
        return twin

    def with_colors(self, colors: Table) -> "Frame":
        twin = copy.copy(self)
        twin.colors = colors
        return twin

    @functools.cached_property
    def colors(self) -> Table:
        arrays = self.arrays
        own = self.arrays.has(Color)
        if own.all():
            return within(arrays.values(Color), *self.theme.body_luma)
        series = within(SERIES, *self.theme.body_luma)
        colors = series.take(self.turns(arrays.moves & ~own) % len(series), axis=0)
        colors[~arrays.moves] = STILL
        if arrays.G:
            colors[arrays.stars] = STAR
        if own.any():
            colors[own] = within(arrays.values(Color)[own], *self.theme.body_luma)
        return colors

    def turns(self, plain: Flags) -> Ints:
        """Which color each body gets. With too many to tell apart, like bodies share one."""
        arrays = self.arrays
        turns = self.arrays.ids - 1
        left = np.flatnonzero(plain & ~arrays.has(Name))
        if len(left) <= len(SERIES):
            return turns
        crowd = left
        mass = arrays.mass
        radius = arrays.radius
        for turn in range(MOST_SORTS):
            alike = (mass[left] == mass[left[:1]]) & (radius[left] == radius[left[:1]])
            turns[left[alike]] = turn
            left = left[~alike]
        if len(left):  # they all differ a little
            turns[crowd] = 0
        return turns

    @functools.cached_property
    def sizes(self) -> Floats:
        """Each body's reach in pixels, raised where need be to a size that can be seen."""
        return np.maximum(self.arrays.reach * self.scales, self.least_sizes())

    def least_sizes(self) -> Floats:
        arrays = self.arrays
        count = len(arrays.rows)
        mass = arrays.mass
        if not (arrays.G and mass.any()):
            speck = 1.2 + 6.8 / (1 + count / 100)
            least = 1.0 if count > FEW else 4.0 if count > 3 else 6.0
            return np.where(arrays.reach > 0, least, speck)
        # In space the true sizes are all too small, so let the marks show which is heavier.
        sizes = np.where(mass > 0, 3.5 + 7 * (mass / mass.max()) ** (1 / 8), 4.5)
        if count <= FEW:
            return sizes
        specks = np.cbrt(np.maximum(mass / np.median(mass[mass > 0]), 1)) * (
            1.4 + 40 / (count + 20)
        )
        notable = arrays.stars.copy()
        notable[list(arrays.names)[:FEW]] = True
        return np.where(notable, sizes, np.minimum(specks if mass.all() else 1.8, sizes))

    def in_view(self, row: int) -> bool:
        x, y, nearness = self.flat[row]
        behind = self.camera.three_d and nearness >= NEAREST
        return not behind and self.sheet.area.grown(min(self.sizes[row], 200)).holds(x, y)
