"""What the side panel shows in a window: readings to plot, or settings to type in."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from newtonia.components.motion import AngularVelocity, HasVector, Position
from newtonia.core.ecs.entity import Entity, store_of
from newtonia.core.plan.base_system import stage_of
from newtonia.core.plan.stages import Stage
from newtonia.core.world.access import simulation_of
from newtonia.systems.contacts.systems import Collision, Friction, WallBounce
from newtonia.systems.drag import Drag
from newtonia.systems.gravity.system import Gravity
from newtonia.systems.integrator.system import Integrator
from newtonia.systems.merge.system import Merge
from newtonia.systems.rotation.system import RigidRotation
from newtonia.view.number_format import Measures, Unit, figure
from newtonia.view.panels.inspector import Number, inspector_rows
from newtonia.view.panels.side_panel import Cell, Panel, Row
from newtonia.view.scene.naming import in_words, name_of
from newtonia.view.scene.noise import noise_of
from newtonia.view.window.backfill import backfill
from newtonia.view.window.editor import Editor
from newtonia.view.window.entry import Entry, apply, zone_name
from newtonia.view.window.settings import (
    Setting,
    applies,
    entity_settings,
    is_number,
    is_vector,
    system_settings,
)

MOST_LINKS = 4  # listed under a body


class Sidebar:
    def __init__(self, editor: Editor) -> None:
        self.editor = editor
        self.player = editor.player
        self.view = editor.view
        self.measures = Measures(self.view.world.units)
        self.editing = self.systems = False  # else it shows the selection's readings
        self.entry: Entry | None = None
        self.view.panel = self.panel

    def select(self, entity: Entity | None) -> None:
        self.view.selected = entity
        self.entry = None
        self.systems &= entity is None
        self.view.broken.pop(id(self.view.side_panel), None)

    def close(self) -> None:
        if self.systems:
            self.switch_systems()
        else:
            self.select(None)

    def switch_systems(self) -> None:
        self.systems = not self.systems
        self.entry = None

    def shows_settings(self) -> bool:
        return bool(self.view.side_panel.rect) and (self.systems or self.editing)

    def set_editing(self, editing: bool) -> None:
        self.editing = editing
        self.entry = None

    def switch_following(self) -> None:
        control = self.view.camera_control
        body = self.view.selected
        if body is not None and Position in body:
            control.follow(None if control.followed is body else body)

    def delete(self) -> None:
        if (entity := self.view.selected) and entity.alive:
            self.entry = None
            self.editor.delete(entity)

    def panel(self) -> Panel | None:
        entity = self.view.selected
        if self.systems:
            return self.systems_panel()
        if not (entity and entity.alive and self.view.options.inspector):
            return None
        followed = self.view.camera_control.followed is entity
        buttons = [
            Cell("read", partial(self.set_editing, False), lit=not self.editing),
            Cell("edit", partial(self.set_editing, True), lit=self.editing),
            Cell(
                "follow", self.switch_following, hint="Keep it in the middle (Enter)", lit=followed
            ),
            Cell("delete", self.delete, hint="Delete"),
        ]
        shown = (
            b._replace(boxed=True) for b in buttons if b.text != "follow" or Position in entity
        )
        rows = self.setting_rows(entity) if self.editing else self.reading_rows(entity)
        note = "Click a number to " + ("change it." if self.editing else "plot it.")
        return Panel(name_of(entity), rows, tuple(shown), note, self.close)

    # Readings.

    def reading_rows(self, entity: Entity) -> list[Row]:
        links = store_of(entity).links_to(entity)[:MOST_LINKS]
        cells = (Cell(name_of(link), partial(self.select, link), boxed=True) for link in links)
        rows = inspector_rows(entity, self.view.camera.three_d, self.number_cell)
        return rows + [Row("" if k else "links", (cell,)) for k, cell in enumerate(cells)]

    def number_cell(self, text: str, number: Number) -> Cell:
        plotted = (number.entity, number.name) in self.view.dashboard.plots.added
        return Cell(text, partial(self.switch_plot, number), number.name, lit=plotted)

    def switch_plot(self, number: Number) -> None:
        plots = self.view.dashboard.plots
        key = (number.entity, number.name)
        if key in plots.added:
            plots.remove([plots.added[key]])
            return
        label = name_of(number.entity)
        taken = {name for p in plots.added_by_title().get(number.title, ()) for name in p.curves}
        plot = number.plot(label + "′" * len([name for name in taken if name.startswith(label)]))
        if not self.player.not_rewound():  # or the replay would leave its mark on that state
            backfill(self.player.timeline, plot)
        plots.added[key] = plot
        self.view.page = 0
        plots.sample(self.view.world.time)
        rows = plots.samples(plot).rows
        start = self.player.timeline.start
        if (rows[0, 0] if len(rows) else self.view.world.time) > start:
            self.player.say("The start of the run could not be replayed. Reset to plot all of it.")

    # Settings.

    def setting_rows(self, entity: Entity) -> list[Row]:
        rows = []
        groups = entity_settings(entity, self.view.camera.three_d)
        for settings in sorted(groups, key=lambda group: len(group) > 1):
            if len(settings) > 1 and settings[0].kind:
                rows.append(heading(settings[0].kind))
            rows += map(self.setting_row, settings)
        return rows

    def systems_panel(self) -> Panel:
        """How the motion is worked out comes last, since it is no part of the physics."""
        rows = list[Row]()
        methods = list[Row]()
        for system in simulation_of(self.view.world).systems:
            settings = [s for s in in_use(system) if applies(s, self.view.camera.three_d)]
            if stage_of(system) is not Stage.DRAWING and settings:
                part = methods if isinstance(system, Integrator | RigidRotation) else rows
                part += [heading(type(system)), *map(self.setting_row, settings)]
        for index, (kind, make) in enumerate(self.missing_systems().items()):
            add = partial(self.add_system, kind, make)
            cell = Cell(in_words(kind.__name__), add, f"add {kind.__name__}", boxed=True)
            rows.append(Row("" if index else "Add", (cell,), heading=True))
        start = Cell(
            "start here", self.editor.start_here, "", "Reset will come back to now", boxed=True
        )
        note = "Click a number to change it. One with no unit is in the world's own units."
        return Panel("The world", rows + methods, (start,), note, self.close)

    def missing_systems(self) -> dict[type, Callable[[], Any]]:
        present = tuple(simulation_of(self.view.world).systems)
        g = 9.81 * self.measures.in_si("m/s²", 0, 1, -2).size
        makers: dict[type, Callable[[], Any]] = {
            Gravity: lambda: Gravity(field=(0, -g)),
            Drag: Drag,
        }
        if not any(isinstance(system, Merge) for system in present):
            makers[Collision] = lambda: Collision(0.8)
        if any(isinstance(system, Collision | WallBounce) for system in present):
            makers[Friction] = lambda: Friction(0.3)
        return {k: make for k, make in makers.items() if not any(isinstance(s, k) for s in present)}

    def add_system(self, kind: type, make: Callable[[], Any]) -> None:
        world = self.view.world
        system = make()
        self.editor.edit(f"adding {in_words(kind.__name__)}", partial(world.add, system), kind)

    def setting_row(self, setting: Setting) -> Row:
        value = setting.value
        kind = setting.kind
        axes: list[int | None] = [*range(len(value))] if is_vector(value) else [None]
        if len(axes) > 1 and kind and issubclass(kind, HasVector) and not self.view.camera.three_d:
            axes = [2] if kind is AngularVelocity else [0, 1]
        elif len(axes) == 3 and not (self.view.camera.three_d or value[2]) and setting.dimension:
            axes = [0, 1]
        typical = float(np.abs(value).max()) if is_vector(value) or is_number(value) else 0.0
        unit = self.measures.of(setting.dimension, typical)
        cells = tuple(self.setting_cell(setting, axis, unit) for axis in axes)
        return Row(setting.label, cells, unit.label)

    def setting_cell(self, setting: Setting, axis: int | None, unit: Unit) -> Cell:
        value = setting.value if axis is None else setting.value[axis]
        name = zone_name(setting, axis)
        if isinstance(value, bool):
            flip = partial(apply, self.editor, setting, not value)
            return Cell("yes" if value else "no", flip, name, boxed=True)
        if is_number(value):
            moving = setting.kind and issubclass(setting.kind, HasVector)
            noise = noise_of(self.view.world, setting.dimension) if moving else 0.0
            text = figure(value / unit.size if abs(value) >= noise else 0.0)
        else:
            text = "–" if value in (None, "") else "a function" if callable(value) else value
        entry = self.entry
        active = bool(entry and (entry.setting.key, entry.axis) == (setting.key, axis))
        if entry and active and entry.typed is not None:
            text = f"{entry.typed[-12:]}|"
        return Cell(text, partial(self.open, setting, axis, unit), name, lit=active, boxed=True)

    def open(self, setting: Setting, axis: int | None, unit: Unit) -> None:
        self.entry = Entry(self.editor, setting, axis, unit)


def heading(kind: type) -> Row:
    words = in_words(kind.__name__)
    return Row(words[0].upper() + words[1:], heading=True)


def in_use(system: Any) -> list[Setting]:
    """Gravity has two forms, and the other's fields would only be refused."""
    settings = system_settings(system)
    if isinstance(system, Gravity):
        return [s for s in settings if (s.name == "field") == (system.field is not None)]
    return settings
