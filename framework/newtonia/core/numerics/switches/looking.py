"""Calling a user's function so that its margins are noted on the way."""

import contextlib
import dis
import functools
import inspect
import sys
from collections.abc import Callable
from types import BuiltinFunctionType, CodeType, FunctionType, MethodType
from typing import Any, NamedTuple

import numpy as np

from newtonia.core.jit import Table
from newtonia.core.numerics.switches.library import SMOOTH, SWITCHING, as_power
from newtonia.core.numerics.switches.margins import MARGINS, VALUE, note_difference, note_multiples

OPAQUE_CLASSES = (int, super, functools.partial, map)
LIBRARIES = {"numpy", "scipy", *sys.stdlib_module_names} - {"__main__"}


class Look(NamedTuple):
    time: float
    result: Any
    margins: Table | None  # None if it may switch unseen
    can_switch: bool
    names: set[str]


def look_at(time: float, function: Callable[..., Any], *arguments: Any) -> Look:
    """One call of `function(*arguments)`."""
    MARGINS.start_afresh()
    try:
        with np.errstate(all="ignore"):
            result = stand_in_for(function)(*arguments)
    except Exception:  # if the fault is the function's own, it now comes again
        return Look(time, function(*arguments), None, True, set())
    margins = None if MARGINS.is_opaque else MARGINS.table()
    return Look(time, result, margins, MARGINS.can_switch or MARGINS.is_opaque, MARGINS.names)


def kinds_read_by(function: Callable[..., Any], *arguments: Any) -> set[type]:
    """Those that one call looks up, and those that its other branches name."""
    with contextlib.suppress(Exception):
        look_at(0.0, function, *arguments)
    kinds = MARGINS.kinds
    if isinstance(function, FunctionType):
        with contextlib.suppress(ValueError):  # a variable that is yet to be assigned
            named = inspect.getclosurevars(function)
            kinds |= set(map(type, (*named.nonlocals.values(), *named.globals.values())))
    return kinds


def checksum_of_margins(look: Look) -> float:
    if look.margins is None or not len(look.margins):
        return 0.0
    values = look.margins[:, VALUE]
    return float(values.sum(where=np.isfinite(values)))


def stand_in_for(value: Any) -> Any:
    """A function that does the same and notes its margins. Anything else stays as it is."""
    if not callable(value):
        MARGINS.kinds.add(type(value))
        return value
    if isinstance(value, type):
        MARGINS.is_opaque |= value in OPAQUE_CLASSES
        return value
    if isinstance(value, MethodType) and isinstance(value.__func__, FunctionType):
        return MethodType(stand_in_for(value.__func__), value.__self__)
    package = (getattr(value, "__module__", None) or "").partition(".")[0]
    if isinstance(value, FunctionType) and package not in LIBRARIES:
        return value if package == "newtonia" else twin_of(value)
    if package in LIBRARIES or isinstance(value, np.ufunc | BuiltinFunctionType):
        return from_library(value)
    if isinstance(own := getattr(type(value), "__call__", None), FunctionType):  # noqa: B004
        return Twin(value, stand_in_for(MethodType(own, value)))
    MARGINS.is_opaque = True
    return value


class Twin(NamedTuple):
    """Of an object that can be called."""

    original: Any
    function: Any

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return self.function(*arguments, **named)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.original, name)


def from_library(function: Any) -> Any:
    name = getattr(function, "__name__", "")
    owner = getattr(function, "__self__", None)
    if name not in SWITCHING:
        MARGINS.is_opaque |= not (name in SMOOTH or isinstance(owner, list | dict | set | str))
        return function
    own = [owner] if isinstance(owner, np.ndarray | np.generic) else []

    def noting(*arguments: Any, **named: Any) -> Any:
        SWITCHING[name](*own, *arguments, **named)
        return function(*arguments, **named)

    return noting


def twin_of(function: FunctionType) -> FunctionType:
    code, branches = rewritten(function.__code__)
    MARGINS.can_switch |= branches
    MARGINS.names.update(code.co_names)
    defaults = tuple(map(stand_in_for, function.__defaults__ or ()))
    twin = FunctionType(code, function.__globals__, None, defaults, function.__closure__)
    twin.__kwdefaults__ = function.__kwdefaults__
    return twin


class Onlooker:
    def __init__(self, note: Callable[..., None]) -> None:
        self.note = note

    def __getitem__(self, operands: tuple[Any, Any]) -> tuple[Any, Any]:
        self.note(*operands)
        return operands


class Loading:
    __getitem__ = staticmethod(stand_in_for)


ONLOOKERS = Onlooker(note_difference), Onlooker(note_multiples), Onlooker(as_power), Loading()


@functools.lru_cache(maxsize=1024)
def rewritten(code: CodeType) -> tuple[CodeType, bool]:
    """And whether it has branches, of which one call shows only some."""
    from newtonia.core.numerics.switches.rewriting import Onlookers, rewrite  # slow to import

    branches = any("JUMP" in step.opname and "IF" in step.opname for step in dis.Bytecode(code))
    is_rewritten = any(constant is ONLOOKERS[-1] for constant in code.co_consts)
    return code if is_rewritten else rewrite(code, Onlookers(*ONLOOKERS)), branches
