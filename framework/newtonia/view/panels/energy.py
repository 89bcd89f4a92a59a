"""Drawing the energy account as a bar chart."""

import numpy as np

from newtonia.core.world.world import World
from newtonia.measure.totals import energy
from newtonia.view.number_format import Measures, figure
from newtonia.view.paint.shapes import Rect
from newtonia.view.panels.cards import fitting_size
from newtonia.view.scene.frame import Frame
from newtonia.view.scene.noise import noise_of

ROW = 22
COLORS = {
    "kinetic": "green",
    "potential": "sky",
    "total": "gray",
    "dissipated": "red",
    "supplied": "pink",
}


class EnergyBars:
    """The scale only ever widens, so that a bar's length means the same from moment to moment."""

    def __init__(self, world: World) -> None:
        self.world = world
        self.unit = Measures(world.units).energy
        self.low = self.high = 0.0
        self.values: dict[str, float] = {}

    def read(self) -> float:
        """Gives the height that the bars need. The last two appear once they matter."""
        account = energy(self.world)
        values = {name: getattr(account, name) for name in COLORS}
        self.low = min(self.low, *values.values())
        self.high = max(self.high, *values.values())
        noise = max(1e-9 * (self.high - self.low), noise_of(self.world, "energy"))
        self.values = {
            name: value if abs(value) > noise else 0.0
            for k, (name, value) in enumerate(values.items())
            if k < 3 or abs(value) > noise or name in self.values
        }
        return ROW * len(self.values)

    def draw(self, frame: Frame, rect: Rect) -> None:
        sheet = frame.sheet
        theme = frame.theme
        left = rect.left + 80
        right = rect.right - 84
        scale = (right - left) / (self.high - self.low or 1.0)
        zero = left - self.low * scale
        tops = rect.top + ROW * np.arange(len(self.values))
        sheet.bars([(left, top + 3, right, top + ROW - 3) for top in tops], theme.grid)
        for top, (name, value) in zip(tops, self.values.items(), strict=True):
            start, end = sorted((zero, zero + value * scale))
            if end - start > 0.3:
                sheet.bars((start, top + 3, end, top + ROW - 3), theme.stroke(COLORS[name]))
            sheet.text(rect.left, top + ROW / 2, name, theme.muted, 14)
            text = figure(value / self.unit.size)
            sheet.text(rect.right, top + ROW / 2, text, theme.ink, fitting_size(text, 80), "right")
        sheet.bars((zero - 0.5, rect.top, zero + 0.5, tops[-1] + ROW), theme.muted)
