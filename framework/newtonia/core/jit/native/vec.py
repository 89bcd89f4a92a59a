"""`Vec` in a kernel, where it is three numbers in registers."""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate, ConcreteTemplate, infer_global
from numba.extending import (
    NativeValue,
    box,
    infer_getattr,
    lower_builtin,
    lower_getattr_generic,
    models,
    register_model,
    type_callable,
    unbox,
)

from newtonia.core.jit.vec import Vec


class VecType(types.Type):
    """Its parts are numbers, or lanes of numbers."""

    def __init__(self, part: Any) -> None:
        self.part = part
        super().__init__("Vec" if part == FLOAT else f"Vec({part})")


FLOAT = types.float64
VEC = VecType(FLOAT)
Vec._numba_type_ = VEC  # type: ignore[attr-defined]


@register_model(VecType)
class VecModel(models.StructModel):
    def __init__(self, manager: Any, kind: VecType) -> None:
        super().__init__(manager, kind, [(axis, kind.part) for axis in "xyz"])


@infer_getattr
class VecAttributes(AttributeTemplate):
    key = VecType

    def generic_resolve(self, vec: VecType, name: str) -> Any:
        return vec.part if name in Vec.__slots__ else None


@lower_getattr_generic(VecType)
def read_axis(context: Any, builder: Any, kind: VecType, vec: Any, name: str) -> Any:
    return builder.extract_value(vec, Vec.__slots__.index(name))


@type_callable(Vec)
def type_vec(context: Any) -> Any:
    def typer(x: Any, y: Any, z: Any) -> Any:
        part = FLOAT if isinstance(x, types.Number | types.Boolean) else x
        return VecType(part)(part, part, part)

    return typer


@lower_builtin(Vec, types.Any, types.Any, types.Any)
def make_vec(context: Any, builder: Any, signature: Any, parts: Any) -> Any:
    return cgutils.make_anonymous_struct(builder, parts)


@unbox(VecType)
def unbox_vec(kind: VecType, vec: Any, c: Any) -> Any:
    parts = []
    for axis in "xyz":
        part = c.pyapi.object_getattr_string(vec, axis)
        parts.append(c.pyapi.float_as_double(part))
        c.pyapi.decref(part)
    return NativeValue(cgutils.make_anonymous_struct(c.builder, parts))


@box(VecType)
def box_vec(kind: VecType, vec: Any, c: Any) -> Any:
    maker = c.pyapi.unserialize(c.pyapi.serialize_object(Vec))
    parts = [c.pyapi.float_from_double(c.builder.extract_value(vec, k)) for k in range(3)]
    result = c.pyapi.call_function_objargs(maker, parts)
    for reference in (maker, *parts):
        c.pyapi.decref(reference)
    return result


def define_operator(function: Any, instruction: Any, vec: VecType, *operands: Any) -> None:
    """Teach Numba an operator that applies one machine instruction along each axis."""
    template = type("VecOperator", (ConcreteTemplate,), {"cases": [vec(*operands)]})
    infer_global(function)(template)

    @lower_builtin(function, *operands)
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def along(k: int) -> Any:
            pairs = zip(values, operands, strict=True)
            parts = [builder.extract_value(v, k) if kind == vec else v for v, kind in pairs]
            return instruction(builder, *parts)

        return cgutils.make_anonymous_struct(builder, [along(k) for k in range(3)])


def define_operators(vec: VecType, instruction_named: Any) -> None:
    for function in (operator.add, operator.iadd):
        define_operator(function, instruction_named("fadd"), vec, vec, vec)
    for function in (operator.sub, operator.isub):
        define_operator(function, instruction_named("fsub"), vec, vec, vec)
    for function in (operator.mul, operator.imul):
        define_operator(function, instruction_named("fmul"), vec, vec, vec.part)
    for function in (operator.truediv, operator.itruediv):
        define_operator(function, instruction_named("fdiv"), vec, vec, vec.part)
    define_operator(operator.mul, instruction_named("fmul"), vec, vec.part, vec)
    define_operator(operator.neg, instruction_named("fneg"), vec, vec)


define_operators(VEC, lambda name: getattr(ir.IRBuilder, name))
