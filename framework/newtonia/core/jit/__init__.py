"""The bridge to Numba. It holds no physics, and a kernel's author needs only these names.

With `NUMBA_DISABLE_JIT=1` all of them behave as the plain Python that they appear to be.
"""

from newtonia.core.jit.arrays import (
    Flags,
    Floats,
    Ints,
    IntTable,
    Matrices,
    Quaternions,
    Shape,
    Table,
    Vectors,
)
from newtonia.core.jit.hooks import Hook, call, check_interrupt
from newtonia.core.jit.kernels import kernel
from newtonia.core.jit.records import Record, reserve
from newtonia.core.jit.vec import Vec

__all__ = [
    "Flags",
    "Floats",
    "Hook",
    "IntTable",
    "Ints",
    "Matrices",
    "Quaternions",
    "Record",
    "Shape",
    "Table",
    "Vec",
    "Vectors",
    "call",
    "check_interrupt",
    "kernel",
    "reserve",
]
