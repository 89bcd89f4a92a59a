"""Building a scene in the background, and again whenever its file is saved."""

import copy
import ctypes
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from time import perf_counter

from newtonia.core.base.errors import SceneError
from newtonia.core.ecs.entity import Entity, id_of
from newtonia.core.run.settings_watch import fields_of
from newtonia.core.world.access import simulation_of
from newtonia.core.world.world import World
from newtonia.view.panels.inspector import Number, inspector_rows
from newtonia.view.panels.side_panel import Cell
from newtonia.view.scene.naming import name_of
from newtonia.view.view import Records, View
from newtonia.view.window.outside_state import LIBRARIES
from newtonia.view.window.session import Session

LOOK_SECONDS = 0.2  # between looks at the files


class Build(threading.Thread):
    """Leaves a `world` or an `error`. The window answers meanwhile, however long it takes."""

    def __init__(self, build: Callable[[], World]) -> None:
        super().__init__(daemon=True)
        self.build = build
        self.world: World | None = None
        self.error: Exception | None = None
        self.start()

    def run(self) -> None:
        try:
            self.world = self.build()
        except Exception as error:
            self.error = error
        except SystemExit:
            self.error = SceneError("The script ended before it had built a world.")

    def give_up(self) -> None:
        """End it at its next line of Python, since it may be in an endless loop."""
        if self.is_alive():
            thread, ending = ctypes.c_ulong(self.ident or 0), ctypes.py_object(SystemExit)
            ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ending)


class SceneFile:
    """A scene's file, and the modules beside it that it imports."""

    def __init__(self, path: Path, build: Callable[[], World]) -> None:
        self.path, self.make = path.resolve(), build
        self.others, self.search_path = set(sys.modules), list(sys.path)
        self.built = self.seen = {self.path: stamp(self.path)}
        self.look_due = 0.0

    def own_modules(self) -> dict[str, Path]:
        found = {}
        for name in set(sys.modules) - self.others:
            file = (
                vars(sys.modules[name]).get("__file__")
                if hasattr(sys.modules[name], "__dict__")
                else None
            )
            path = Path(file).resolve() if isinstance(file, str) else None
            library = path and (
                "site-packages" in path.parts or any(map(path.is_relative_to, LIBRARIES))
            )
            if path and path.is_relative_to(self.path.parent) and not library:
                found[name] = path
        return found

    def build(self) -> World:
        for name, path in self.own_modules().items():
            # Bytecode knows its source's time only to the second.
            if stamp(path) != self.built.get(path) and (
                cached := getattr(sys.modules[name], "__cached__", None)
            ):
                with suppress(OSError):
                    Path(cached).unlink()
            del sys.modules[name]
        self.built = self.seen = {path: stamp(path) for path in self.built}
        sys.path[:] = self.search_path
        try:
            return self.make()
        except SyntaxError as error:  # a module that cannot be read is not among the imported
            self.watch(Path(error.filename or self.path).resolve())
            raise
        finally:
            for path in self.own_modules().values():
                self.watch(path)

    def watch(self, path: Path) -> None:
        self.built = self.seen = {path: stamp(path)} | self.built

    def is_saved(self) -> bool:
        """Once a change has held still between two looks, since an editor may write in parts."""
        if perf_counter() < self.look_due:
            return False
        self.look_due = perf_counter() + LOOK_SECONDS
        before, self.seen = self.seen, {path: stamp(path) for path in self.built}
        return self.seen == before != self.built and self.seen[self.path] is not None


def stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


def carry_over(old: Session, new: Session) -> None:
    """The camera, and all else that the user has set in the window. The old run is the last."""
    before, after = old.view, new.view
    for name, value in fields_of(before.options).items():
        if value != before.seen[name] == after.seen[name]:
            setattr(after.options, name, value)
    new.bench.text_size, new.player.rate = old.bench.text_size, old.player.rate
    new.player.playing &= old.player.playing or old.player.error is not None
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
    old, new = before.camera_control, after.camera_control
    if before.frame is None or not len(before.frame.arrays.rows):
        return
    if not (old.centring and old.fitting) or before.camera.three_d:
        vars(after.camera).update(vars(before.camera))
        new.centring, new.fitting, new.home_axes = old.centring, old.fitting, old.home_axes
        after.camera.three_d &= after.options.camera != "2d"
    if body := counterpart(old.followed, after):
        new.followed = body
    new.centring |= new.followed is not None


def counterpart(entity: Entity | None, view: View) -> Entity | None:
    """The one of the same name; of several, the one in the same place in the spawn order."""
    if entity is None or not entity.alive:
        return None
    name, entities = name_of(entity), simulation_of(view.world).store.entities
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
