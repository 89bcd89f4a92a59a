"""What the keys do. The toolbar and the help card are made from the same table."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from newtonia.components.looks import Trail
from newtonia.core.world.access import simulation_of
from newtonia.view.render import widgets_of
from newtonia.view.scene.world_arrays import WorldArrays
from newtonia.view.widgets import Key
from newtonia.view.window.player import Player

ZOOM_PER_PRESS = 1.5
OVERLAYS = {
    "v": ("velocities", "velocity arrows"),
    "f": ("forces", "free-body diagram"),
    "o": ("orbits", "present orbits"),
    "e": ("energy", "energy bars"),
    "n": ("names", "names"),
    "g": ("grid", "grid and scale"),
    "i": ("inspector", "the chosen body's numbers"),
    "l": ("relative_trails", "trails seen from that body"),
}


class Command(NamedTuple):
    keys: tuple[str, ...]
    meaning: str
    act: Callable[[], None]


class Keyboard:
    def __init__(self, player: Player) -> None:
        self.player, self.view, self.helping = player, player.view, False
        self.down: dict[str, list[Key]] = {}  # the script's keys that are held
        view = self.view
        self.commands = [
            Command(("space", "p"), "play or pause", player.toggle),
            Command(("right", "."), "one step", player.step),
            Command(("r",), "reset", player.reset),
            Command(("0",), "reset, the sliders too", partial(player.reset, keep_sliders=False)),
            Command(("up", "]"), "faster", lambda: player.set_rate(player.rate * 2)),
            Command(("down", "["), "slower", lambda: player.set_rate(player.rate / 2)),
            Command(("+", "="), "zoom in", partial(view.camera_control.zoom, ZOOM_PER_PRESS)),
            Command(("-",), "zoom out", partial(view.camera_control.zoom, 1 / ZOOM_PER_PRESS)),
            Command(("c", "home"), "frame the scene again", self.go_home),
            Command(("tab",), "follow the next body", self.follow_next),
            Command(("3",), "2D or 3D", self.switch_camera),
            Command(("d",), "dark or light", self.switch_theme),
            Command(("t",), "trails", partial(self.switch, "trails")),
            *(
                Command((k,), text, partial(self.switch, name))
                for k, (name, text) in OVERLAYS.items()
            ),
            Command(("h", "?"), "this help", self.switch_help),
        ]

    def bound(self, name: str) -> list[Key]:
        return [
            key for key in widgets_of(self.view.render) if isinstance(key, Key) and key.name == name
        ]

    def press(self, name: str) -> None:
        if keys := self.bound(name):
            self.down[name] = keys
            for key in keys:
                if not key.held:
                    self.player.attempt(key.action)
            return
        for command in self.commands:
            if name in command.keys:
                command.act()

    def release(self, name: str) -> None:
        for key in self.down.pop(name, ()):
            if key.release:
                self.player.attempt(key.release)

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

    def switch_theme(self) -> None:
        self.view.options.theme = "light" if self.view.options.theme == "dark" else "dark"

    def switch_camera(self) -> None:
        self.view.options.camera = "2d" if self.view.camera.three_d else "3d"

    def switch_help(self) -> None:
        self.helping = not self.helping

    def go_home(self) -> None:
        camera_control = self.view.camera_control
        camera_control.follow(None)
        camera_control.face(WorldArrays(self.view.world), self.view.camera.three_d)
        camera_control.go_home()

    def follow_next(self) -> None:
        """Among the named bodies, if there are any."""
        arrays, camera_control = WorldArrays(self.view.world), self.view.camera_control
        rows, row = (
            np.array(list(arrays.names) or arrays.rows),
            arrays.row_of(camera_control.followed),
        )
        if len(rows):
            later = rows if row is None else rows[rows > row]
            camera_control.follow(arrays.entity(later[0] if len(later) else rows[0]))
