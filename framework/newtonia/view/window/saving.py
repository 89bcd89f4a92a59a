"""Saving the picture, the plots, the world or a script, under a name that is free."""

import copy
import re
import warnings
from pathlib import Path

import numpy as np

from newtonia.core.base.errors import SceneError, SceneWarning
from newtonia.core.base.files import atomic_write, unused_path
from newtonia.core.base.package import IN_BROWSER
from newtonia.core.jit import Floats
from newtonia.measure.table import Recording
from newtonia.storage.snapshot import save
from newtonia.view.number_format import Measures
from newtonia.view.paint.shapes import Sheet
from newtonia.view.panels.samples import csv_headings
from newtonia.view.render import widgets_of
from newtonia.view.view import View
from newtonia.view.window.scripting.script import script_of
from newtonia.view.window.timeline import Timeline


def free_path(view: View, suffix: str) -> Path:
    """In the working folder, after the scene's title."""
    stem = "-".join(re.findall(r"\w+", view.options.title.lower().replace("'", "")))[:60]
    if suffix == ".py" and "-" not in stem:  # or it might be imported in place of a library
        stem = f"{stem or 'my'}-scene"
    return unused_path(Path.cwd() / f"{stem or 'newtonia'}{suffix}")


def saved(path: Path) -> str:
    """The name comes first, since a long message is cut short."""
    return f"Saved {path.name} in {'your downloads' if IN_BROWSER else path.parent}"


def save_picture(view: View, sheet: Sheet, footer: float, width: int) -> str:
    """Each of these gives what to tell the user."""
    from newtonia.view.paint.raster import paint

    picture = copy.copy(sheet)
    picture.area = sheet.area._replace(bottom=sheet.area.bottom - footer)
    size = width, round(width * picture.area.height / picture.area.width)
    with atomic_write(path := free_path(view, ".png")) as draft:
        paint(picture, size).save(draft, "PNG")
    return saved(path)


def save_snapshot(view: View) -> str:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", SceneWarning)
        save(view.world, path := free_path(view, ".newtonia"))
    return " ".join([f"{saved(path)}.", *(str(warning.message) for warning in caught)])


def save_script(timeline: Timeline) -> str:
    view = timeline.view
    with timeline.at_last_change():
        script = script_of(view.world)
        time = view.world.time
    with atomic_write(path := free_path(view, ".py")) as draft:
        draft.write_text(script, "utf-8")
    clock = Measures(view.world.units).clock(time, view.playback_speed)
    notes = [f"It starts from your last change, at t = {clock}."] * bool(time)
    notes += ["It leaves out the plots, sliders and keys."] * bool(widgets_of(view.render))
    return " ".join([f"{saved(path)}.", *notes])


def save_plots(view: View, decimal: str = ".") -> str:
    """One column of times. A curve's cell is empty where it has no sample."""
    plots = view.dashboard.plots
    time = view.world.time
    if not plots.all():
        raise SceneError("There is no plot to save. Select a body, and click one of its numbers.")
    columns: dict[str, tuple[Floats, Floats]] = {}
    for plot in plots.all():
        runs = {"": np.vstack([plots.samples(plot).until(time).rows, plots.reading(plot, time)])}
        if view.compare and plot in plots.last_run:
            runs[", last run"] = plots.last_run[plot].rows
        for run, rows in runs.items():
            rows = rows[np.isfinite(rows[:, 1])]
            for heading, column in csv_headings(plot).items():
                while heading + run in columns:
                    heading += "′"
                columns[heading + run] = rows[:, 0], rows[:, column]
    times = np.unique(np.concatenate([at for at, _ in columns.values()]))
    unit = Measures(view.world.units).time(0)
    series = {name: np.full(len(times), np.nan) for name in columns}
    for name, (at, values) in columns.items():
        series[name][np.searchsorted(times, at)] = values
    series = {name + "′" * (name == "time"): values for name, values in series.items()}
    table = Recording({"time": times / unit.size, **series}, {"time": unit.label})
    table.to_csv(path := free_path(view, ".csv"), decimal=decimal)
    return saved(path)
