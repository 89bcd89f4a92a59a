"""Records that replace `self` and `bodies` in a compiled method, so values can change freely."""

import functools
import itertools
from collections.abc import Iterator
from typing import Annotated, Any

import numpy as np
from numba.extending import overload, overload_attribute, overload_method, register_model

from newtonia.core.jit import Ints, Record, Shape
from newtonia.core.jit.native.records import RecordModel, RecordType
from newtonia.systems.user_forces.close_pairs import close_pairs_compiled
from newtonia.systems.user_forces.compiling.capture import Function, Members
from newtonia.systems.user_forces.compiling.rebuild import OPTIONS, rebuild

SERIAL_NUMBERS = itertools.count()


def hint_for(value: Any, fixed_rows: bool) -> Any:
    if not isinstance(value, np.ndarray):
        return type(value)
    rest = value.shape[1:] if fixed_rows else (None,) * (value.ndim - 1)
    return Annotated[np.ndarray, Shape(value.dtype.name, (None, *rest), readonly=True)]


def mirror(label: str, values: dict[str, Any], members: Members = ()) -> Record:
    """A record with these numbers, arrays and records, and these methods and constants."""
    hints = tuple((name, hint_for(value, label == "bodies")) for name, value in values.items())
    record = mirror_class(label, hints, members)()
    for name, value in values.items():
        setattr(record, f"its_{name}", value)
    return record


@functools.cache
def mirror_class(label: str, hints: tuple[tuple[str, Any], ...], members: Members) -> type[Record]:
    # The prefix keeps a user's names apart from Record's own. Kernels see them without it.
    made: Any = type(label, (Record,), {"__annotations__": {f"its_{n}": h for n, h in hints}})
    fields = {name: made._numba_type_.fields[f"its_{name}"] for name, _ in hints}
    kind = type(label, (RecordType,), {})
    register_model(kind)(RecordModel)
    made._numba_type_ = kind(f"{label}_{next(SERIAL_NUMBERS)}", fields)
    for name, node in members:
        is_method = isinstance(node, Function) and node.takes_self
        (add_method if is_method else add_constant)(kind, name, rebuild(node, {}))
    if label == "bodies":
        overload(len)(lambda b: (lambda b: len(b._rows)) if isinstance(b, kind) else None)
    if "_close_pairs" in fields:
        overload_method(kind, "pairs", strict=False)(lambda bodies, cutoff: close_pairs_compiled)
    record_class: type[Record] = made
    return record_class


def add_method(kind: type, name: str, method: Any) -> None:
    kind.methods = getattr(kind, "methods", {}) | {name: method}  # type: ignore[attr-defined]
    typer = functools.wraps(method.py_func)(lambda *_, **__: method.py_func)
    overload_method(kind, name, jit_options=OPTIONS, strict=False)(typer)


def add_constant(kind: type, name: str, value: Any) -> None:
    overload_attribute(kind, name)(lambda self: lambda self: value)


def arrays_in(record: Any) -> Iterator[tuple[Any, Ints]]:
    """Each array at any depth, with the word that holds its length, which a kernel may lower."""
    for name, (word, kind) in record._numba_type_.fields.items():
        value = getattr(record, f"its_{name}")
        if isinstance(kind, Shape):
            yield value, np.asarray(record._words)[word + 1 : word + 2]
        else:
            yield from arrays_in(value)
