"""`Record` in a kernel, where it is the address of its words."""

import functools
import hashlib
from typing import Any

import numpy as np
from llvmlite import ir
from numba import from_dtype, types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_global
from numba.extending import (
    NativeValue,
    infer_getattr,
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
    unbox,
)

from newtonia.core.jit.arrays import Shape
from newtonia.core.jit.native.python import call_python
from newtonia.core.jit.records import Record, reserve

WORD = ir.IntType(64)
SCALARS = {float: types.float64, int: types.int64, bool: types.boolean}


class RecordType(types.Type):
    """A record as Numba sees it. Its name covers its layout, so the disk cache tells them apart."""

    def __init__(self, name: str, fields: dict[str, tuple[int, Any]]) -> None:
        self.fields = fields
        super().__init__(f"{name}_{hashlib.sha256(repr(fields).encode()).hexdigest()[:12]}")


@functools.cache
def record_type(record_class: Any) -> RecordType:
    fields = {
        name: (word, kind if isinstance(kind, Shape) else SCALARS.get(kind) or kind._numba_type_)
        for name, (word, kind) in record_class._layout.items()
    }
    return RecordType(record_class.__name__, fields)


class TypeOfRecord:
    """Numba asks every argument for its `_numba_type_`."""

    def __get__(self, record: Record | None, record_class: type) -> RecordType:
        return record_type(record_class)


Record._numba_type_ = TypeOfRecord()  # type: ignore[attr-defined]


@infer_global(reserve)
class ReserveTyping(AbstractTemplate):
    prefer_literal = True

    def generic(self, arguments: Any, keywords: Any) -> Any:
        record, name, _ = arguments
        if isinstance(name, types.StringLiteral):
            return types.none(record, name, types.int64)
        return None


@lower_builtin(reserve, RecordType, types.StringLiteral, types.int64)
def reserve_in_kernel(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    record, _, length = arguments
    name = signature.args[1].literal_value
    word, _ = signature.args[0].fields[name]
    present = builder.load(word_at(builder, record, word + 1))
    with cgutils.if_unlikely(builder, builder.icmp_signed("<", present, length)):
        api = context.get_python_api(builder)
        text = context.insert_const_string(builder.module, name)
        values = [api.string_from_string(text), api.long_from_longlong(length)]
        api.decref(call_python(context, builder, record, "_grow", values))
    return context.get_dummy_value()


@register_model(RecordType)
class RecordModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: RecordType) -> None:
        super().__init__(manager, kind, WORD.as_pointer())


@unbox(RecordType)
def unbox_record(kind: RecordType, record: Any, c: Any) -> Any:
    address = c.pyapi.object_getattr_string(record, "_address")
    pointer = c.builder.bitcast(c.pyapi.long_as_voidptr(address), WORD.as_pointer())
    c.pyapi.decref(address)
    return NativeValue(pointer)


@functools.cache
def array_type(shape: Shape) -> Any:
    item = from_dtype(np.dtype(shape.dtype))
    return types.Array(item, len(shape.sizes), "C", readonly=shape.readonly)


@infer_getattr
class RecordAttributes(AttributeTemplate):
    key = RecordType

    def generic_resolve(self, record: RecordType, name: str) -> Any:
        _, kind = record.fields.get(name, (0, None))
        return array_type(kind) if isinstance(kind, Shape) else kind


def word_at(builder: Any, record: Any, word: int, kind: Any = WORD) -> Any:
    pointer = builder.bitcast(builder.gep(record, [WORD(word)]), kind.as_pointer())
    pointer.is_word = True  # see `tell_words_from_items`
    return pointer


@lower_getattr_generic(RecordType)
def read_field(context: Any, builder: Any, record_type: RecordType, record: Any, name: str) -> Any:
    word, kind = record_type.fields[name]
    if isinstance(kind, Shape):
        return read_array(context, builder, record, word, kind)
    if kind == types.boolean:
        return builder.icmp_signed("!=", builder.load(word_at(builder, record, word)), WORD(0))
    return builder.load(word_at(builder, record, word, context.get_value_type(kind)))


def read_array(context: Any, builder: Any, record: Any, word: int, shape: Shape) -> Any:
    model = context.data_model_manager[array_type(shape)]
    sizes = [
        WORD(size) if size else builder.load(word_at(builder, record, word + 1 + axis))
        for axis, size in enumerate(shape.sizes)
    ]
    strides = [WORD(np.dtype(shape.dtype).itemsize)]
    for size in sizes[:0:-1]:
        strides.insert(0, builder.mul(strides[0], size))
    array = model.get_value_type()(None)  # it has no owner, since the record keeps it alive
    pointer = array.type.elements[model.get_field_position("data")]
    fields = {
        "nitems": functools.reduce(builder.mul, sizes),
        "itemsize": strides[-1],
        "data": builder.load(word_at(builder, record, word, pointer)),
        "shape": cgutils.pack_array(builder, sizes),
        "strides": cgutils.pack_array(builder, strides),
    }
    for name, value in fields.items():
        array = model.set(builder, array, value, name)
    return array


@lower_setattr_generic(RecordType)
def write_field(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    word, kind = signature.args[0].fields[name]
    if kind not in SCALARS.values():
        raise TypeError(f"A kernel may write into {name}, but only Python may replace it")
    value = context.cast(builder, arguments[1], signature.args[1], kind)
    if kind == types.boolean:
        value = builder.zext(value, WORD)
    builder.store(value, word_at(builder, arguments[0], word, value.type))
