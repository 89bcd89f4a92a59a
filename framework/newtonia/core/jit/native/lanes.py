"""`Lanes` in a kernel, where they are one of LLVM's vectors."""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import ConcreteTemplate, infer_global
from numba.extending import lower_builtin, models, register_model, type_callable

from newtonia.core.jit.lanes import (
    WIDTH,
    every,
    lanes_of,
    larger,
    smaller,
    square_root,
    where_positive,
)
from newtonia.core.jit.native.vec import VecType, define_operators


class LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


LANES = LanesType()
FLOAT = types.float64
LANES_VEC = VecType(LANES)
VECTOR = ir.VectorType(ir.DoubleType(), WIDTH)
INT = ir.IntType(32)


@register_model(LanesType)
class LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: LanesType) -> None:
        super().__init__(manager, kind, VECTOR)


def shuffle(builder: Any, a: Any, b: Any, order: Any) -> Any:
    return builder.shuffle_vector(a, b, ir.VectorType(INT, len(order))(list(order)))


def widened(builder: Any, value: Any) -> Any:
    if value.type == VECTOR:
        return value
    first = builder.insert_element(VECTOR(ir.Undefined), value, INT(0))
    return shuffle(builder, first, first, [0] * WIDTH)


def define(function: Any, count: int, generate: Any) -> None:
    """Teach Numba a function of lanes. A plain number stands for itself in every lane."""
    cases = [[LANES if mask >> k & 1 else FLOAT for k in range(count)] for mask in range(2**count)]
    cases = cases[:1] if function is every else cases[1:]
    signatures = [LANES(*case) for case in cases]
    infer_global(function)(type("OfLanes", (ConcreteTemplate,), {"cases": signatures}))

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return generate(builder, *(widened(builder, value) for value in values))

    for case in cases:
        lower_builtin(function, *case)(lower)


def define_for_numbers_too(function: Any, count: int, generate: Any) -> None:
    define(function, count, generate)
    signature = FLOAT(*[FLOAT] * count)
    infer_global(function)(type("OfNumbers", (ConcreteTemplate,), {"cases": [signature]}))
    lower_builtin(function, *signature.args)(
        lambda _, builder, __, given: generate(builder, *given)
    )


def arithmetic(name: str) -> Any:
    """These flags let the compiler drop a term that is known to be zero, as z is in the plane."""
    flags = ("nnan", "nsz", "contract")
    return lambda builder, *values: getattr(builder, name)(*values, flags=flags)


def choose(builder: Any, greater: Any, less: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", greater, less), then, otherwise)


def take_root(builder: Any, value: Any) -> Any:
    name = f"llvm.sqrt.v{WIDTH}f64" if value.type == VECTOR else "llvm.sqrt.f64"
    kind = ir.FunctionType(value.type, [value.type])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [value])


for functions, instruction in (
    ((operator.add, operator.iadd), "fadd"),
    ((operator.sub, operator.isub), "fsub"),
    ((operator.mul, operator.imul), "fmul"),
    ((operator.truediv,), "fdiv"),
):
    for function in functions:
        define(function, 2, arithmetic(instruction))
define(operator.neg, 1, arithmetic("fneg"))
define(every, 1, lambda builder, a: a)
define_operators(LANES_VEC, arithmetic)
define_for_numbers_too(larger, 2, lambda builder, a, b: choose(builder, a, b, a, b))
define_for_numbers_too(smaller, 2, lambda builder, a, b: choose(builder, b, a, a, b))
define_for_numbers_too(where_positive, 3, lambda bd, x, a, b: choose(bd, x, x.type(None), a, b))
define_for_numbers_too(square_root, 1, take_root)


@type_callable(lanes_of)
def type_lanes_of(context: Any) -> Any:
    return lambda a, b, c, d: LANES


@lower_builtin(lanes_of, FLOAT, FLOAT, FLOAT, FLOAT)
def make_lanes(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    lanes = VECTOR(ir.Undefined)
    for lane, value in enumerate(values):
        lanes = builder.insert_element(lanes, value, INT(lane))
    return lanes


@infer_global(operator.getitem)
class OneLane(ConcreteTemplate):
    cases = (FLOAT(LANES, types.int64),)


@lower_builtin(operator.getitem, LANES, types.int64)
def read_lane(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.extract_element(*values)
