"""`Kernel`: load a function's machine code on first use, or else compile it and keep it."""

import functools
import sys
import weakref
from pathlib import Path
from typing import Any

from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher

from newtonia.core.base.memory import no_garbage_collection
from newtonia.core.jit.native.cache import Entry, why_not_shipped
from newtonia.core.jit.native.machine_code import MachineCode, emit, link, load
from newtonia.core.jit.native.parts import Part
from newtonia.core.jit.native.processors import Processor, this_processor
from newtonia.core.jit.native.sources import fingerprint
from newtonia.core.jit.native.waiting import watched

Arguments = tuple[Any, ...]  # Numba's types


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
            entry.keep(code, this_processor())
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
