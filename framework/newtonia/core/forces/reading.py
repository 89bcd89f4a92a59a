"""What a user's methods mention, read from their bytecode so that it needs no source file."""

import dis
import functools
import inspect
from types import CodeType, FunctionType


@functools.lru_cache(maxsize=1024)
def names_in(code: CodeType) -> frozenset[str]:
    """Every global and attribute name in this code, and in the functions defined inside it."""
    inner = [names_in(part) for part in code.co_consts if isinstance(part, CodeType)]
    return frozenset(code.co_names).union(*inner)


def names_used(system: object, *methods: str) -> set[str]:
    """The names that these methods mention, with those of the methods and helpers they call."""
    names = set(methods)
    waiting = [getattr(type(system), name, None) for name in methods]
    while waiting:
        function = waiting.pop()
        if isinstance(function, FunctionType):
            for name in names_in(function.__code__) - names:
                names.add(name)
                waiting += [getattr(type(system), name, None), function.__globals__.get(name)]
    return names


def uses_time(system: object, name: str) -> bool:
    """Whether a method `(self, bodies, time)` may look at its time, or at the world's."""
    method = getattr(system, name)
    if not inspect.ismethod(method) or "time" in names_used(system, name):
        return True
    return reads_third_argument(method.__func__.__code__)


@functools.lru_cache(maxsize=1024)
def reads_third_argument(code: CodeType) -> bool:
    if code.co_argcount < 3:
        return True
    name = code.co_varnames[2]
    # Newer Pythons load two variables in one instruction.
    loads = [step.argval for step in dis.get_instructions(code) if "LOAD_FAST" in step.opname]
    return name in code.co_cellvars or any(
        name in load if isinstance(load, tuple) else name == load for load in loads
    )
