"""`Records`: what the viewer has noted of a run, to rewind to or to compare with."""

import math
from typing import NamedTuple

from newtonia.view.panels.plots import Run
from newtonia.view.scene.trails import Trails


class Records(NamedTuple):
    """The trails and plots of a run, up to some moment."""

    trails: Trails
    plots: Run

    @property
    def size(self) -> int:
        """In bytes."""
        plots = sum(samples.table.nbytes for samples in self.plots.values())
        return plots + self.trails.states.nbytes + self.trails.times.nbytes

    def copy(self, until: float = math.inf) -> "Records":
        plots = {plot: samples.until(until).copy() for plot, samples in self.plots.items()}
        return Records(self.trails.copy(until), plots)
