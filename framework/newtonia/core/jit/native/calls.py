"""`call`, `run_in_python` and `check_interrupt` in a kernel."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

from newtonia.core.jit.calls import call, check_interrupt, run_in_python
from newtonia.core.jit.native.python import call_python
from newtonia.core.jit.native.records import WORD, RecordType, word_at


@type_callable(call)
def type_call(context: Any) -> Any:
    def typer(hook: Any, state: Any, dt: Any = None) -> Any:
        return types.float64(hook, state, *([] if dt is None else [types.float64]))

    return typer


@lower_builtin(call, RecordType, RecordType)
@lower_builtin(call, RecordType, RecordType, types.float64)
def call_in_kernel(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    hook = arguments[0]
    word = signature.args[0].fields["addresses"][0]
    addresses = builder.load(word_at(builder, hook, word, WORD.as_pointer()))
    length = builder.load(word_at(builder, hook, word + 1))
    total = cgutils.alloca_once_value(builder, ir.DoubleType()(0.0))
    # WebAssembly checks the type of a call by address, so every function is offered a dt.
    kinds = (*signature.args[:2], types.float64)
    state, dt = (*arguments[1:], ir.DoubleType()(0.0))[:2]
    with cgutils.for_range_slice(builder, WORD(0), length, WORD(2)) as (k, _):
        pair = builder.gep(addresses, [k])
        result = jump(context, builder, pair, kinds, [state, dt])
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
