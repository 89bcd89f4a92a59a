"""`NativeRunner`: kernels as machine code."""

from typing import Any

import numba
from numba import types

from newtonia.core.jit.native import bits, blocks, calls  # noqa: F401  (they teach Numba)
from newtonia.core.jit.native.kernels import Kernel
from newtonia.core.jit.native.records import SCALARS, RecordType
from newtonia.core.jit.runner import Function, Runner

ENTRY_POINTS: dict[tuple[Any, str, str], int] = {}  # by a kernel and its records' types


class NativeRunner(Runner):
    compiles = True

    def kernel(self, function: Function, options: dict[str, Any]) -> Function:
        return Kernel(function, options)

    def prepared(self, function: Function, arguments: tuple[Any, ...]) -> Function:
        if not isinstance(function, Kernel):
            return function
        kinds = tuple(
            getattr(value, "_numba_type_", None) or SCALARS[type(value)] for value in arguments
        )
        if kinds not in function.overloads:
            function.compile(kinds)
        entry: Function = function.overloads[kinds].entry_point
        return entry

    def address(self, function: Function, data: Any, state: Any) -> int:
        return entry_point(function, data._numba_type_, state._numba_type_)

    def is_loaded(self, function: Function, data: Any, state: Any) -> bool:
        return (function, data._numba_type_.name, state._numba_type_.name) in ENTRY_POINTS

    def threads(self) -> int:
        """`get_num_threads` would start Numba's threads, and fix multiprocessing's start method."""
        try:
            numba.threading_layer()
        except ValueError:  # they have not started, so nobody has called `set_num_threads`
            return int(numba.config.NUMBA_NUM_THREADS)
        return int(numba.get_num_threads())


def entry_point(function: Any, data: RecordType, state: RecordType) -> int:
    """Compile a kernel, or load it from disk, and give the address of its machine code."""
    if (key := (function, data.name, state.name)) not in ENTRY_POINTS:
        arguments = (data, state, types.float64)[: function.py_func.__code__.co_argcount]
        function.compile(arguments)
        compiled = function.overloads[arguments]
        if compiled.signature.return_type not in (types.float64, types.none):
            raise TypeError(f"{function.__name__} must return a float always, or nothing")
        if isinstance(function, Kernel):
            address = compiled.address
        else:  # a user's method, which may use all of Numba
            address = compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name)
        ENTRY_POINTS[key] = address
    return ENTRY_POINTS[key]
