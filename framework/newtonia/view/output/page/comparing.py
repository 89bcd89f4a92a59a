"""Giving the worlds of one page one camera, one scale for each kind of arrow, and the same axes.

They are filmed side by side. Each frame is first made on trial, to learn what each world needs, and
then again with what holds them all.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np

from newtonia.view.framing import bounds
from newtonia.view.output.page.tolerances import MOST_UNLIKE
from newtonia.view.output.page.views import PageView
from newtonia.view.paint.shapes import Rect
from newtonia.view.panels.axes import Span
from newtonia.view.panels.charts import HistogramChart
from newtonia.view.scene.coloring import Coloring, title_of


def are_comparable(first: PageView, second: PageView) -> bool:
    """Once each has made a sheet. Scenes that ask for different views keep them."""
    boxes = [box_of(first), box_of(second)]
    least = min(np.ptp(box, axis=0).max() for box in boxes)
    are_near = np.ptp(bounds(*boxes), axis=0).max() <= MOST_UNLIKE * least
    return kind_of(first) == kind_of(second) and bool(are_near)


def kind_of(view: PageView) -> tuple[Any, ...]:
    follows = view.camera_control.followed is not None
    carriers = len(view.carriers)
    return view.world.units, view.options.region, view.camera.three_d, follows, carriers


def box_of(view: PageView) -> Any:
    return view.camera_control.box


def widen_box(views: list[PageView]) -> None:
    """Before a camera moves, so that it answers to each world in the same frame."""
    for view in views:
        view.aim(0)
    share_box(views)


def share_box(views: list[PageView]) -> None:
    box = bounds(*map(box_of, views))
    for view in views:
        view.camera_control.box = box.copy()


def agree(views: list[PageView]) -> None:
    """Each has just made a sheet on trial."""
    share_camera(views)
    share_arrows(views)
    share_plots(views)
    share_histograms(views)
    share_colors(views)
    low, high = around((view.dashboard.energy.low, view.dashboard.energy.high) for view in views)
    for view in views:
        view.dashboard.energy.low = low
        view.dashboard.energy.high = high
        view.playback_speed = views[0].playback_speed  # which sets the clock's unit and digits


def around(spans: Iterable[tuple[float, ...]]) -> Span:
    lows, highs = zip(*spans, strict=True)
    return min(lows), max(highs)


def share_camera(views: list[PageView]) -> None:
    """The first one's, which frames them all. One that follows a body goes on doing so."""
    offered = np.array([view.camera_control.offered for view in views])
    stage = Rect(*offered[:, :2].max(axis=0).tolist(), *offered[:, 2:].min(axis=0).tolist())
    first = views[0].camera
    share_box(views)
    for view in views:
        camera = view.camera
        control = view.camera_control
        control.common = stage
        camera.stage = first.stage
        camera.scale = first.scale
        camera.upward = first.upward
        camera.yaw = first.yaw
        camera.pitch = first.pitch
        if control.followed is None and camera is not first:
            camera.center = camera.reference.to_world(first.reference.from_world(first.center))


def share_arrows(views: list[PageView]) -> None:
    kinds = ((view.arrows.speed, view.arrows.force, view.arrows.push) for view in views)
    for gauges in zip(*kinds, strict=True):
        full = max(gauge.full for gauge in gauges)
        for gauge in gauges:
            gauge.full = full


def share_colors(views: list[PageView]) -> None:
    alike = defaultdict[str, list[Coloring]](list)
    for view in views:
        if view.options.color_by and view.coloring.seen:
            alike[title_of(view.options.color_by)].append(view.coloring)
    for colorings in alike.values():
        seen = around(coloring.seen for coloring in colorings)
        for coloring in colorings:
            coloring.seen = seen


def share_plots(views: list[PageView]) -> None:
    needs = defaultdict[Any, list[Span]](list)
    for view in views:
        for key, span in view.dashboard.plots.needed.items():
            needs[key].append(span)
    for view in views:
        view.dashboard.plots.common = {key: around(spans) for key, spans in needs.items()}


def share_histograms(views: list[PageView]) -> None:
    alike = defaultdict[str, list[HistogramChart]](list)
    for view in views:
        for histogram, chart in view.dashboard.histograms.items():
            alike[histogram.title] += [chart] if chart.span else []
    for charts in filter(None, alike.values()):
        span = around(chart.span for chart in charts if chart.span)
        top = max(chart.needed_top for chart in charts)
        for chart in charts:
            chart.span = span
            chart.least_top = top
