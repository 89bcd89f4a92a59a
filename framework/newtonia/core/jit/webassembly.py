"""`WebAssemblyRunner`: kernels as the exports of one module, which `newtonia publish` has linked.

Python calls a kernel with one row of 64-bit words: first a word for an exception, then some for
the result, and then the arguments. An array takes a word for its address and one for each size.
"""

import ctypes
import functools
import json
import pickle
import struct
from typing import Any, NamedTuple

import numpy as np

from newtonia.core.base.package import PUBLISHED
from newtonia.core.jit.records import Record, address_of
from newtonia.core.jit.runner import Function, Runner
from newtonia.core.jit.vec import Vec

MODULE = "kernels.so"
FORMS = "kernels.json"
RESULT_WORDS = 15
FIRST_ARGUMENT = 1 + RESULT_WORDS
FORMATS = {"record": "q", "int64": "q", "bool": "q", "float64": "d", "Vec": "ddd"}


class Kind(NamedTuple):
    sort: str  # "array", or a key of FORMATS
    name: str = ""  # of a record's class, or of an array's items
    axes: int = 0


class Form(NamedTuple):
    """One signature of a kernel."""

    symbol: str
    arguments: list[Kind]
    results: list[str]  # several make a tuple


def key_of(function: Function) -> str:
    return f"{function.__module__}:{function.__qualname__}"


@functools.cache
def library() -> Any:
    return ctypes.PyDLL(str(PUBLISHED / MODULE))


@functools.cache
def exported(symbol: str) -> int:
    return ctypes.cast(library()[symbol], ctypes.c_void_p).value or 0


class WebAssemblyRunner(Runner):
    def __init__(self) -> None:
        self.forms = json.loads((PUBLISHED / FORMS).read_bytes())

    def kernel(self, function: Function, options: dict[str, Any]) -> Function:
        """One that only other kernels call has no export."""
        forms = [
            Form(symbol, [Kind(*kind) for kind in arguments], results)
            for symbol, arguments, results in self.forms.get(key_of(function), ())
        ]
        return Kernel(function, forms) if forms else function

    def address(self, function: Any, data: Record, state: Record) -> int:
        records = [type(data).__name__, type(state).__name__]
        for form in function.forms:
            if [kind.name for kind in form.arguments[:2]] == records:
                return exported(f"{form.symbol}_hook")
        raise TypeError(f"{key_of(function)} was not compiled for {' and '.join(records)}")


class Kernel:
    def __init__(self, function: Function, forms: list[Form]) -> None:
        functools.update_wrapper(self, function)
        self.py_func = function
        self.forms = forms

    @functools.cached_property
    def entries(self) -> list["Entry"]:
        return [Entry(form) for form in self.forms]

    def __call__(self, *values: Any) -> Any:
        for entry in self.entries:
            if entry.takes(values):
                return entry.call(values)
        narrow = [k for k, value in enumerate(values) if is_narrow(value)]
        if not narrow:
            raise TypeError(f"{key_of(self.py_func)} was not compiled for arguments like these")
        wide = [v.astype(np.int64, "C") if k in narrow else v for k, v in enumerate(values)]
        result = self(*wide)
        for k in narrow:
            if values[k].flags.writeable:
                values[k][...] = wide[k]
        return result


def is_narrow(value: Any) -> bool:
    """Here NumPy's own whole numbers, such as the indices that it finds, have 32 bits."""
    return isinstance(value, np.ndarray) and value.dtype == np.int32


class MethodDefinition(ctypes.Structure):
    """CPython's PyMethodDef. A built-in function is called far faster than one of ctypes."""

    TAKES_ONE_OBJECT = 8
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("address", ctypes.c_void_p),
        ("flags", ctypes.c_int),
        ("doc", ctypes.c_char_p),
    )

    def function(self) -> Any:
        make = ctypes.pythonapi.PyCFunction_NewEx
        make.restype = ctypes.py_object
        return make(ctypes.byref(self), None, None)


class Entry:
    """Calls one form from Python."""

    def __init__(self, form: Form) -> None:
        self.form = form
        kinds = list(enumerate(form.arguments))
        self.arrays = [(k, a.axes, np.dtype(a.name)) for k, a in kinds if a.sort == "array"]
        self.records = [(k, kind.name) for k, kind in kinds if kind.sort == "record"]
        formats = (FORMATS.get(kind.sort, "q" * (1 + kind.axes)) for kind in form.arguments)
        self.arguments = struct.Struct(f"{8 * FIRST_ARGUMENT}x{''.join(formats)}")
        self.results = struct.Struct(f"8x{''.join(FORMATS[sort] for sort in form.results)}")
        address = exported(f"{form.symbol}_call")
        self.definition = MethodDefinition(b"kernel", address, MethodDefinition.TAKES_ONE_OBJECT)
        self.run = self.definition.function()

    def takes(self, values: tuple[Any, ...]) -> bool:
        for k, axes, item in self.arrays:
            array = values[k]
            if array.ndim != axes or array.dtype != item or not array.flags.c_contiguous:
                return False
        return all(type(values[k]).__name__ == name for k, name in self.records)

    def call(self, values: tuple[Any, ...]) -> Any:
        numbers = []
        for (sort, _, _), value in zip(self.form.arguments, values, strict=True):
            if sort == "record":
                numbers.append(value._address)
            elif sort == "Vec":
                numbers += value
            elif sort == "array":
                numbers += address_of(value), *value.shape
            else:
                numbers.append(value if sort == "float64" else int(value))
        words = bytearray(self.arguments.pack(*numbers))
        if self.run(words):
            raise exception_at(*struct.unpack_from("P", words))
        return self.result_in(words) if self.form.results else None

    def result_in(self, words: bytearray) -> Any:
        numbers = iter(self.results.unpack_from(words))
        results: list[Any] = []
        for kind in self.form.results:
            if kind == "Vec":
                results.append(Vec(next(numbers), next(numbers), next(numbers)))
            else:
                results.append(bool(next(numbers)) if kind == "bool" else next(numbers))
        return results[0] if len(results) == 1 else tuple(results)


def exception_at(address: int) -> BaseException:
    """Numba keeps a kernel's exception as the address and the length of a pickle."""
    start, length = struct.unpack("Pi", ctypes.string_at(address, struct.calcsize("Pi")))
    kind, arguments, _ = pickle.loads(ctypes.string_at(start, length))
    error: BaseException = kind(*arguments or ())
    return error
