"""The dict that a compiled `rate` returns. Numba has no dict with classes for keys, so the method's
dicts are built as tuples, and a store is written for the tuple that it gives.

    {A: x, B: y}  becomes  (A, x, B, y)        {"p": x, "q": y}  becomes  (x, y, ("p", "q"))
"""

import dis
from collections.abc import Callable, Iterator
from types import CodeType
from typing import Any

import numba
from numba import types

from newtonia.core.ecs.spec import columns_of
from newtonia.systems.user_forces.compiling.arguments_and_results import store_alike, store_each
from newtonia.systems.user_forces.results import Slots


def with_tuples_for_dicts(code: CodeType) -> CodeType:
    steps = bytearray(code.co_code)
    for step in dis.get_instructions(code):
        if step.opname in ("BUILD_MAP", "BUILD_CONST_KEY_MAP") and step.arg:
            count = 2 * step.arg if step.opname == "BUILD_MAP" else step.arg + 1
            steps[step.offset : step.offset + 2] = dis.opmap["BUILD_TUPLE"], count
    return code.replace(co_code=bytes(steps))


def leaves(result: Any) -> Iterator[tuple[Any, str, str, Any]]:
    """For each rate: its class, the text of its field's name and of its value, and its type."""
    for k in range(0, len(result) - 1, 2):
        kind = getattr(getattr(result[k], "pymod", None), "__origin__", None)
        value = result[k + 1]
        here = f"result[{k + 1}]"
        if not isinstance(value, types.BaseTuple):
            yield kind, repr(columns_of(kind)[0]) if kind else "", here, value
        elif isinstance(value[-1], types.BaseTuple):
            yield from (
                (kind, f"{here}[-1][{j}]", f"{here}[{j}]", value[j]) for j in range(len(value) - 1)
            )
        else:
            yield from (
                (kind, f"{here}[{j}]", f"{here}[{j + 1}]", value[j + 1])
                for j in range(0, len(value), 2)
            )


def store_for(result: Any, slots: Slots) -> Callable[..., bool] | None:
    """None unless this type of result has a real number or array for each slot, in order."""
    found = list(leaves(result)) if isinstance(result, types.BaseTuple) else []
    if [kind for kind, *_ in found] != [kind for kind, _ in slots]:
        return None
    tests = []
    for k, ((_, name, value, kind), (_, field)) in enumerate(zip(found, slots, strict=True)):
        axes = getattr(kind, "ndim", 0)
        if axes > 1 or not isinstance(getattr(kind, "dtype", kind), types.Float | types.Integer):
            return None
        store = "store_each" if axes else "store_alike"
        tests += [f"{name} == {field!r}"] * (name != repr(field))
        tests.append(f"{store}({value}, out[{k} * count : {k + 1} * count])")
    scope: dict[str, Any] = {"store_each": store_each, "store_alike": store_alike}
    lines = ["def store(result, out):", f"count = len(out) // {len(slots)}"]
    exec("\n    ".join([*lines, f"return {' and '.join(tests)}"]), scope)
    made: Callable[..., bool] = numba.njit(scope["store"])
    return made
