"""Finding the names that a user's methods use, from their bytecode so that no source is needed."""

import dis
import functools
import inspect
from types import CodeType, FunctionType
from typing import NamedTuple


class Mentions(NamedTuple):
    attributes: frozenset[str]
    globals: frozenset[str]


@functools.lru_cache(maxsize=1024)
def mentions_in(code: CodeType) -> Mentions:
    """The names in this code, and in the functions defined inside it."""
    inner = [mentions_in(part) for part in code.co_consts if isinstance(part, CodeType)]
    steps = [step for step in dis.get_instructions(code) if step.opcode in dis.hasname]
    attributes = frozenset(step.argval for step in steps if "GLOBAL" not in step.opname)
    outside = frozenset(step.argval for step in steps if "GLOBAL" in step.opname)
    return Mentions(
        attributes.union(*(found.attributes for found in inner)),
        outside.union(*(found.globals for found in inner)),
    )


def names_used(system: object, *methods: str) -> set[str]:
    """The names that these methods mention, with those of the methods and helpers they call."""
    names = set(methods)
    seen = set()
    waiting = [getattr(type(system), name, None) for name in methods]
    while waiting:
        function = waiting.pop()
        if isinstance(function, FunctionType) and function not in seen:
            seen.add(function)
            attributes, outside = mentions_in(function.__code__)
            names |= attributes | outside
            # Every base's version, since a method may call super().
            waiting += [
                vars(base).get(name) for base in type(system).__mro__ for name in attributes
            ]
            waiting += [function.__globals__.get(name) for name in outside]
    return names


def uses_time(system: object, name: str, place: int = 2) -> bool:
    """Whether a method may look at the time that is its argument in this place, or at the
    world's."""
    method = getattr(system, name)
    if not inspect.ismethod(method) or "time" in names_used(system, name):
        return True
    return reads_argument(method.__func__.__code__, place)


@functools.lru_cache(maxsize=1024)
def reads_argument(code: CodeType, place: int) -> bool:
    if code.co_argcount <= place:
        return True
    name = code.co_varnames[place]
    # Newer Pythons load two variables in one instruction.
    loads = [step.argval for step in dis.get_instructions(code) if "LOAD_FAST" in step.opname]
    return name in code.co_cellvars or any(
        name in load if isinstance(load, tuple) else name == load for load in loads
    )
