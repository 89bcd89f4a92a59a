"""`@kernel`: load a function's machine code on first use, or else compile it and keep it."""

import functools
import sys
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, overload

import numba
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher

from newtonia.core.base.memory import no_garbage_collection
from newtonia.core.jit.cache import Entry, why_not_shipped
from newtonia.core.jit.machine_code import MachineCode, emit, link, load
from newtonia.core.jit.parts import Part
from newtonia.core.jit.processors import Processor, this_processor
from newtonia.core.jit.records import SCALARS
from newtonia.core.jit.sources import fingerprint
from newtonia.core.jit.waiting import watched

F = TypeVar("F", bound=Callable[..., Any])
Arguments = tuple[Any, ...]  # Numba's types


@overload
def kernel(function: F, /) -> F: ...
@overload
def kernel(*, inline: bool = False, **options: Any) -> Callable[[F], F]: ...
def kernel(function: Any = None, /, *, inline: bool = False, **options: Any) -> Any:
    """Compile with Numba. `inline` suits tiny helpers; other options are those of `numba.njit`.

    A kernel works on the arrays that it is given, and makes none. `noalias=True` promises that no
    array that it writes to overlaps another argument, so that short loops vectorise unchecked.
    """
    if function is None:
        return functools.partial(kernel, inline=inline, **options)
    if numba.config.DISABLE_JIT:
        return function
    return Kernel(function, options | {"forceinline": inline})


def as_python(function: F) -> F:
    """A kernel's plain function, for a call from Python that is not worth compiling."""
    return getattr(function, "py_func", function)


def prepared(function: Callable[..., Any], *arguments: Any) -> Callable[..., Any]:
    """A kernel for arguments like these, which then skips Numba's choice by their types."""
    if not isinstance(function, Kernel):
        return function
    kinds = tuple(
        getattr(value, "_numba_type_", None) or SCALARS[type(value)] for value in arguments
    )
    if kinds not in function.overloads:
        function.compile(kinds)
    entry_point: Callable[..., Any] = function.overloads[kinds].entry_point
    return entry_point


class Kernel(CPUDispatcher):
    """Python and hooks get the whole kernel; another kernel gets its part."""

    def __init__(self, function: Any, options: dict[str, Any]) -> None:
        super().__init__(function, targetoptions={"nopython": True})
        self.options = options
        function.kernel_options = sorted(
            (name, sorted(value) if isinstance(value, set) else value)
            for name, value in options.items()
        )
        KERNELS.add(self)

    @functools.cached_property
    def part(self) -> Part:
        return Part(self.py_func, self.options)

    @property
    def _numba_type_(self) -> Any:
        return self.part._numba_type_

    def compile(self, arguments: Arguments) -> Any:
        with global_compiler_lock:
            if arguments not in self.overloads:
                self.add_overload(load(self.machine_code(arguments), self.py_func))
            return self.overloads[arguments].entry_point

    def entry(self, arguments: Arguments) -> Entry | None:
        function = self.py_func
        has_source = Path(function.__code__.co_filename).is_file() and not function.__closure__
        return Entry(function, arguments, fingerprint(function)) if has_source else None

    def machine_code(self, arguments: Arguments) -> MachineCode:
        entry = self.entry(arguments)
        if entry and (found := entry.find()):
            return found
        announce_compiling()
        code = self.build(arguments, this_processor())
        if entry:
            entry.keep(code)
        return code

    def translate(self, arguments: Arguments) -> Any:
        with no_garbage_collection():
            self.part.compile(arguments)
        return self.part.overloads[arguments]

    def is_wide(self, arguments: Arguments) -> bool:
        """Whether it has a `fastmath` part, which asks for all that the processor can do."""
        return any(library.is_fast for library in self.translate(arguments).library.parts())

    def build(self, arguments: Arguments, processor: Processor) -> MachineCode:
        with global_compiler_lock, no_garbage_collection():
            part = self.translate(arguments)
            module = link(part, self.options.get("nogil", False))
            object_file = watched(lambda: emit(module, processor))
        return MachineCode(part.signature, part.environment.consts, object_file)


KERNELS: weakref.WeakSet[Kernel] = weakref.WeakSet()


def kernels_translated() -> tuple[int, int]:
    """How many kernels this process has compiled, and how many it knows."""
    return sum("part" in vars(k) and bool(k.part.overloads) for k in KERNELS), len(KERNELS)


@functools.cache
def announce_compiling() -> None:
    notice = "Newtonia is compiling what this scene needs. Later runs start at once."
    print(notice + why_not_shipped(), file=sys.stderr)
