"""Finding every kernel that Python calls or binds as a hook, with its signatures.

The source is searched, so a kernel is found even if few scenes ever reach it.
"""

import ast
import importlib
import itertools
import typing
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType, UnionType
from typing import Any

from numba import types

from newtonia.core.base.package import PACKAGE
from newtonia.core.jit import Record, Vec, as_python
from newtonia.core.jit.native.kernels import Arguments, Kernel
from newtonia.core.jit.native.records import SCALARS, array_type, record_type
from newtonia.core.jit.native.vec import VEC
from newtonia.core.plan.state import State

FOLDERS = ("core", "components", "systems", "measure", "cli/check")


def whole_kernels() -> list[Kernel]:
    """In the order of their files, so that neighbours have parts in common."""
    found: set[Kernel] = set()
    for path in (path for folder in FOLDERS for path in (PACKAGE / folder).rglob("*.py")):
        found.update(kernels_used(ast.parse(path.read_bytes()), module_at(path)))
    return sorted(found, key=lambda kernel: (kernel.__module__, kernel.__name__))


def module_at(path: Path) -> ModuleType:
    name = ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)
    return importlib.import_module(name.removesuffix(".__init__"))


def kernels_used(node: ast.AST, module: ModuleType) -> Iterator[Kernel]:
    """Those that plain Python names. What a kernel calls is a part of that kernel."""
    if isinstance(node, ast.FunctionDef) and is_kernel_here(node, module):
        return
    if isinstance(node, ast.Call) and meaning(node.func, module) is as_python:
        return
    if isinstance(found := meaning(node, module), Kernel):
        yield found
    for child in ast.iter_child_nodes(node):
        yield from kernels_used(child, module)


def is_kernel_here(node: ast.FunctionDef, module: ModuleType) -> bool:
    return bool(node.decorator_list) and isinstance(vars(module).get(node.name), Kernel)


def meaning(node: ast.AST, module: ModuleType) -> Any:
    """The global that `name` or `module.name` stands for."""
    if isinstance(node, ast.Name):
        return vars(module).get(node.id)
    if isinstance(node, ast.Attribute):
        owner = meaning(node.value, module)
        return vars(owner).get(node.attr) if isinstance(owner, ModuleType) else None
    return None


def signatures(kernel: Kernel) -> list[Arguments]:
    """From the annotations. A union gives a signature for each of its members."""
    hints = typing.get_type_hints(kernel.py_func, include_extras=True)
    hints.pop("return", None)
    return list(itertools.product(*(numba_types(hint, kernel) for hint in hints.values())))


def numba_types(hint: Any, kernel: Kernel) -> list[types.Type]:
    if typing.get_origin(hint) in (UnionType, typing.Union):
        return [kind for member in hint.__args__ for kind in numba_types(member, kernel)]
    if typing.get_origin(hint) is typing.Annotated:
        return [array_type(hint.__metadata__[0])]
    if hint in SCALARS:
        return [SCALARS[hint]]
    if hint is Record:  # the bridge's own kernels, which know no State
        return [record_type(State)]
    if hint is Vec:
        return [VEC]
    if Record in getattr(hint, "__mro__", ()):
        return [record_type(hint)]
    raise TypeError(
        f"{kernel.__module__}.{kernel.__name__} cannot be compiled ahead for {hint}. Annotate its "
        "parameters with records, arrays or numbers, or call it through `as_python`."
    )
