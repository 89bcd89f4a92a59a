"""Variables, calls and an array's items in a few instructions, where Numba spends dozens.

LLVM ends with the same machine code either way, but all of it must first be written and read.
"""

import functools
from collections import Counter
from typing import Any

from llvmlite.ir import IntType, LoadInstr, MDValue, StoreInstr
from numba import types
from numba.core import cgutils, ir
from numba.core.analysis import compute_cfg_from_blocks, compute_use_defs, must_use_alloca
from numba.core.compiler_machinery import register_pass
from numba.core.lowering import Lower
from numba.core.typed_passes import NativeLowering
from numba.np.arrayobj import load_item, store_item


class LeanLower(Lower):
    def _find_singly_assigned_variable(self) -> None:
        """These need no memory. Numba finds only those that never leave their block."""
        self._singly_assigned_vars = plain_values(self.func_ir.blocks)
        self._blk_local_varmap: dict[str, Any] = {}

    @functools.cached_property
    def latches(self) -> list[Any]:
        """The blocks that go back to the start of a loop."""
        blocks = self.func_ir.blocks.items()
        return [b for n, b in blocks if any(label <= n for label in b.terminator.get_targets())]

    def lower_function_body(self) -> Any:
        entry = super().lower_function_body()
        tell_words_from_items(self.function)
        return entry

    def lower_block(self, block: Any) -> None:
        super().lower_block(block)
        if any(block is latch for latch in self.latches) and not self.flags.fastmath:
            self.builder.block.terminator.set_metadata("llvm.loop", not_unrolled(self.module))

    def alloca_lltype(self, name: str, kind: Any, datamodel: Any = None) -> Any:
        return cgutils.alloca_once(self.builder, kind)

    def _lower_call_normal(self, function: Any, expr: Any, signature: Any) -> Any:
        if getattr(function, "typing_key", None) is len and is_array(signature.args[0]):
            return self.size(expr.args[0], 0)
        plain = not isinstance(signature.return_type, types.Optional)
        if not (isinstance(function, types.Dispatcher) and plain):
            return super()._lower_call_normal(function, expr, signature)
        values = self.fold_call_args(function, signature, expr.args, expr.vararg, expr.kws)
        return self.call_part(function.dispatcher.overloads[signature.args], values)

    def call_part(self, part: Any, values: list[Any]) -> Any:
        """A kernel catches nothing, so the part may put an exception straight in the caller's."""
        builder = self.builder
        context = self.context
        names = part.fndesc
        self.library.add_linking_library(part.library)
        callee = context.declare_function(self.module, names)
        result = cgutils.alloca_once(builder, callee.args[0].type.pointee)
        arguments = context.get_arg_packer(names.argtypes).as_arguments(builder, values)
        status = builder.call(callee, [result, self.function.args[1], *arguments])
        with cgutils.if_unlikely(builder, cgutils.is_not_null(builder, status)):
            builder.ret(status)
        return context.get_returned_value(builder, names.restype, builder.load(result))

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
        kind = self.typeof(variable.name)
        builder = self.builder
        if not self.is_item(kind, self.typeof(index.name)):
            return None
        array = self.loadvar(variable.name)
        model = self.context.data_model_manager[kind]
        offset = None
        for axis, (place, signed) in enumerate(self.places(index)):
            size = self.size(variable, axis)
            if signed:  # a negative index counts from the end
                negative = builder.icmp_signed("<", place, place.type(0))
                place = builder.select(negative, builder.add(place, size), place)
            offset = place if offset is None else builder.add(builder.mul(offset, size), place)
        return builder.gep(model.get(builder, array, "data"), [offset])

    def size(self, array: Any, axis: int) -> Any:
        shape = self.context.data_model_manager[self.typeof(array.name)].get_field_position("shape")
        return self.builder.extract_value(self.loadvar(array.name), [shape, axis])

    def is_item(self, array: Any, index: Any) -> bool:
        axes = index if isinstance(index, types.BaseTuple) else [index]
        return (
            is_array(array)
            and (array.layout, array.ndim) == ("C", len(axes))
            and all(isinstance(axis, types.Integer) for axis in axes)
            and not self.context.enable_boundscheck
        )

    def places(self, index: Any) -> list[tuple[Any, bool]]:
        """For each axis, the index as a whole word, and whether it may be negative."""
        kind = self.typeof(index.name)
        value = self.loadvar(index.name)
        axes = [(value, kind)]
        if isinstance(kind, types.BaseTuple):
            axes = [(self.builder.extract_value(value, k), axis) for k, axis in enumerate(kind)]
        return [
            (self.context.cast(self.builder, place, axis, types.intp), may_be_negative(axis))
            for place, axis in axes
        ]


def plain_values(blocks: dict[int, Any]) -> set[str]:
    """The variables that are assigned once, and surely before every use."""
    made = [(a.target.name, n) for n, block in blocks.items() for a in block.find_insts(ir.Assign)]
    home = dict(made)
    times = Counter(name for name, _ in made)
    plain: set[str] = {name for name in times if times[name] == 1} - must_use_alloca(blocks)
    dominators = compute_cfg_from_blocks(blocks).dominators()
    for label, used in compute_use_defs(blocks).usemap.items():
        earlier = {other for other in dominators.get(label, ()) if other < label}
        plain -= {name for name in used if home.get(name) not in earlier}
    return plain


def not_unrolled(module: Any) -> Any:
    """Unrolling loops of unknown length takes a fifth of LLVM's time, and gains next to nothing."""
    hint = module.add_metadata(["llvm.loop.unroll.runtime.disable"])
    loop = MDValue(module, [], name=str(len(module.metadata)))
    loop.operands = loop, hint  # a loop's node names itself first
    return loop


def tell_words_from_items(function: Any) -> None:
    """Type-based alias analysis. Writing into an array cannot change a record, so a loop need not
    read the record's fields again each time round."""
    module = function.module
    zero = IntType(64)(0)
    root = module.add_metadata(["newtonia"])
    kinds = [module.add_metadata([name, root, zero]) for name in ("item", "word")]
    tags = [module.add_metadata([kind, kind, zero]) for kind in kinds]
    for block in function.blocks:
        for access in block.instructions:
            if isinstance(access, LoadInstr | StoreInstr):
                access.set_metadata("tbaa", tags[hasattr(access.operands[-1], "is_word")])


def is_array(kind: Any) -> bool:
    return isinstance(kind, types.Array) and kind.ndim > 0


def may_be_negative(index: Any) -> bool:
    return bool(index.signed and getattr(index, "literal_value", -1) < 0)


@register_pass(mutates_CFG=True, analysis_only=False)
class LeanLowering(NativeLowering):
    _name = "newtonia_lowering"
    lowering_class = LeanLower

    def run_pass(self, state: Any) -> Any:
        state.targetctx.enable_nrt = False  # records keep the arrays alive, so nothing is counted
        return super().run_pass(state)
