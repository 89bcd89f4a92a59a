"""Collecting the globals and helpers that a user's method reads, to know when to recompile it.

Numba freezes globals, so every read made here is logged, and can be made again to notice a change.
"""

import enum
import functools
import inspect
from collections.abc import Callable
from types import CodeType, FunctionType, ModuleType
from typing import Any

import attrs
import numpy as np
from numba.extending import is_jitted

from newtonia.core.ecs.component import entity_of
from newtonia.core.ecs.entity import Entity
from newtonia.core.run.settings_watch import fields_of, same
from newtonia.core.world.world import World
from newtonia.systems.user_forces.bytecode import mentions_in
from newtonia.systems.user_forces.compiling.rate_results import with_tuples_for_dicts

MISSING = object()
KNOWN_TO_NUMBA = ("numpy", "numba", "math", "cmath", "builtins", "operator", "random")
DEEPEST_ATTRIBUTE = 4  # as in self.world.units.G


@attrs.frozen
class Constant:
    key: Any
    value: Any = attrs.field(eq=False)


@attrs.frozen
class Namespace:
    """A module or object, cut down to the attributes that the code mentions."""

    members: "Members"
    origin: type | None = None  # if it is a class, which a `rate` may use as a key


@attrs.frozen
class Function:
    code: CodeType
    defaults: tuple["Node", ...]
    globals: "Members"
    cells: tuple["Node", ...]
    takes_self: bool = False


@attrs.frozen
class Recursion:
    code: CodeType


Node = Constant | Namespace | Function | Recursion
Members = tuple[tuple[str, Node], ...]


class Capture:
    """`numbers` are the system's fields that a kernel reads as it runs; `members` is the rest."""

    def __init__(self, system: object, method: str, returns_dict: bool = False) -> None:
        self.with_dicts = method if returns_dict else None
        self.names = {method}
        known = 0
        while len(self.names) > known:  # a helper may mention names that lead to further helpers
            known = len(self.names)
            self.reads: list[tuple[Callable[[], Any], Any]] = []
            self.codes: list[CodeType] = []
            self.numbers: dict[str, Any] = {}
            self.members = self.members_of_system(system)

    def changed(self) -> bool:
        return not all(same(old, snapshot(read())) for read, old in self.reads)

    def read(self, function: Callable[..., Any], *arguments: Any) -> Any:
        read = functools.partial(function, *arguments)
        self.reads.append((read, value := snapshot(read())))
        return value

    def members_of_system(self, system: object) -> Members:
        members = []
        for name in sorted(self.names):
            written = inspect.getattr_static(system, name, None)
            if isinstance(written, FunctionType) and name not in vars(system):
                method = self.function(self.read(getattr, type(system), name), ())
                code = (
                    with_tuples_for_dicts(method.code) if name == self.with_dicts else method.code
                )
                members.append((name, attrs.evolve(method, code=code, takes_self=True)))
                continue
            value = fields_of(system).get(name)  # the engine itself watches those
            if not is_numeric(value):
                value = self.read(getattr, system, name, MISSING)
            if is_numeric(value):
                self.numbers[name] = value
            elif value is not MISSING:
                members.append((name, self.node(value, (), 1)))
        return tuple(members)

    def node(self, value: Any, callers: tuple[CodeType, ...], depth: int = 0) -> Any:
        value = value.py_func if is_jitted(value) else value
        if isinstance(value, FunctionType) and not known_to_numba(value):
            again = value.__code__ in callers
            return Recursion(value.__code__) if again else self.function(value, callers)
        if depth == DEEPEST_ATTRIBUTE or not has_settings(value):
            return Constant(key_of(value), value)
        if isinstance(value, ModuleType):  # reading others would import them, or warn
            names = self.names & vars(value).keys()
        else:  # of a world, only the units hold still during a step
            names = self.names & {"units"} if isinstance(value, World) else self.names
        found = {name: self.read(getattr, value, name, MISSING) for name in sorted(names)}
        origin = value if isinstance(value, type) else None
        return Namespace(self.members_among(found, callers, depth + 1), origin)

    def members_among(
        self, found: dict[str, Any], callers: tuple[CodeType, ...], depth: int = 0
    ) -> Members:
        present = [(name, value) for name, value in found.items() if value is not MISSING]
        return tuple((name, self.node(value, callers, depth)) for name, value in present)

    def function(self, function: FunctionType, callers: tuple[CodeType, ...]) -> Function:
        code = function.__code__
        scope = function.__globals__
        self.codes.append(code)
        attributes, outside = mentions_in(code)
        self.names |= attributes
        callers += (code,)
        found = {name: self.read(scope.get, name) for name in sorted(outside & scope.keys())}
        cells = [self.read(getattr, cell, "cell_contents") for cell in function.__closure__ or ()]
        defaults = self.read(getattr, function, "__defaults__") or ()
        return Function(
            code,
            tuple(self.node(value, callers) for value in defaults),
            self.members_among(found, callers),
            tuple(self.node(value, callers) for value in cells),
        )


def snapshot(value: Any) -> Any:
    """A copy that later edits cannot reach. Numba takes no global list, so it gets an array."""
    if type(value) is tuple:
        return tuple(map(snapshot, value))
    return np.array(value) if isinstance(value, list | np.ndarray) and is_numeric(value) else value


def is_numeric(value: Any) -> bool:
    if not isinstance(value, int | float | tuple | list | np.ndarray | np.generic):
        return False
    try:
        plain = not (hasattr(value, "_fields") or isinstance(value, enum.Enum))
        return plain and np.asarray(value).dtype.kind in "fiub"
    except ValueError:  # rows of different lengths
        return False


def known_to_numba(value: Any) -> bool:
    return str(value.__module__).partition(".")[0] in KNOWN_TO_NUMBA


def has_settings(value: Any) -> bool:
    """Whether code would read attributes of this that hold still during a step."""
    if isinstance(value, type):
        return not (known_to_numba(value) or issubclass(value, tuple | enum.Enum | BaseException))
    live = isinstance(value, Entity) or entity_of(value) is not None
    opaque = callable(value) or isinstance(value, tuple | enum.Enum) or known_to_numba(type(value))
    return isinstance(value, ModuleType) or not (live or opaque)


def key_of(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.dtype.str, value.shape, value.tobytes()
    if isinstance(value, tuple):
        return type(value), *map(key_of, value)
    if isinstance(value, int | float | complex | str | np.generic):
        return type(value), repr(value)
    return id(value)  # the Constant keeps it alive
