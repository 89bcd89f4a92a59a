"""The bridge to Numba. It holds no physics, and a kernel's author needs only these names.

A kernel is a function that Numba compiles to machine code, just in time (JIT) for its first call.
With `NUMBA_DISABLE_JIT=1`, or with no Numba, all these names are the plain Python that they appear
to be. Only native/ imports Numba, and runner.py is the seam between it and the rest.
"""

from newtonia.core.jit.arrays import (
    Flags,
    Floats,
    Ints,
    IntTable,
    Matrices,
    Orientations,
    Quaternions,
    Shape,
    Table,
    Vectors,
    structs,
)
from newtonia.core.jit.calls import call, check_interrupt
from newtonia.core.jit.hooks import Hook
from newtonia.core.jit.kernels import as_python, kernel, prepared
from newtonia.core.jit.lazy import bind_lazily, lazy_hook
from newtonia.core.jit.records import Record, reserve
from newtonia.core.jit.vec import Vec

__all__ = [
    "Flags",
    "Floats",
    "Hook",
    "IntTable",
    "Ints",
    "Matrices",
    "Orientations",
    "Quaternions",
    "Record",
    "Shape",
    "Table",
    "Vec",
    "Vectors",
    "as_python",
    "bind_lazily",
    "call",
    "check_interrupt",
    "kernel",
    "lazy_hook",
    "prepared",
    "reserve",
    "structs",
]
