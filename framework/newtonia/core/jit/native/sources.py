"""A fingerprint of all that a kernel is compiled from.

Numba looks at a function's own file alone, and so misses a change in one that it calls. This goes
by each function's bytecode and the values that it names, so other edits compile nothing.
"""

import functools
import hashlib
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

# All that decides how a kernel is translated. The rest of the bridge only calls kernels.
NATIVE = Path(__file__).parent
BRIDGE = [*sorted(NATIVE.glob("*.py")), NATIVE.parent / "lanes.py", NATIVE.parent / "blocks.py"]


def fingerprint(function: FunctionType) -> str:
    """A hash of this function and of those that it calls, at any depth, and of the bridge."""
    reached = set()
    waiting = [function]
    while waiting:
        if (found := waiting.pop()) not in reached:
            reached.add(found)
            waiting += read_function(found)[1]
    hashes = sorted(read_function(found)[0] for found in reached)
    return hashlib.sha256(b"".join([read_bridge(), *hashes])).hexdigest()


@functools.cache
def read_bridge() -> bytes:
    return hashlib.sha256(b"".join(path.read_bytes() for path in BRIDGE)).digest()


read_bridge()  # now, since its files may be edited before the first kernel is called


@functools.cache
def read_function(function: FunctionType) -> tuple[bytes, list[FunctionType]]:
    """Its hash, and the functions that it names."""
    facts: list[Any] = [function.__module__, function.__qualname__, function.__defaults__]
    facts.append(getattr(function, "kernel_options", None))
    called = []
    for code in codes_within(function.__code__):
        facts += [code.co_code, code.co_names, code.co_argcount, code.co_exceptiontable]
        facts += [constant for constant in code.co_consts if not isinstance(constant, CodeType)]
        for name, value in values_named(code, function.__globals__):
            value = getattr(value, "py_func", value)
            facts.append((name, describe(value)))
            if isinstance(value, FunctionType) and is_own(value, function):
                called.append(value)
    return hashlib.sha256(repr(facts).encode()).digest(), called


def codes_within(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from codes_within(constant)


def values_named(code: CodeType, names: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """Globals, and members of Newtonia's modules, as in `verlet.step`."""
    for name in code.co_names:
        if isinstance(value := names.get(name), ModuleType):
            members = vars(value) if value.__name__.startswith("newtonia.") else {}
            yield from ((member, members[member]) for member in code.co_names if member in members)
        elif name in names:
            yield name, value


def is_own(called: FunctionType, caller: FunctionType) -> bool:
    """It is a kernel, or plain Python that Numba may compile along with one."""
    is_in_bridge = called.__module__.startswith("newtonia.core.jit")
    is_near = called.__module__.partition(".")[0] == caller.__module__.partition(".")[0]
    return hasattr(called, "kernel_options") or (is_near and not is_in_bridge)


def describe(value: Any) -> Any:
    """In a form whose `repr` is whole, and the same in every process."""
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, value.tobytes()
    if isinstance(value, tuple):
        return [describe(part) for part in value]
    if isinstance(value, int | float | str | np.generic | None):
        return value
    return getattr(value, "__module__", ""), getattr(value, "__name__", type(value).__name__)
