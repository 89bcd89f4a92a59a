"""A page's cards: nothing that only a window can work, and axes that several worlds can share."""

from typing import Any

from newtonia.core.jit import Floats
from newtonia.core.world.world import World
from newtonia.view.panels.axes import Span
from newtonia.view.panels.charts import PlotChart
from newtonia.view.panels.dashboard import Dashboard
from newtonia.view.panels.plots import Guard, Plots
from newtonia.view.render import Render
from newtonia.view.widgets import Key, Plot, Readout, Slider


class SharedPlots(Plots):
    def __init__(self, render: Render, guard: Guard) -> None:
        super().__init__(render, guard)
        self.needed: dict[Any, Span] = {}  # by kind of plot and axis, when it was last drawn
        self.common: dict[Any, Span] = {}  # what each gets instead

    def chart(self, plots: list[Plot], time: float, compare: bool) -> PlotChart:
        return SharedChart(super().chart(plots, time, compare), self)

    def namesakes_before(self, plot: Plot) -> int:
        plots = self.all()
        return sum(other.title == plot.title for other in plots[: plots.index(plot)])


class SharedChart(PlotChart):
    def __init__(self, chart: PlotChart, plots: SharedPlots) -> None:
        super().__init__(chart.runs, {})
        self.start = chart.start
        self.plots = plots

    def span(self, playback_speed: float) -> Span:
        return self.shared("x", super().span(playback_speed))

    def limits(self, values: list[Floats]) -> Span:
        return self.shared("y", super().limits(values))

    def shared(self, axis: str, needed: Span) -> Span:
        plot = self.plot
        key = plot.title, plot.log, plot.against is None, self.plots.namesakes_before(plot), axis
        self.plots.needed[key] = needed
        return self.plots.common.get(key, needed)


class PageDashboard(Dashboard):
    plots: SharedPlots

    def __init__(self, world: World, render: Render, guard: Guard) -> None:
        super().__init__(world, render, guard)
        self.plots = SharedPlots(render, guard)
        self.settings: dict[Slider, Readout] = {}

    def listed(self) -> list[Any]:
        """No keys, and of a slider just its value."""
        widgets = (widget for widget in super().listed() if not isinstance(widget, Key))
        return [self.setting(w) if isinstance(w, Slider) else w for w in widgets]

    def setting(self, slider: Slider) -> Readout:
        if slider not in self.settings:
            self.settings[slider] = Readout(slider.label, lambda: float(slider.value))
        return self.settings[slider]
