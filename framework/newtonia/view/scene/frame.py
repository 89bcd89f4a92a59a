"""All that the parts of a scene need to draw themselves in one frame."""

import functools

import numpy as np

from newtonia.components.looks import Color
from newtonia.core.jit import Floats, Table
from newtonia.view.camera import NEAREST, Camera
from newtonia.view.number_format import Measures
from newtonia.view.paint.shapes import Sheet
from newtonia.view.scene.labels import Labels
from newtonia.view.scene.layer import Layer
from newtonia.view.scene.world_arrays import Survey
from newtonia.view.theme import SERIES, Theme, shade, within
from newtonia.view.tolerances import FEW

STAR, STILL = shade("#ffc93c"), shade("gray")


class Frame:
    def __init__(
        self, survey: Survey, camera: Camera, theme: Theme, sheet: Sheet, labels: Labels
    ) -> None:
        self.survey, self.camera, self.theme = survey, camera, theme
        self.sheet, self.labels, self.layer = sheet, labels, Layer(sheet, camera)
        self.measures = Measures(survey.world.units)
        seen = camera.look(survey.position)
        self.flat = camera.flatten(seen)
        self.scales = camera.scale * camera.magnification(seen)  # pixels per length, at each body

    @functools.cached_property
    def colors(self) -> Table:
        survey, series = self.survey, within(SERIES, *self.theme.body_luma)
        colors = series.take((survey.ids - 1) % len(series), axis=0)
        colors[~survey.moves] = STILL
        if survey.G:
            colors[survey.stars] = STAR
        if (own := survey.has(Color)).any():
            given = within(survey.values(Color), *self.theme.body_luma)
            return given if own.all() else np.where(own[:, None], given, colors)
        return colors

    @functools.cached_property
    def sizes(self) -> Floats:
        """Each body's reach in pixels, raised where need be to a size that can be seen."""
        return np.maximum(self.survey.reach * self.scales, self.least_sizes())

    def least_sizes(self) -> Floats:
        survey = self.survey
        count, mass = len(survey.rows), survey.mass
        if not (survey.G and mass.any()):
            speck = 1.2 + 6.8 / (1 + count / 100)
            least = 1.0 if count > FEW else 4.0 if count > 3 else 6.0
            return np.where(survey.reach > 0, least, speck)
        # In space the true sizes are all too small, so let the marks show which is heavier.
        sizes = np.where(mass > 0, 3.5 + 7 * (mass / mass.max()) ** (1 / 8), 4.5)
        if count <= FEW:
            return sizes
        specks = np.cbrt(np.maximum(mass / np.median(mass[mass > 0]), 1)) * (
            1.4 + 40 / (count + 20)
        )
        notable = survey.stars.copy()
        notable[list(survey.names)[:FEW]] = True
        return np.where(notable, sizes, np.minimum(specks if mass.all() else 1.8, sizes))

    def in_view(self, row: int) -> bool:
        x, y, nearness = self.flat[row]
        behind = self.camera.three_d and nearness >= NEAREST
        return not behind and self.sheet.area.grown(min(self.sizes[row], 200)).holds(x, y)
