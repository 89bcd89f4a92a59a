"""`Lanes`: four numbers that one instruction works on at once (SIMD).

Each lane is computed as a lone number would be. A block is an item of a table whose fields hold one
number for each lane, and `gather` and `scatter` reach an item of another table from each lane. In
plain Python, lanes are a NumPy array.
"""

import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core.typing.templates import AttributeTemplate, ConcreteTemplate, infer_global
from numba.extending import (
    infer_getattr,
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
    type_callable,
)

WIDTH = 4  # an AVX2 register
NUMBERS, INDICES = f"{WIDTH}f8", f"{WIDTH}u4"  # the types of a block's fields
Lanes = Any
Four = tuple[Lanes, Lanes, Lanes, Lanes]


class Block:
    """`Block(table[k])` reads and writes that item's fields as lanes."""

    def __init__(self, item: Any) -> None:
        vars(self)["item"] = item

    def __getattr__(self, name: str) -> Lanes:
        return self.item[name].copy()

    def __setattr__(self, name: str, value: Lanes) -> None:
        self.item[name] = value


def every(number: float) -> Lanes:
    return np.full(WIDTH, number)


def lanes_of(a: float, b: float, c: float, d: float) -> Lanes:
    return np.array([a, b, c, d])


def larger(a: Lanes, b: Lanes) -> Lanes:
    return np.where(a > b, a, b)


def smaller(a: Lanes, b: Lanes) -> Lanes:
    return np.where(a < b, a, b)


def where_positive(test: Lanes, then: Lanes, otherwise: Lanes) -> Lanes:
    return np.where(test > 0.0, then, otherwise)


def gather(table: Any, indices: Any) -> Four:
    """The first four numbers of the item that each lane names."""
    a, b, c, d = (table[name][indices] for name in table.dtype.names[:4])
    return a, b, c, d


def scatter(table: Any, indices: Any, four: Four) -> None:
    for name, lanes in zip(table.dtype.names, four, strict=False):
        table[name][indices] = lanes


class LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


class BlockType(types.Type):
    def __init__(self, item: Any) -> None:
        self.item = item
        super().__init__(f"Block({item})")


LANES, FLOAT = LanesType(), types.float64
FOUR = types.UniTuple(LANES, 4)
VECTOR, INT = ir.VectorType(ir.DoubleType(), WIDTH), ir.IntType(32)


@register_model(LanesType)
class LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: LanesType) -> None:
        super().__init__(manager, kind, VECTOR)


@register_model(BlockType)
class BlockModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: BlockType) -> None:
        super().__init__(manager, kind, ir.IntType(8).as_pointer())


@type_callable(Block)
def type_block(context: Any) -> Any:
    return lambda item: BlockType(item)


@lower_builtin(Block, types.Record)
def make_block(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.bitcast(values[0], ir.IntType(8).as_pointer())


@infer_getattr
class BlockAttributes(AttributeTemplate):
    key = BlockType

    def generic_resolve(self, block: BlockType, name: str) -> Any:
        return LANES if name in block.item.fields else None


def field_at(builder: Any, kind: BlockType, block: Any, name: str) -> Any:
    return builder.bitcast(builder.gep(block, [INT(kind.item.offset(name))]), VECTOR.as_pointer())


@lower_getattr_generic(BlockType)
def read_field(context: Any, builder: Any, kind: BlockType, block: Any, name: str) -> Any:
    return builder.load(field_at(builder, kind, block, name), align=8)


@lower_setattr_generic(BlockType)
def write_field(context: Any, builder: Any, signature: Any, values: Any, name: str) -> None:
    builder.store(values[1], field_at(builder, signature.args[0], values[0], name), align=8)


def shuffle(builder: Any, a: Any, b: Any, order: Any) -> Any:
    return builder.shuffle_vector(a, b, ir.VectorType(INT, len(order))(list(order)))


def define(function: Any, count: int, generate: Any) -> None:
    """Teach Numba a function of lanes. A plain number stands for itself in every lane."""
    cases = [[LANES if mask >> k & 1 else FLOAT for k in range(count)] for mask in range(2**count)]
    cases = cases[:1] if function is every else cases[1:]
    infer_global(function)(
        type("OfLanes", (ConcreteTemplate,), {"cases": [LANES(*case) for case in cases]})
    )

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def widened(value: Any) -> Any:
            first = builder.insert_element(VECTOR(ir.Undefined), value, INT(0))
            return shuffle(builder, first, first, [0] * WIDTH)

        return generate(builder, *(v if v.type == VECTOR else widened(v) for v in values))

    for case in cases:
        lower_builtin(function, *case)(lower)


def choose(builder: Any, greater: Any, less: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", greater, less), then, otherwise)


for functions, instruction in (
    ((operator.add, operator.iadd), ir.IRBuilder.fadd),
    ((operator.sub, operator.isub), ir.IRBuilder.fsub),
    ((operator.mul, operator.imul), ir.IRBuilder.fmul),
    ((operator.truediv,), ir.IRBuilder.fdiv),
):
    for function in functions:
        define(function, 2, instruction)
define(operator.neg, 1, ir.IRBuilder.fneg)
define(every, 1, lambda builder, a: a)
define(larger, 2, lambda builder, a, b: choose(builder, a, b, a, b))
define(smaller, 2, lambda builder, a, b: choose(builder, b, a, a, b))
define(where_positive, 3, lambda builder, test, a, b: choose(builder, test, VECTOR(None), a, b))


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


def transposed(builder: Any, four: list[Any]) -> list[Any]:
    """A 4 × 4 matrix, by swapping its 2 × 2 corners and then within each."""
    halves = (0, 1, 4, 5), (2, 3, 6, 7)
    a, b, c, d = (shuffle(builder, four[k], four[k + 2], h) for h in halves for k in (0, 1))
    return [
        shuffle(builder, *pair, order)
        for pair in ((a, b), (c, d))
        for order in ((0, 4, 2, 6), (1, 5, 3, 7))
    ]


def items_at(context: Any, builder: Any, signature: Any, values: Any) -> list[Any]:
    table, indices = (
        context.make_array(signature.args[k])(context, builder, values[k]).data for k in (0, 1)
    )
    places = (builder.load(builder.gep(indices, [INT(lane)])) for lane in range(WIDTH))
    items = (builder.gep(table, [builder.zext(place, ir.IntType(64))]) for place in places)
    return [builder.bitcast(item, VECTOR.as_pointer()) for item in items]


@type_callable(gather)
def type_gather(context: Any) -> Any:
    return lambda table, indices: FOUR


@lower_builtin(gather, types.Array, types.Array)
def gather_in_kernel(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    rows = [builder.load(item, align=8) for item in items_at(context, builder, signature, values)]
    return context.make_tuple(builder, FOUR, transposed(builder, rows))


@type_callable(scatter)
def type_scatter(context: Any) -> Any:
    return lambda table, indices, four: types.none


@lower_builtin(scatter, types.Array, types.Array, FOUR)
def scatter_in_kernel(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    rows = transposed(builder, [builder.extract_value(values[2], k) for k in range(4)])
    for row, item in zip(rows, items_at(context, builder, signature, values), strict=True):
        builder.store(row, item, align=8)
    return context.get_dummy_value()
