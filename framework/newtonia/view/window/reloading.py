"""Building a scene in the background, and again whenever its file is saved."""

import ctypes
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from time import perf_counter

from newtonia.core.base.errors import SceneError
from newtonia.core.world.world import World
from newtonia.view.window.outside_state import LIBRARIES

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
            thread = ctypes.c_ulong(self.ident or 0)
            ending = ctypes.py_object(SystemExit)
            ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ending)


class SceneFile:
    """A scene's file, and the modules beside it that it imports."""

    def __init__(self, path: Path, build: Callable[[], World]) -> None:
        self.path = path.resolve()
        self.make = build
        self.others = set(sys.modules)
        self.search_path = list(sys.path)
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
        before = self.seen
        self.seen = {path: stamp(path) for path in self.built}
        return self.seen == before != self.built and self.seen[self.path] is not None


def stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
