"""What the keys do. The help card is made from the same table."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from newtonia.components.looks import Trail
from newtonia.core.world.access import simulation_of
from newtonia.view.render import widgets_of
from newtonia.view.scene.world_arrays import WorldArrays
from newtonia.view.widgets import Key
from newtonia.view.window import saving
from newtonia.view.window.bench import Bench

ZOOM_PER_PRESS = 1.5
SIGNS = "+=-[].,?"  # taken as typed, since each keyboard has them in other places
OVERLAYS = {
    "t": ("trails", "trails"),
    "v": ("velocities", "velocity arrows"),
    "f": ("forces", "free-body diagram"),
    "o": ("orbits", "present orbits"),
    "e": ("energy", "energy bars"),
    "n": ("names", "names"),
    "g": ("grid", "grid and scale"),
    "i": ("inspector", "the inspector"),
    "l": ("relative_trails", "relative trails"),
}


class Command(NamedTuple):
    keys: tuple[str, ...]
    meaning: str
    act: Callable[[], None]


class Keyboard:
    def __init__(self, bench: Bench) -> None:
        self.bench = bench
        self.player = bench.player
        self.view = bench.view
        self.down: dict[str, list[Key]] = {}  # the script's keys that are held
        player = self.player
        view = self.view
        editor = bench.editor
        sidebar = bench.sidebar
        zoom = view.camera_control.zoom
        instruments = bench.instruments
        self.commands = [
            Command(("space", "p"), "play or pause", player.toggle),
            Command(("right", "."), "one step", player.step),
            Command(("left", ","), "one step back", player.step_back),
            Command(("r",), "reset", bench.reset),
            Command(("ctrl+r",), "reset all changes", partial(editor.reset, keep_settings=False)),
            Command(("up", "]"), "faster", lambda: player.set_rate(player.rate * 2)),
            Command(("down", "["), "slower", lambda: player.set_rate(player.rate / 2)),
            Command(("+", "="), "zoom in", partial(zoom, ZOOM_PER_PRESS)),
            Command(("-",), "zoom out", partial(zoom, 1 / ZOOM_PER_PRESS)),
            Command(("c", "home"), "frame the scene", self.go_home),
            Command(("tab",), "follow the next body", self.follow_next),
            Command(("enter",), "follow the selection", sidebar.switch_following),
            Command(("3",), "2D or 3D", self.switch_camera),
            Command(("d",), "dark or light", self.switch_theme),
            Command(("b",), "bigger text", bench.enlarge_text),
            *(
                Command((k,), text, partial(self.switch, name))
                for k, (name, text) in OVERLAYS.items()
            ),
            Command(("u",), "resolve the forces", self.switch_resolving),
            Command(("w",), "gravity, walls, friction", sidebar.switch_systems),
            Command(("delete",), "delete the selection", sidebar.delete),
            Command(("z", "ctrl+z"), "undo", editor.undo),
            Command(("y", "ctrl+y"), "redo", editor.redo),
            Command(("m",), "ruler", instruments.switch_ruler),
            Command(("a",), "protractor", instruments.switch_protractor),
            Command(("k",), "stopwatch: start, stop", instruments.start_or_stop),
            Command(("s",), "save the picture", bench.ask_for_picture),
            Command(("x",), "save the plots as CSV", self.save_plots),
            Command(("ctrl+s",), "save a snapshot", bench.save_snapshot),
            Command(("ctrl+e",), "save as a script", bench.save_script),
            Command(("h", "?"), "this help", bench.switch_help),
        ]

    def bound(self, name: str) -> list[Key]:
        return [
            key for key in widgets_of(self.view.render) if isinstance(key, Key) and key.name == name
        ]

    def press(self, name: str) -> None:
        sidebar = self.bench.sidebar
        if self.bench.question:
            return
        if entry := sidebar.entry:
            if name in ("enter", "tab"):
                entry.enter()
            elif name == "backspace":
                entry.erase()
        elif keys := self.bound(name):
            self.down[name] = keys
            for key in keys:
                if not key.held:
                    self.act(key.action)
        elif len(name) == 1 and name.isdigit() and sidebar.shows_settings():
            self.player.say("Click the number that you want to change, and then type.")
        else:
            for command in self.commands:
                if name in command.keys or (name == "backspace" and "delete" in command.keys):
                    self.bench.attempt(command.act)

    def type(self, text: str) -> None:
        if entry := self.bench.sidebar.entry:
            entry.type(text)
        elif text in SIGNS:
            self.press(text)

    def release(self, name: str) -> None:
        for key in self.down.pop(name, ()):
            if key.release:
                self.act(key.release)

    def act(self, action: Callable[[], object]) -> None:
        """A script's key may do anything to the world."""
        self.player.attempt(self.player.timeline.touch)
        self.player.attempt(action)

    def save_plots(self, decimal: str = ".") -> None:
        self.player.say(saving.save_plots(self.view, decimal))

    def before_step(self) -> list[Callable[[float], object]]:
        return [key.action for keys in self.down.values() for key in keys if key.held]

    def is_on(self, overlay: str) -> bool:
        value = getattr(self.view.options, overlay)
        return self.has_own_trails() if value is None else value

    def has_own_trails(self) -> bool:
        return bool(simulation_of(self.view.world).store.mask(Trail).any())

    def switch(self, overlay: str) -> None:
        on = not self.is_on(overlay)
        own = overlay == "trails" and on and self.has_own_trails() and not self.view.render.trails
        setattr(self.view.options, overlay, None if own else on)

    def is_resolving(self) -> bool:
        return self.view.resolved and self.view.options.forces

    def switch_resolving(self) -> None:
        self.view.resolved = not self.is_resolving()
        self.view.options.forces |= self.view.resolved

    def switch_theme(self) -> None:
        self.view.options.theme = "light" if self.view.options.theme == "dark" else "dark"

    def switch_camera(self) -> None:
        self.view.options.camera = "2d" if self.view.camera.three_d else "3d"

    def switch_comparing(self) -> None:
        self.view.compare = not self.view.compare

    def go_home(self) -> None:
        camera_control = self.view.camera_control
        camera_control.follow(None)
        camera_control.face(WorldArrays(self.view.world), self.view.camera.three_d)
        camera_control.go_home()

    def follow_next(self) -> None:
        """Among the named bodies, if there are any."""
        arrays = WorldArrays(self.view.world)
        camera_control = self.view.camera_control
        rows = np.array(list(arrays.names) or arrays.rows)
        row = arrays.row_of(camera_control.followed or self.view.selected)
        if len(rows):
            later = rows if row is None else rows[rows > row]
            camera_control.follow(arrays.entity(later[0] if len(later) else rows[0]))
            self.bench.sidebar.select(camera_control.followed)
