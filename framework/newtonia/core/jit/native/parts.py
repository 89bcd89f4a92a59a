"""Translating a kernel to LLVM's language, as a part to be linked into whole kernels.

Numba would optimise every function with all that it calls, turn it into machine code and wrap it
for Python, and then do all that again for each caller. A part is only translated, and only once.
"""

from typing import Any

from llvmlite import binding as llvm
from numba import types
from numba.core import typed_passes, untyped_passes
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, DefaultPassBuilder
from numba.core.compiler_machinery import PassManager
from numba.core.registry import CPUDispatcher

from newtonia.core.jit.native.lowering import LeanLowering
from newtonia.core.jit.native.resolving import remembering

# These serve closures, whole-array arithmetic and reference counts, which kernels do without.
NEEDLESS = (
    untyped_passes.WithLifting,
    untyped_passes.InlineClosureLikes,
    untyped_passes.MakeFunctionToJitFunction,
    untyped_passes.InlineInlinables,
    untyped_passes.FindLiterallyCalls,
    untyped_passes.LiteralUnroll,
    typed_passes.NopythonRewrites,
    typed_passes.IRLegalization,
    typed_passes.AnnotateTypes,
    typed_passes.DumpParforDiagnostics,
)


class PartLibrary(JITCodeLibrary):
    """Holds its own function alone, and gathers those that it calls only when asked."""

    is_fast = False  # it was translated with `fastmath`

    def add_ir_module(self, module: Any) -> None:
        parsed = llvm.parse_assembly(str(module))
        for function in parsed.functions:
            if not function.is_declaration and function.linkage == llvm.Linkage.external:
                function.linkage = "weak_odr"  # so that it may be linked in twice
        self._final_module.link_in(parsed)

    def finalize(self) -> None:
        self._finalized = True

    def parts(self) -> list["PartLibrary"]:
        """This one, and those that it calls at any depth."""
        found = [self]
        for part in found:
            called = dict.fromkeys(part._linking_libraries)
            found += [new for new in called if isinstance(new, PartLibrary) and new not in found]
        return found

    def _get_module_for_linking(self) -> Any:
        parts = self.parts()
        whole = self._final_module.clone()
        for part in parts[1:]:
            whole.link_in(part._final_module, preserve=True)
        # Numba's own come last, since of those only what is called by then is taken.
        for library in dict.fromkeys(other for part in parts for other in part._linking_libraries):
            if not isinstance(library, PartLibrary):
                whole.link_in(library._get_module_for_linking(), preserve=True)
        return whole


class PartCompiler(Compiler):
    def __init__(self, typing: Any, target: Any, _: Any, *rest: Any) -> None:
        super().__init__(typing, target, PartLibrary(target.codegen(), "part"), *rest)
        state = self.state
        state.flags.no_compile = True
        state.library.is_fast = bool(state.flags.fastmath)
        state.targetctx.enable_nrt = True  # until lowering, or a part could return no array
        state.typingctx = state.targetctx.typing_context = remembering(typing)

    def define_pipelines(self) -> list[Any]:
        pipeline = PassManager("kernel")
        for step, purpose in DefaultPassBuilder.define_nopython_pipeline(self.state).passes:
            if step not in NEEDLESS:
                lowers = step is typed_passes.NativeLowering
                pipeline.add_pass(LeanLowering if lowers else step, purpose)
        pipeline.finalize()
        return [pipeline]


class NoaliasCompiler(PartCompiler):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.state.flags.noalias = True


class Part(CPUDispatcher):
    def __init__(self, function: Any, options: dict[str, Any]) -> None:
        wrappers = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
        options = {"nopython": True, "error_model": "numpy", "_nrt": False, **wrappers, **options}
        compiler = NoaliasCompiler if options.pop("noalias", False) else PartCompiler
        super().__init__(function, targetoptions=options, pipeline_class=compiler)

    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        """A constant argument would otherwise get a compilation of its own."""
        return super().get_call_template([types.unliteral(a) for a in arguments], keywords)

    def add_overload(self, result: Any) -> None:
        result = result._replace(entry_point=object())
        self.targetctx.insert_user_function(result.entry_point, result.fndesc, [result.library])
        self.overloads[tuple(result.signature.args)] = result

    def _make_finalizer(self) -> Any:
        return lambda: None
