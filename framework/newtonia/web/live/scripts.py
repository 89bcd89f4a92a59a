"""`Script`: the code of a published scene, and the world that it builds."""

import linecache
import sys
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from newtonia.core.base.errors import SceneError
from newtonia.core.world.world import World
from newtonia.view.show import shown_later
from newtonia.view.window.chooser.lessons import entitled

HOME = "/scene"  # the folder, in a browser, of a scene's own files


class Script(NamedTuple):
    file: str  # its name
    module: str  # under which its classes are saved
    code: str
    builder: str = "build"
    heading: tuple[str, str] | None = None  # a lesson's title and question

    def build(self, folder: Path) -> World:
        """What `build()` returns, or else the world that it shows, or that it calls `world`."""
        path = str(folder / self.file)
        module = sys.modules[self.module] = ModuleType(self.module)
        module.__file__ = path
        module.__package__ = self.module.rpartition(".")[0]
        linecache.cache[path] = len(self.code), None, self.code.splitlines(keepends=True), path
        with shown_later() as shown:
            try:
                exec(compile(self.code, path, "exec"), vars(module))
                build = getattr(module, self.builder, None)
                world = build() if callable(build) else [*shown, vars(module).get("world")][0]
            except SystemExit:
                raise SceneError("The script ended before it had built a world.") from None
        if not isinstance(world, World):
            raise SceneError(
                f"{self.file} gives no world. Write `def {self.builder}():` around the lines that "
                "make one, and end it with `return world`."
            )
        return entitled(world, *self.heading) if self.heading else world
