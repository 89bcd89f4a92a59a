"""Filling in the past of a new plot, by replaying as much as a moment's wait allows."""

from time import perf_counter

from newtonia.core.world.access import simulation_of
from newtonia.core.world.bookmark import Bookmark
from newtonia.view.panels.samples import Samples
from newtonia.view.playback import replay
from newtonia.view.tolerances import MOST_PLOT_SAMPLES, MOST_REPLAYED, REPLAY_SECONDS
from newtonia.view.widgets import Plot
from newtonia.view.window.timeline import Timeline


def backfill(timeline: Timeline, plot: Plot) -> None:
    """The latest stretch comes first, and then ever longer ones before it."""
    timeline.save()
    world = timeline.world
    moments = timeline.moments
    rows = list[list[float]]()
    if len(moments) < 2 or len(simulation_of(world).store.entities) > MOST_REPLAYED:
        return
    present = Bookmark(simulation_of(world))
    now = world.time
    deadline = perf_counter() + REPLAY_SECONDS
    last = len(moments) - 1
    length = 2
    try:
        while last > 0 and (found := readings(timeline, plot, last - length, last, deadline)):
            rows = found + rows
            last = last - length
            length = 2 * length
    finally:
        present.reset()
    samples = Samples(plot)
    for row in rows:
        if samples.is_due(row[0]):
            samples.append(row)
    for moment in moments:
        moment.records.plots[plot] = samples.until(moment.time)
    timeline.view.dashboard.plots.run[plot] = samples.until(now).copy()


def readings(
    timeline: Timeline, plot: Plot, first: int, last: int, deadline: float
) -> list[list[float]] | None:
    """From one moment to another. None if the time ran out."""
    world = timeline.world
    view = timeline.view
    rows = []
    stretch = max(view.playback_speed / 30, 4 * (timeline.end - timeline.start) / MOST_PLOT_SAMPLES)

    def look() -> None:
        rows.append(view.dashboard.plots.reading(plot, world.time))

    for moment in timeline.moments[max(0, first) : last + 1]:
        if rows and moment.follows:
            if not replay(world, moment.time, look, deadline, stretch):
                return None
        elif perf_counter() > deadline:
            return None
        else:
            moment.bookmark.reset()
            look()
    return rows
