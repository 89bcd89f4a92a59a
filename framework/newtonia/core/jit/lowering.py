"""Reading and writing an array's items in a few instructions, where Numba spends several dozen.

LLVM ends with the same machine code either way, but all of it must first be written and read.
"""

from typing import Any

from numba import types
from numba.core.compiler_machinery import register_pass
from numba.core.lowering import Lower
from numba.core.typed_passes import NativeLowering
from numba.np.arrayobj import load_item, store_item


class LeanLower(Lower):
    def lower_expr(self, result_type: Any, expr: Any) -> Any:
        if expr.op in ("getitem", "static_getitem"):
            index = expr.index if expr.op == "getitem" else expr.index_var
            if index is not None and (pointer := self.item_pointer(expr.value, index)):
                array = self.typeof(expr.value.name)
                item = load_item(self.context, self.builder, array, pointer)
                return self.context.cast(self.builder, item, array.dtype, result_type)
        return super().lower_expr(result_type, expr)

    def lower_setitem(self, target: Any, index: Any, value: Any, signature: Any) -> None:
        if pointer := self.item_pointer(target, index):
            array = self.typeof(target.name)
            item = self._cast_var(value, array.dtype)
            store_item(self.context, self.builder, array, item, pointer)
        else:
            super().lower_setitem(target, index, value, signature)

    def item_pointer(self, variable: Any, index: Any) -> Any:
        """The address of `variable[index]`, if that is one item of a contiguous array."""
        kind, builder = self.typeof(variable.name), self.builder
        if not self.is_item(kind, self.typeof(index.name)):
            return None
        array, model = self.loadvar(variable.name), self.context.data_model_manager[kind]
        offset = None
        for axis, (place, signed) in enumerate(self.places(index)):
            size = builder.extract_value(array, [model.get_field_position("shape"), axis])
            if signed:  # a negative index counts from the end
                negative = builder.icmp_signed("<", place, place.type(0))
                place = builder.select(negative, builder.add(place, size), place)
            offset = place if offset is None else builder.add(builder.mul(offset, size), place)
        return builder.gep(model.get(builder, array, "data"), [offset])

    def is_item(self, array: Any, index: Any) -> bool:
        axes = index if isinstance(index, types.BaseTuple) else [index]
        return (
            isinstance(array, types.Array)
            and (array.layout, array.ndim) == ("C", len(axes))
            and all(isinstance(axis, types.Integer) for axis in axes)
            and not self.context.enable_boundscheck
        )

    def places(self, index: Any) -> list[tuple[Any, bool]]:
        """For each axis, the index as a whole word, and whether it may be negative."""
        kind, value = self.typeof(index.name), self.loadvar(index.name)
        axes = [(value, kind)]
        if isinstance(kind, types.BaseTuple):
            axes = [(self.builder.extract_value(value, k), axis) for k, axis in enumerate(kind)]
        return [
            (self.context.cast(self.builder, place, axis, types.intp), may_be_negative(axis))
            for place, axis in axes
        ]


def may_be_negative(index: Any) -> bool:
    return bool(index.signed and getattr(index, "literal_value", -1) < 0)


@register_pass(mutates_CFG=True, analysis_only=False)
class LeanLowering(NativeLowering):
    _name = "newtonia_lowering"
    lowering_class = LeanLower

    def run_pass(self, state: Any) -> Any:
        state.targetctx.enable_nrt = False  # records keep the arrays alive, so nothing is counted
        return super().run_pass(state)
