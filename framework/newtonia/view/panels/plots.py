"""`Plots`: the script's plots and those that the user has asked for, with this run and the last."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from newtonia.core.base.errors import SceneError
from newtonia.core.ecs.entity import Entity
from newtonia.view.panels.charts import PlotChart
from newtonia.view.panels.samples import Samples, number_from
from newtonia.view.render import Render, widgets_of
from newtonia.view.widgets import Plot, Quantity

Guard = Callable[[object, Callable[[], Any]], Any]
Run = dict[Plot, Samples]


class Plots:
    """`guard(owner, work)` runs whatever calls a script's own functions."""

    def __init__(self, render: Render, guard: Guard) -> None:
        self.render = render
        self.guard = guard
        self.added: dict[tuple[Entity, str], Plot] = {}  # by whose number, and which
        self.run: Run = {}
        self.last_run: Run = {}
        self.excused: tuple[type[SceneError], ...] = ()  # errors that only leave a gap

    def scripted(self) -> list[Plot]:
        return [widget for widget in widgets_of(self.render) if isinstance(widget, Plot)]

    def all(self) -> list[Plot]:
        return [*self.added.values(), *self.scripted()]

    def added_by_title(self) -> dict[str, list[Plot]]:
        """One quantity of several bodies makes one chart."""
        groups: dict[str, list[Plot]] = {}
        for plot in self.added.values():
            groups.setdefault(plot.title, []).append(plot)
        return groups

    def remove(self, plots: list[Plot]) -> None:
        self.added = {key: plot for key, plot in self.added.items() if plot not in plots}
        for plot in plots:
            self.run.pop(plot, None)

    def samples(self, plot: Plot) -> Samples:
        if plot not in self.run:
            self.run[plot] = Samples(plot)
        return self.run[plot]

    def reading(self, plot: Plot, time: float) -> list[float]:
        x = time if plot.against is None else self.value(plot, plot.against)
        return [time, x, *(self.value(plot, curve) for curve in plot.curves.values())]

    def value(self, plot: Plot, quantity: Quantity) -> float:
        try:
            found = quantity()
        except self.excused:
            return math.nan
        return number_from(found, plot.title)

    def sample(self, time: float) -> None:
        for plot in self.all():
            samples = self.samples(plot)
            if samples.is_due(time) and (
                row := self.guard(plot, partial(self.reading, plot, time))
            ):
                samples.append(row)

    def cut(self, time: float) -> None:
        for plot in self.all():
            if row := self.guard(plot, partial(self.reading, plot, time)):
                self.samples(plot).cut(row)

    def chart(self, plots: list[Plot], time: float, compare: bool) -> PlotChart:
        runs = {p: np.vstack([self.samples(p).rows, self.reading(p, time)]) for p in plots}
        earlier = {p: self.last_run[p].rows for p in plots if compare and p in self.last_run}
        return PlotChart(runs, {plot: rows for plot, rows in earlier.items() if len(rows) > 1})
