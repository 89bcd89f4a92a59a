"""Shortening compilation: a kernel that another calls is compiled only as part of its caller.

Numba would optimise every function with all that it calls, turn it into machine code, wrap it for
Python and store it, and then do all that again for each caller. A part is only translated.
"""

from typing import Any

from numba import types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.registry import CPUDispatcher


class PartLibrary(JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class PartCompiler(Compiler):
    def __init__(self, typing: Any, target: Any, _: Any, *rest: Any) -> None:
        super().__init__(typing, target, PartLibrary(target.codegen(), "part"), *rest)
        self.state.flags.no_compile = True


class Part(CPUDispatcher):
    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        """A constant argument would otherwise get a compilation of its own."""
        return super().get_call_template([types.unliteral(a) for a in arguments], keywords)

    def add_overload(self, result: Any) -> None:
        result = result._replace(entry_point=object())
        self.targetctx.insert_user_function(result.entry_point, result.fndesc, [result.library])
        self.overloads[tuple(result.signature.args)] = result

    def _make_finalizer(self) -> Any:
        return lambda: None


class Kernel(CPUDispatcher):
    """Python and hooks get the whole kernel; another kernel gets its part."""

    @property
    def _numba_type_(self) -> Any:
        if self.targetoptions.get("parallel"):  # its threads are started by the whole kernel
            return super()._numba_type_
        if "part" not in vars(self):
            options = self.targetoptions | {"no_cpython_wrapper": True}
            self.part = Part(self.py_func, targetoptions=options, pipeline_class=PartCompiler)
        return self.part._numba_type_
