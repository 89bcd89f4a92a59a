"""`Hook`: a function pointer, by which one compiled function calls another chosen at run time.

This is how one cached loop runs any mix of systems, and why a scene compiles only its own.
"""

from collections.abc import Callable, Iterable
from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

from newtonia.core.jit.arrays import Ints
from newtonia.core.jit.kernels import Kernel, kernel
from newtonia.core.jit.python import call_python
from newtonia.core.jit.records import WORD, Record, RecordType, word_at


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


Hook._shared_blank = Hook()
ENTRY_POINTS: dict[tuple[Any, str, str], int] = {}  # by a kernel and its records' types


def is_loaded(function: Any, data: Record, state: Record) -> bool:
    return (function, data._numba_type_.name, state._numba_type_.name) in ENTRY_POINTS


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


def call(hook: Hook, state: Record, dt: float | None = None) -> float:
    arguments = () if dt is None else (float(dt),)
    total = 0.0
    for function, data in hook.members:
        total += function(data, state, *arguments) or 0.0
    return total


@type_callable(call)
def type_call(context: Any) -> Any:
    def typer(hook: Any, state: Any, dt: Any = None) -> Any:
        return types.float64(hook, state, *([] if dt is None else [types.float64]))

    return typer


@lower_builtin(call, RecordType, RecordType)
@lower_builtin(call, RecordType, RecordType, types.float64)
def call_in_kernel(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    hook, word = arguments[0], signature.args[0].fields["addresses"][0]
    addresses = builder.load(word_at(builder, hook, word, WORD.as_pointer()))
    length = builder.load(word_at(builder, hook, word + 1))
    total = cgutils.alloca_once_value(builder, ir.DoubleType()(0.0))
    with cgutils.for_range_slice(builder, WORD(0), length, WORD(2)) as (k, _):
        pair = builder.gep(addresses, [k])
        result = jump(context, builder, pair, signature.args, arguments[1:])
        builder.store(builder.fadd(builder.load(total), result), total)
    return builder.load(total)


def jump(context: Any, builder: Any, pair: Any, kinds: Any, arguments: Any) -> Any:
    """Call a function with its record in Numba's own convention, which carries exceptions.

    A kernel that returns nothing stores a null pointer as its result, and that reads as 0.0.
    """
    function_type = context.call_conv.get_function_type(types.float64, kinds)
    function = builder.load(word_at(builder, pair, 0, function_type.as_pointer()))
    data = builder.load(word_at(builder, pair, 1, WORD.as_pointer()))
    status, result = context.call_conv.call_function(
        builder, function, types.float64, kinds, [data, *arguments]
    )
    with cgutils.if_unlikely(builder, status.is_error):
        context.call_conv.return_status_propagate(builder, status)
    return result


class Callback(Record):
    def __init__(self) -> None:
        super().__init__()
        self.function: Callable[..., float | None] = float

    def run(self, *arguments: float) -> float:
        return float(self.function(*arguments) or 0.0)


def run_in_python(callback: Callback, dt: float | None) -> float:
    return callback.run() if dt is None else callback.run(dt)


@type_callable(run_in_python)
def type_run_in_python(context: Any) -> Any:
    return lambda callback, dt: types.float64


@lower_builtin(run_in_python, RecordType, types.Any)
def leave_kernel(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    api = context.get_python_api(builder)
    values = [api.float_from_double(arguments[1])] if signature.args[1] == types.float64 else []
    result = call_python(context, builder, arguments[0], "run", values)
    number = api.float_as_double(result)
    api.decref(result)
    return number


@kernel
def run_callback(callback: Callback, state: Record) -> float:
    return run_in_python(callback, None)


@kernel
def run_timed_callback(callback: Callback, state: Record, dt: float) -> float:
    return run_in_python(callback, dt)


def check_interrupt() -> None:
    """Let Ctrl-C stop a kernel here. Put it in any loop that may run for long."""


@type_callable(check_interrupt)
def type_check_interrupt(context: Any) -> Any:
    return lambda: types.none


@lower_builtin(check_interrupt)
def check_signals(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    function_type = ir.FunctionType(ir.IntType(32), [])
    check = cgutils.get_or_insert_function(builder.module, function_type, "PyErr_CheckSignals")
    with cgutils.if_unlikely(builder, cgutils.is_not_null(builder, builder.call(check, []))):
        context.call_conv.return_exc(builder)
    return context.get_dummy_value()
