"""Making a captured function again, with globals of its own, for Numba to compile."""

from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import numba

from newtonia.systems.user_forces.compiling.capture import Constant, Function, Namespace, Node
from newtonia.systems.user_forces.compiling.numpy_overloads import STAND_INS

# With bounds checks, a slip in a student's loop is an IndexError and not a wrong number.
OPTIONS = {"error_model": "numpy", "boundscheck": True, "forceinline": True}


def rebuild(node: Node, callers: dict[CodeType, Any]) -> Any:
    if isinstance(node, Constant):
        return STAND_INS.get(id(node.value), node.value)
    if isinstance(node, Namespace):
        module = ModuleType("namespace")
        vars(module)["__origin__"] = node.origin
        vars(module).update({name: rebuild(member, callers) for name, member in node.members})
        return module
    return rebuild_function(node, callers) if isinstance(node, Function) else callers[node.code]


def rebuild_function(node: Function, callers: dict[CodeType, Any]) -> Any:
    scope: dict[str, Any] = {"__name__": __name__, "__builtins__": __builtins__}
    defaults = tuple(rebuild(value, callers) for value in node.defaults)
    cells = tuple(CellType() for _ in node.cells)
    function = FunctionType(node.code, scope, None, defaults, cells)
    dispatcher = numba.njit(function, no_cpython_wrapper=True, no_cfunc_wrapper=True, **OPTIONS)
    callers = callers | {node.code: dispatcher}
    scope.update({name: rebuild(value, callers) for name, value in node.globals})
    for cell, value in zip(cells, node.cells, strict=True):
        cell.cell_contents = rebuild(value, callers)
    return dispatcher
