"""Finding state that rules, handlers and keys keep outside the world, where no rewind reaches."""

import inspect
import random
import reprlib
import sysconfig
import zlib
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from newtonia.core.base.package import PACKAGE
from newtonia.core.ecs.component import entity_of
from newtonia.core.ecs.entity import Entity
from newtonia.core.run.settings_watch import fields_of
from newtonia.core.world.access import simulation_of
from newtonia.core.world.world import World
from newtonia.view.playback_speed import render_of
from newtonia.view.render import widgets_of
from newtonia.view.widgets import Key

MOST_FUNCTIONS = 200  # that are looked into
LIBRARIES = [str(PACKAGE), *map(sysconfig.get_path, ("stdlib", "purelib"))]


class OutsideState:
    """Notes the globals, closures and class attributes that a script's code names, and later
    says which of them have changed."""

    def __init__(self, world: World) -> None:
        self.world = world
        self.first = dict(self.fingerprints())

    def changed(self) -> list[str]:
        found = (key[1] for key, now in self.fingerprints() if self.first.get(key, now) != now)
        return list(dict.fromkeys(found))

    def fingerprints(self) -> Iterator[tuple[tuple[int, str], Any]]:
        """Each under the code that names it, and that name."""
        simulation = simulation_of(self.world)
        world = self.world
        keys = [key for key in widgets_of(render_of(world)) if isinstance(key, Key)]
        waiting: list[Any] = [type(system) for system in simulation.systems]
        waiting += [handler for _, handler in simulation.events.handlers]
        waiting += [key.action for key in keys] + [key.release for key in keys]
        held = [value for system in simulation.systems for value in fields_of(system).values()]
        waiting += filter(inspect.isroutine, held)
        seen = {id(inside) for inside in (world, world.rng, *simulation.systems)}
        seen |= {id(value) for value in held if type(value) in (list, dict, set)}
        for index, code in enumerate(waiting):  # which grows as it is gone through
            for name, value in named_by(code) if index < MOST_FUNCTIONS else ():
                if not callable(value) and (id(value) not in seen or np.isscalar(value)):
                    yield (id(code), name), fingerprint(value)
                elif id(value) not in seen:
                    seen.add(id(value))
                    waiting.append(value)


def named_by(code: Any) -> Iterator[tuple[str, Any]]:
    """What a function or a class of the script's refers to."""
    if isinstance(code, partial):
        name = getattr(code.func, "__name__", "a function")
        yield from ((f"argument {k} of {name}", v) for k, v in enumerate((code.func, *code.args)))
    elif inspect.isclass(code):
        for kind in code.__mro__:
            if not kind.__module__.startswith(("newtonia.", "esper", "builtins", "abc")):
                own = {name: value for name, value in vars(kind).items() if name[:2] != "__"}
                yield from ((f"{kind.__name__}.{name}", value) for name, value in own.items())
    elif inspect.isroutine(code):
        owner = getattr(code, "__self__", None)
        if owner is not None and not isinstance(owner, ModuleType):
            yield f"the {type(owner).__name__} behind {code.__name__}", owner
        if inspect.isfunction(function := getattr(code, "__func__", code)):
            yield from variables_of(function)


def variables_of(function: Callable[..., Any]) -> Iterator[tuple[str, Any]]:
    code = function.__code__
    if any(Path(code.co_filename).is_relative_to(folder) for folder in LIBRARIES):
        return
    cells = dict(zip(code.co_freevars, function.__closure__ or (), strict=True))
    found = {name: function.__globals__.get(name) for name in code.co_names}
    found |= {name: c.cell_contents for name, c in cells.items() if c != type(c)()}
    place = function.__qualname__.rpartition("<locals>.")[2]
    for name, value in found.items():
        if value is np and "random" in code.co_names:
            name = "np.random"
            value = np.random
        yield f"{name} in {place}", value


def fingerprint(value: Any) -> Any:
    """Something small that changes when the value does."""
    if value is random or isinstance(value, random.Random):
        return hash(value.getstate())
    if value is np.random:
        state: Any = np.random.get_state()
        return fingerprint(state[1]), state[2]
    if isinstance(value, np.random.Generator):
        return repr(value.bit_generator.state)
    if isinstance(value, np.ndarray):
        return zlib.crc32(value.tobytes())
    if isinstance(value, ModuleType | Entity) or entity_of(value):
        return None
    if isinstance(value, list | dict | set | deque | tuple):
        items = list(value.values() if isinstance(value, dict) else value)
        return len(items), [shallow(item) for item in items[:50] + items[-50:]]
    if hasattr(value, "__next__"):
        frame = getattr(value, "gi_frame", None)
        return (frame.f_lasti, fingerprint(frame.f_locals)) if frame else reprlib.repr(value)
    return shallow(value) if np.isscalar(value) else fingerprint(fields_of(value))


def shallow(value: Any) -> Any:
    sized = isinstance(value, list | dict | set | deque)
    return len(value) if sized else repr(value) if np.isscalar(value) else None
