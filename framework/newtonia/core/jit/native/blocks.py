"""`Block`, `Lane`, `gather` and `scatter` in a kernel."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    infer_getattr,
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
    type_callable,
)

from newtonia.core.jit.blocks import AXES_KEPT, Block, Lane, gather, scatter
from newtonia.core.jit.lanes import WIDTH
from newtonia.core.jit.native.lanes import FLOAT, INT, LANES, VECTOR, shuffle
from newtonia.core.jit.native.vec import VecType


class BlockType(types.Type):
    """The address of an item's first lane, or of its one lane. `part` is what a number reads as."""

    def __init__(self, item: Any, part: Any) -> None:
        self.item = item
        self.part = part
        super().__init__(f"Block({item}, {part})")

    def axes_of(self, name: str) -> tuple[int, ...] | None:
        shape = self.item.typeof(name).shape
        return AXES_KEPT[shape[0]] if len(shape) == 2 else None


FOUR = types.UniTuple(LANES, 4)
ADDRESS = ir.DoubleType().as_pointer()


@register_model(BlockType)
class BlockModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: BlockType) -> None:
        super().__init__(manager, kind, ADDRESS)


@type_callable(Block)
def type_block(context: Any) -> Any:
    return lambda item: BlockType(item, LANES)


@type_callable(Lane)
def type_lane(context: Any) -> Any:
    return lambda item, lane: BlockType(item, FLOAT)(item, types.int64)


@lower_builtin(Block, types.Record)
@lower_builtin(Lane, types.Record, types.int64)
def make_block(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.gep(builder.bitcast(values[0], ADDRESS), values[1:] or [INT(0)])


@infer_getattr
class BlockAttributes(AttributeTemplate):
    key = BlockType

    def generic_resolve(self, block: BlockType, name: str) -> Any:
        if name not in block.item.fields:
            return None
        return block.part if block.axes_of(name) is None else VecType(block.part)


def part_at(builder: Any, kind: BlockType, block: Any, name: str, k: int) -> Any:
    place = builder.gep(block, [INT(kind.item.offset(name) // 8 + k * WIDTH)])
    return builder.bitcast(place, VECTOR.as_pointer()) if kind.part == LANES else place


@lower_getattr_generic(BlockType)
def read_field(context: Any, builder: Any, kind: BlockType, block: Any, name: str) -> Any:
    if (axes := kind.axes_of(name)) is None:
        return builder.load(part_at(builder, kind, block, name, 0), align=8)
    parts = [context.get_value_type(kind.part)(None)] * 3
    for k, axis in enumerate(axes):
        parts[axis] = builder.load(part_at(builder, kind, block, name, k), align=8)
    return cgutils.make_anonymous_struct(builder, parts)


@lower_setattr_generic(BlockType)
def write_field(context: Any, builder: Any, signature: Any, values: Any, name: str) -> None:
    kind, given = signature.args
    block, value = values
    if (axes := kind.axes_of(name)) is None:
        parts = [context.cast(builder, value, given, kind.part)]
    else:
        parts = [builder.extract_value(value, axis) for axis in axes]
    for k, part in enumerate(parts):
        builder.store(part, part_at(builder, kind, block, name, k), align=8)


def transposed(builder: Any, four: list[Any]) -> list[Any]:
    """A 4 × 4 matrix, by swapping its 2 × 2 corners and then within each."""
    halves = (0, 1, 4, 5), (2, 3, 6, 7)
    a, b, c, d = (shuffle(builder, four[k], four[k + 2], h) for h in halves for k in (0, 1))
    return [
        shuffle(builder, *pair, order)
        for pair in ((a, b), (c, d))
        for order in ((0, 4, 2, 6), (1, 5, 3, 7))
    ]


def numbers_at(context: Any, builder: Any, signature: Any, values: Any) -> list[Any]:
    table, indices = (
        context.make_array(signature.args[k])(context, builder, values[k]).data for k in (0, 1)
    )
    places = (builder.load(builder.gep(indices, [INT(lane)])) for lane in range(WIDTH))
    items = (builder.gep(table, [builder.zext(place, ir.IntType(64))]) for place in places)
    starts = (builder.gep(builder.bitcast(item, ADDRESS), [values[2]]) for item in items)
    return [builder.bitcast(start, VECTOR.as_pointer()) for start in starts]


@type_callable(gather)
def type_gather(context: Any) -> Any:
    return lambda table, indices, start: FOUR(table, indices, types.int64)


@lower_builtin(gather, types.Array, types.Array, types.int64)
def gather_in_kernel(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    rows = [builder.load(at, align=8) for at in numbers_at(context, builder, signature, values)]
    return context.make_tuple(builder, FOUR, transposed(builder, rows))


@type_callable(scatter)
def type_scatter(context: Any) -> Any:
    return lambda table, indices, start, four: types.none(table, indices, types.int64, FOUR)


@lower_builtin(scatter, types.Array, types.Array, types.int64, FOUR)
def scatter_in_kernel(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    rows = transposed(builder, [builder.extract_value(values[3], k) for k in range(4)])
    for row, at in zip(rows, numbers_at(context, builder, signature, values), strict=True):
        builder.store(row, at, align=8)
    return context.get_dummy_value()
