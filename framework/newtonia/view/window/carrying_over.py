"""Keeping the camera, the selection and the plots when a scene is built again."""

import copy
from contextlib import suppress

from newtonia.core.base.errors import SceneError
from newtonia.core.ecs.entity import Entity, id_of
from newtonia.core.run.settings_watch import fields_of
from newtonia.core.world.access import simulation_of
from newtonia.view.panels.inspector import Number, inspector_rows
from newtonia.view.panels.records import Records
from newtonia.view.panels.side_panel import Cell
from newtonia.view.scene.naming import name_of
from newtonia.view.view import View
from newtonia.view.window.session import Session


def carry_over(old: Session, new: Session) -> None:
    """The camera, and all else that the user has set in the window. The old run is the last."""
    before = old.view
    after = new.view
    for name, value in fields_of(before.options).items():
        if value != before.seen[name] == after.seen[name]:
            setattr(after.options, name, value)
    new.bench.text_size = old.bench.text_size
    new.player.rate = old.player.rate
    new.player.playing &= old.player.playing
    new.pointer.place = old.pointer.place
    new.bench.sidebar.select(counterpart(before.selected, after) or after.selected)
    carry_camera(before, after)
    for entity, name in before.dashboard.plots.added:
        if (twin := counterpart(entity, after)) and (number := number_named(twin, name)):
            new.bench.sidebar.switch_plot(number)
    old.player.timeline.save()
    trails, run = old.player.timeline.moments[-1].records
    by_looks = {(plot.title, *plot.curves): samples for plot, samples in run.items()}
    plots = {p: by_looks.get((p.title, *p.curves)) for p in after.dashboard.plots.all()}
    kept = {p: copy.copy(samples) for p, samples in plots.items() if samples}
    for plot, samples in kept.items():
        samples.plot = plot  # or it would keep the old world alive
    if trails.count > 1 or kept:
        after.keep_as_last_run(Records(trails, kept))


def carry_camera(before: View, after: View) -> None:
    """One that the user has left alone frames the new scene."""
    old = before.camera_control
    new = after.camera_control
    if before.frame is None or not len(before.frame.arrays.rows):
        return
    if not (old.centring and old.fitting) or before.camera.three_d:
        vars(after.camera).update(vars(before.camera))
        new.centring = old.centring
        new.fitting = old.fitting
        new.home_axes = old.home_axes
        after.camera.three_d &= after.options.camera != "2d"
    if body := counterpart(old.followed, after):
        new.followed = body
    new.centring |= new.followed is not None


def counterpart(entity: Entity | None, view: View) -> Entity | None:
    """The one of the same name; of several, the one in the same place in the spawn order."""
    if entity is None or not entity.alive:
        return None
    name = name_of(entity)
    entities = simulation_of(view.world).store.entities
    if (twin := entities.get(id_of(entity))) and name_of(twin) == name:
        return twin
    with suppress(SceneError):
        return view.world[name]
    return None


def number_named(entity: Entity, name: str) -> Number | None:
    numbers: dict[str, Number] = {}

    def note(text: str, number: Number) -> Cell:
        numbers[number.name] = number
        return Cell(text)

    for three_d in (False, True):
        inspector_rows(entity, three_d, note)
    return numbers.get(name)
