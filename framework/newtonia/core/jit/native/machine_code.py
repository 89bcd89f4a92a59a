"""Linking a kernel's parts, turning them into machine code, and loading that into this process."""

import ctypes
from collections.abc import Callable
from typing import Any, NamedTuple

import numba
from llvmlite import binding as llvm
from numba import _dynfunc
from numba.core.llvm_bindings import create_pass_builder
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys

from newtonia.core.jit.native.parts import PartLibrary
from newtonia.core.jit.native.processors import Processor, target_machine, this_processor

# Each kernel is loaded on its own, so all can export the same names.
BODY = "body"
WRAPPER = "wrapper"
ENVIRONMENT = "environment"


class MachineCode(NamedTuple):
    signature: Any
    constants: list[Any]  # the Python objects that it refers to
    object_file: bytes


class Loaded(NamedTuple):
    signature: Any
    entry_point: Callable[..., Any]  # for Python
    address: int  # for a hook
    objectmode: bool = False


def link(part: Any, releases_lock: bool) -> Any:
    """One LLVM module with this translated part, all that it calls, and a wrapper for Python."""
    context = part.target_context
    names = part.fndesc
    if context.data_model_manager[names.restype].contains_nrt_meminfo():
        raise TypeError(f"{names.qualname} returns an array, so only another kernel may call it")
    library = PartLibrary(context.codegen(), "whole")
    library.add_linking_library(part.library)
    with context.push_code_library(library):
        context.create_cpython_wrapper(
            library, names, part.environment, part.call_helper, release_gil=releases_lock
        )
    module = library._get_module_for_linking()
    exported = {
        names.llvm_func_name: BODY,
        names.llvm_cpython_wrapper_name: WRAPPER,
        names.env_name: ENVIRONMENT,
    }
    for value in (*module.functions, *module.global_variables):
        if value.name in exported:
            value.name = exported[value.name]
            value.linkage = "external"
        elif not value.is_declaration:
            value.linkage = "internal"
    module.verify()
    return module


def emit(module: Any, processor: Processor) -> bytes:
    """Optimise a linked module, which spends it, and give its object file."""
    machine = target_machine(processor)
    settings = numba.config
    builder = create_pass_builder(
        machine, int(settings.OPT), settings.LOOP_VECTORIZE, settings.SLP_VECTORIZE
    )
    builder.getModulePassManager().run(module, builder)
    return bytes(machine.emit_object(module))


def load(code: MachineCode, function: Any) -> Loaded:
    rtsys.initialize(cpu_target.target_context)  # names the helpers that the code calls
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine(this_processor()))
    engine.add_object_file(llvm.ObjectFileRef.from_data(code.object_file))
    engine.finalize_object()
    environment = _dynfunc.Environment(function.__globals__)
    environment.consts.extend(code.constants)
    slot = ctypes.c_void_p.from_address(engine.get_global_value_address(ENVIRONMENT))
    slot.value = id(environment)
    wrapper = engine.get_function_address(WRAPPER)
    entry_point = _dynfunc.make_function(
        _dynfunc, function.__name__, "", wrapper, environment, (engine,)
    )
    return Loaded(code.signature, entry_point, engine.get_function_address(BODY))
