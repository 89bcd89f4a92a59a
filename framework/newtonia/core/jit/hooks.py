"""`Hook`: a function pointer, by which one compiled function calls another chosen at run time.

This is how one cached loop runs any mix of systems, and why a scene compiles only its own.
"""

from collections.abc import Callable, Iterable
from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload

from newtonia.core.jit.arrays import Ints
from newtonia.core.jit.kernels import kernel
from newtonia.core.jit.python import call_python
from newtonia.core.jit.records import WORD, Record, RecordType


class Hook(Record):
    """Functions to call in turn, each with its own record. `Hook()` does nothing.

    `call(hook, state)` or `call(hook, state, dt)` runs them, and adds up what they return.
    """

    addresses: Ints = Record.blank()  # of a function, then of its record, and so on

    def __init__(self) -> None:
        super().__init__()
        self.members: list[tuple[Callable[..., float | None], Record]] = []

    @staticmethod
    def bind(function: Callable[..., float | None], data: Record, state: Record) -> "Hook":
        """A hook for the kernel `function(data, state)` or `function(data, state, dt)`."""
        hook = Hook()
        hook.members = [(function, data)]
        if not numba.config.DISABLE_JIT:
            address = entry_point(function, data._numba_type_, state._numba_type_)
            hook.addresses = [address, data._address]  # type: ignore[assignment]
        return hook

    @staticmethod
    def python(function: Callable[..., float | None], state: Record, timed: bool = False) -> "Hook":
        """A hook for the plain Python `function()`, or `function(dt)` if `timed`."""
        callback = Callback()
        callback.function = function
        return Hook.bind(run_timed_callback if timed else run_callback, callback, state)

    @staticmethod
    def chain(hooks: Iterable["Hook"]) -> "Hook":
        chained, addresses = Hook(), []
        for hook in hooks:
            chained.members += hook.members
            addresses += hook.addresses.tolist()
        chained.addresses = addresses  # type: ignore[assignment]
        return chained

    def __bool__(self) -> bool:
        return bool(self.members)

    @property
    def calls_python(self) -> bool:
        return any(isinstance(data, Callback) for _, data in self.members)


ENTRY_POINTS: dict[tuple[Any, RecordType, RecordType], int] = {}


def is_loaded(function: Any, data: Record, state: Record) -> bool:
    return (function, data._numba_type_, state._numba_type_) in ENTRY_POINTS


def entry_point(function: Any, data: RecordType, state: RecordType) -> int:
    """Compile a kernel, or load it from disk, and give the address of its machine code."""
    if (function, data, state) not in ENTRY_POINTS:
        arguments = (data, state, types.float64)[: function.py_func.__code__.co_argcount]
        function.compile(arguments)
        compiled = function.overloads[arguments]
        if compiled.signature.return_type not in (types.float64, types.none):
            raise TypeError(f"{function.__name__} must return a float always, or nothing")
        address = compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name)
        ENTRY_POINTS[function, data, state] = address
    return ENTRY_POINTS[function, data, state]


def call(hook: Hook, state: Record, dt: float | None = None) -> float:
    arguments = () if dt is None else (float(dt),)
    total = 0.0
    for function, data in hook.members:
        total += function(data, state, *arguments) or 0.0
    return total


@overload(call, jit_options={"forceinline": True})
def call_in_kernel(hook: Any, state: Any, dt: Any = None) -> Any:
    def implementation(hook: Any, state: Any, dt: Any = None) -> float:
        total = 0.0
        addresses = hook.addresses
        for k in range(len(addresses) // 2):
            total += jump(addresses[2 * k], addresses[2 * k + 1], state, dt)
        return total

    return implementation


@intrinsic
def jump(_: Any, function: Any, data: Any, state: Any, dt: Any) -> Any:
    """Call by address in Numba's own convention, which carries exceptions.

    A kernel that returns nothing stores a null pointer as its result, and that reads as 0.0.
    """
    timed = isinstance(dt, types.Number)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kinds = [state, state, types.float64][: 2 + timed]
        values = [builder.inttoptr(arguments[1], WORD.as_pointer()), *arguments[2 : 3 + timed]]
        function_type = context.call_conv.get_function_type(types.float64, kinds)
        pointer = builder.inttoptr(arguments[0], function_type.as_pointer())
        status, result = context.call_conv.call_function(
            builder, pointer, types.float64, kinds, values
        )
        with cgutils.if_unlikely(builder, status.is_error):
            context.call_conv.return_status_propagate(builder, status)
        return result

    return types.float64(function, data, state, types.float64 if timed else dt), generate


class Callback(Record):
    def __init__(self) -> None:
        super().__init__()
        self.function: Callable[..., float | None] = float

    def run(self, *arguments: float) -> float:
        return float(self.function(*arguments) or 0.0)


def run_in_python(callback: Callback, dt: float | None) -> float:
    return callback.run() if dt is None else callback.run(dt)


@intrinsic
def leave_kernel(_: Any, callback: Any, dt: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        api = context.get_python_api(builder)
        owner = builder.inttoptr(builder.load(arguments[0]), api.pyobj)
        values = [api.float_from_double(arguments[1])] if dt == types.float64 else []
        result = call_python(context, builder, owner, "run", values)
        number = api.float_as_double(result)
        api.decref(result)
        return number

    return types.float64(callback, dt), generate


@overload(run_in_python)
def run_from_kernel(callback: Any, dt: Any) -> Any:
    def implementation(callback: Any, dt: Any) -> Any:
        return leave_kernel(callback, dt)

    return implementation


@kernel
def run_callback(callback: Callback, state: Record) -> float:
    return run_in_python(callback, None)


@kernel
def run_timed_callback(callback: Callback, state: Record, dt: float) -> float:
    return run_in_python(callback, dt)


def check_interrupt() -> None:
    """Let Ctrl-C stop a kernel here. Put it in any loop that may run for long."""


@intrinsic
def check_signals(_: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        function_type = ir.FunctionType(ir.IntType(32), [])
        check = cgutils.get_or_insert_function(builder.module, function_type, "PyErr_CheckSignals")
        with cgutils.if_unlikely(builder, cgutils.is_not_null(builder, builder.call(check, []))):
            context.call_conv.return_exc(builder)
        return context.get_dummy_value()

    return types.none(), generate


@overload(check_interrupt)
def check_interrupt_in_kernel() -> Any:
    return lambda: check_signals()
