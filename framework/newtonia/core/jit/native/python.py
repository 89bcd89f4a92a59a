"""Calling Python from compiled code. Kernels hold the interpreter lock, so this is always safe."""

from typing import Any

from numba.core import cgutils


def call_python(context: Any, builder: Any, record: Any, method: str, values: list[Any]) -> Any:
    """Generate `record.method(*values)`. An exception leaves the kernel with its traceback."""
    api = context.get_python_api(builder)
    owner = builder.inttoptr(builder.load(record), api.pyobj)
    function = api.object_getattr_string(owner, method)
    result = api.call_function_objargs(function, values)
    for reference in (function, *values):
        api.decref(reference)
    with cgutils.if_unlikely(builder, cgutils.is_null(builder, result)):
        context.call_conv.return_exc(builder)
    return result
