"""`Record`: named numbers and arrays that Python and kernels share.

A record mirrors its fields into a row of 64-bit words, and a kernel receives just that row's
address. So a call costs the same however many arrays go with it, and nothing is compiled to
build one. Word 0 is the Python object; an array takes a word for its address and one per size.
"""

import array as plain_arrays
import ctypes
import math
import typing
from typing import Any, ClassVar, dataclass_transform

import numpy as np

from newtonia.core.base.memory import require_memory
from newtonia.core.jit.arrays import Shape, aligned_zeros

SCALARS = (float, int, bool)
# The arrays that grow during a run are those of pairs and of contacts.
CROWDED = "So many bodies close together", "Spread them out, make them smaller, or use fewer."


class ScalarField:
    def __init__(self, word: int, kind: type) -> None:
        self.word = word
        self.kind = kind

    def __get__(self, record: "Record | None", owner: type) -> Any:
        if record is None:
            return self
        if self.kind is float:
            return record._floats[self.word]
        return record._words[self.word] if self.kind is int else record._words[self.word] != 0

    def __set__(self, record: "Record", value: Any) -> None:
        (record._floats if self.kind is float else record._words)[self.word] = self.kind(value)


class ArrayField:
    """Has no `__get__`, so Python reads the array straight from the record's `__dict__`."""

    def __init__(self, name: str, word: int, shape: Shape) -> None:
        self.name = name
        self.word = word
        self.shape = shape
        self.empty = np.zeros([size or 0 for size in shape.sizes], shape.dtype)
        self.fixed = [(axis, size) for axis, size in enumerate(shape.sizes) if size]

    def __set__(self, record: "Record", value: Any) -> None:
        array = np.ascontiguousarray(value, self.shape.dtype)
        sizes = array.shape
        if len(sizes) != len(self.shape.sizes) or (self.fixed and not self.fits(sizes)):
            raise TypeError(f"{self.name} must have sizes {self.shape.sizes}, not {sizes}")
        words = record._words
        words[self.word] = address_of(array)
        for word, size in enumerate(sizes, self.word + 1):
            words[word] = size
        record.__dict__[self.name] = array

    def fits(self, sizes: tuple[int, ...]) -> bool:
        return all(sizes[axis] == size for axis, size in self.fixed)


def address_of(array: Any) -> int:
    if array.size and array.flags.writeable and array.dtype.kind != "V":  # then this is quicker
        return ctypes.addressof(ctypes.c_char.from_buffer(array))
    return int(array.ctypes.data)


class RecordField:
    def __init__(self, name: str, word: int, kind: type["Record"]) -> None:
        self.name = name
        self.word = word
        self.kind = kind

    def __set__(self, record: "Record", value: "Record") -> None:
        if not isinstance(value, self.kind):
            raise TypeError(f"{self.name} must be a {self.kind.__name__}, not {value!r}")
        record._words[self.word] = value._address
        record.__dict__[self.name] = value


@dataclass_transform(kw_only_default=True, eq_default=False)
class Record:
    """Subclass with annotated fields: float, int, bool, an array type, or another record.

    Kernels read any field, assign numbers, and write into arrays. An array of the right type is
    shared, never copied. A field that is left out is zero, empty, or a blank record; give it
    `= Record.blank()` to tell a type checker so.
    """

    _layout: ClassVar[dict[str, tuple[int, Any]]]  # each field's first word, and its kind
    _size: ClassVar[int]
    _blanks: ClassVar[dict[str, Any]]  # the fields that all new records of a class share
    _blank_words: ClassVar[Any]
    _has_floats: ClassVar[bool]
    _shared_blank: ClassVar["Record | None"] = None  # for a class whose blanks nobody changes
    _nested: ClassVar[dict[str, type["Record"]]]

    @staticmethod
    def blank() -> Any:
        return None

    def __init_subclass__(cls) -> None:
        layout: dict[str, tuple[int, Any]] = {}
        cls._size = 1
        cls._blanks = {}
        cls._nested = {}
        for name, hint in typing.get_type_hints(cls, include_extras=True).items():
            if typing.get_origin(hint) is not ClassVar:
                layout[name] = cls._size, cls._add_field(name, hint)
        cls._layout = layout
        cls._has_floats = any(kind is float for _, kind in layout.values())
        cls._blank_words = plain_arrays.array("q", bytes(8 * cls._size))
        for name, blank in cls._blanks.items():
            cls._blank_words[layout[name][0]] = getattr(blank, "_address", 0)

    @classmethod
    def _add_field(cls, name: str, hint: Any) -> Any:
        word = cls._size
        cls._size += 1
        if hint in SCALARS:
            if getattr(cls, name, None) and not isinstance(getattr(cls, name), ScalarField):
                raise TypeError(f"{name} starts as zero: pass any other value to {cls.__name__}()")
            setattr(cls, name, ScalarField(word, hint))
            return hint
        if isinstance(hint, type) and issubclass(hint, Record):
            setattr(cls, name, RecordField(name, word, hint))
            if hint._shared_blank is None:
                cls._nested[name] = hint
            else:
                cls._blanks[name] = hint._shared_blank
            return hint
        shape = hint.__metadata__[0]
        field = ArrayField(name, word, shape)
        setattr(cls, name, field)
        cls._blanks[name] = field.empty
        cls._size += len(shape.sizes)
        return shape

    def __init__(self, **fields: Any) -> None:
        self.__dict__.update(self._blanks)
        self._words = words = self._blank_words[:]
        if self._has_floats:
            self._floats = memoryview(words).cast("B").cast("d")
        self._address = words.buffer_info()[0]
        self._outgrown: list[Any] = []
        words[0] = id(self)
        for name, kind in self._nested.items():
            if name not in fields:
                setattr(self, name, kind())
        for name, value in fields.items():
            if name not in self._layout:
                raise TypeError(f"{type(self).__name__} has no field {name}")
            setattr(self, name, value)

    def __reduce__(self) -> Any:
        raise TypeError(f"{type(self).__name__} holds addresses, so build a new one instead")

    def _grow(self, name: str, length: int) -> None:
        old = getattr(self, name)
        shape = max(length, 2 * len(old)), *old.shape[1:]
        require_memory(math.prod(shape) * old.itemsize, *CROWDED)
        new = aligned_zeros(shape, old.dtype)
        new[: len(old)] = old
        self._outgrown.append(old)  # a running kernel may still hold it
        setattr(self, name, new)


def reserve(record: Record, name: str, length: int) -> None:
    """Make an array field at least this long, keeping its items. Read the field again after."""
    if len(getattr(record, name)) < length:
        record._grow(name, length)
