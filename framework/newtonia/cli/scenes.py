"""Finding the world that a name on the command line stands for."""

import sys
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any

import cloudpickle

from newtonia.cli.keywords import keywords_for
from newtonia.core.base.discovery import DEMOS, announced
from newtonia.core.base.errors import SceneError, suggestion
from newtonia.core.world.world import World
from newtonia.storage.snapshot import load
from newtonia.view.show import shown_later


def find_world(name: str, settings: list[str]) -> World:
    demos = {entry.name: entry for entry in announced(DEMOS)}
    path = Path(name).expanduser()
    if demo := demos.get(name) or demos.get(name.lower().replace("_", "-")):
        found = demo.load()
        return build_world(getattr(found, "build", found), name, settings)
    if path.suffix.lower() == ".py":
        module = blank_module(path)
        execute(module)
        return build_world(getattr(module, "build", None), name, settings)
    if not path.is_file():
        hint = suggestion(name, [*demos, *map(str, Path().glob("*.py"))])
        raise SceneError(f"There is no demo or file {name!r}. {hint} `newtonia demos` lists them.")
    if settings:
        raise SceneError("A snapshot is already built, so --set cannot change it.")
    return load(path)


def build_world(build: Callable[..., Any] | None, name: str, settings: list[str]) -> World:
    if not callable(build):
        raise SceneError(
            f"{name} has no function build(). Write `def build():` around the lines that make "
            "the world, and end it with `return world`."
        )
    world = build(**keywords_for(build, settings))
    if not isinstance(world, World):
        raise SceneError(f"build() in {name} returned {world!r}. End it with `return world`.")
    return world


def blank_module(path: Path) -> ModuleType:
    """A module for a user's file, which can import the files beside it."""
    if not path.is_file():
        raise SceneError(f"There is no file {path}. Check its name and its folder.")
    # Its classes are saved under its module's name, but it must not stand in for a library.
    name = path.stem.replace(".", "_")
    spec = None if name in sys.modules else find_spec(name)
    if name in sys.modules or (spec and Path(spec.origin or "") != path.resolve()):
        name = f"scene_{name}"
    sys.path.append(str(path.resolve().parent))
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path)
    # An ensemble's workers would otherwise import the file, and so start the ensemble again.
    cloudpickle.register_pickle_by_value(module)
    return module


def execute(module: ModuleType) -> None:
    file = str(module.__file__)
    with shown_later():  # the command decides whether a window opens
        exec(compile(Path(file).read_bytes(), file, "exec"), vars(module))
