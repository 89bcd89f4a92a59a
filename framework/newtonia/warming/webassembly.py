"""Compiling a kernel for a browser: the same LLVM module as for this machine, aimed at wasm32.

It gets two entries, for Python and for hooks, which core/jit/webassembly.py calls. A record needs
no change, since a 32-bit address is the low half of its word.
"""

import functools
import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from llvmlite import binding as llvm
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.llvm_bindings import create_pass_builder

from newtonia.core.jit import Shape
from newtonia.core.jit.native.cache import Entry, cache_folders, digest
from newtonia.core.jit.native.kernels import Arguments, Kernel
from newtonia.core.jit.native.machine_code import BODY, MachineCode, link
from newtonia.core.jit.native.processors import Processor
from newtonia.core.jit.native.records import WORD, RecordType, read_array, word_at
from newtonia.core.jit.native.sources import fingerprint
from newtonia.core.jit.native.vec import VEC
from newtonia.core.jit.webassembly import FIRST_ARGUMENT, RESULT_WORDS, Form, Kind, key_of

TRIPLE = "wasm32-unknown-emscripten"
WASM = Processor("generic", "+simd128")
MISMATCH = b"_bitcast_invalid"  # in the name of a trap that LLVM silently puts in such a call
THIS_FILE = hashlib.sha256(Path(__file__).read_bytes()).hexdigest()
SORTS = {VEC: "Vec", types.float64: "float64", types.int64: "int64", types.boolean: "bool"}


def entry_of(kernel: Kernel, arguments: Arguments) -> Entry:
    function = kernel.py_func
    return Entry(function, arguments, digest(fingerprint(function), THIS_FILE, FIRST_ARGUMENT))


def find(kernel: Kernel, arguments: Arguments) -> MachineCode | None:
    entry = entry_of(kernel, arguments)
    return next(filter(None, (entry.read(folder, WASM) for folder in cache_folders())), None)


def build(kernel: Kernel, arguments: Arguments) -> MachineCode:
    """Its signature is a `Form`."""
    part = kernel.translate(arguments)
    symbol = f"{kernel.__name__}_{digest(key_of(kernel.py_func), str(arguments))[:8]}"
    results = [SORTS[types.unliteral(kind)] for kind in members(part.signature.return_type)]
    form = Form(symbol, [kind_of(argument) for argument in arguments], results)
    module = link(part, releases_lock=False)
    module.link_in(llvm.parse_assembly(str(entries(part, form))))
    for value in (*module.functions, *module.global_variables):
        if not (value.is_declaration or value.name.startswith(symbol)):
            value.linkage = "internal"
    machine = target_machine()
    module.triple = TRIPLE
    module.data_layout = str(machine.target_data)
    builder = create_pass_builder(machine, 3, True, False)
    builder.getModulePassManager().run(module, builder)
    object_file = bytes(machine.emit_object(module))
    if MISMATCH in object_file:
        raise TypeError(f"{kernel.__name__} calls a function with the wrong types")
    return MachineCode(form, [], object_file)


@functools.cache
def target_machine() -> Any:
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    return llvm.Target.from_triple(TRIPLE).create_target_machine(
        cpu=WASM.name, features=WASM.features, opt=3, reloc="pic", codemodel="default"
    )


def kind_of(argument: Any) -> Kind:
    if isinstance(argument, types.Array):
        return Kind("array", str(argument.dtype), argument.ndim)
    if isinstance(argument, RecordType):
        return Kind("record", argument.name.rpartition("_")[0])
    return Kind(SORTS[argument])


def members(result: Any) -> list[Any]:
    if isinstance(result, types.BaseTuple):
        return list(result)
    return [] if result == types.none else [result]


def entries(part: Any, form: Form) -> Any:
    signature = part.signature
    module = ir.Module()
    kind = part.target_context.call_conv.get_function_type(signature.return_type, signature.args)
    body = ir.Function(module, kind, BODY)
    add_entry_for_python(part, body, f"{form.symbol}_call")
    sorts = [kind.sort for kind in form.arguments]
    is_hook = sorts in (["record"] * 2, ["record", "record", "float64"])
    if is_hook and form.results in ([], ["float64"]):
        add_entry_for_hooks(part, body, f"{form.symbol}_hook")
    return module


def add_entry_for_hooks(part: Any, body: Any, name: str) -> None:
    """It takes a dt, whether or not the kernel does."""
    arguments = (*part.signature.args[:2], types.float64)
    kind = part.target_context.call_conv.get_function_type(types.float64, arguments)
    entry = ir.Function(body.module, kind, name)
    builder = ir.IRBuilder(entry.append_basic_block())
    result = builder.bitcast(entry.args[0], body.args[0].type)
    builder.ret(builder.call(body, [result, *entry.args[1 : len(body.args)]]))


def add_entry_for_python(part: Any, body: Any, name: str) -> None:
    """A C function of a bytearray of words. It says whether the kernel itself has raised."""
    context = part.target_context
    signature = part.signature
    address = cgutils.voidptr_t
    entry = ir.Function(body.module, ir.FunctionType(address, [address, address]), name)
    builder = ir.IRBuilder(entry.append_basic_block())
    words = call_c(builder, "PyByteArray_AsString", WORD.as_pointer(), entry.args[1])
    values = list(read_arguments(context, builder, words, signature.args))
    status, result = context.call_conv.call_function(
        builder, body, signature.return_type, signature.args, values
    )
    with builder.if_then(status.is_python_exc):
        builder.ret(address(None))
    builder.store(status.excinfoptr, word_at(builder, words, 0, status.excinfoptr.type))
    for word, number in enumerate(numbers_in(builder, signature.return_type, result), start=1):
        assert word <= RESULT_WORDS, f"{name} returns too many numbers"
        builder.store(number, word_at(builder, words, word, number.type))
    failed = builder.zext(status.is_error, WORD)
    builder.ret(call_c(builder, "PyLong_FromLongLong", address, failed))


def call_c(builder: Any, name: str, result: Any, argument: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [argument])


def read_arguments(context: Any, builder: Any, words: Any, arguments: Arguments) -> Iterator[Any]:
    word = FIRST_ARGUMENT
    for kind in arguments:
        if isinstance(kind, types.Array):
            shape = Shape(str(kind.dtype), (None,) * kind.ndim)
            yield read_array(context, builder, words, word, shape)
            word += 1 + kind.ndim
        else:
            yield builder.load(word_at(builder, words, word, context.get_value_type(kind)))
            word += 3 if kind == VEC else 1


def numbers_in(builder: Any, kind: Any, value: Any) -> Iterator[Any]:
    if kind == VEC or isinstance(kind, types.BaseTuple):
        for k, member in enumerate([types.float64] * 3 if kind == VEC else kind):
            yield from numbers_in(builder, member, builder.extract_value(value, k))
    elif kind != types.none:
        yield value
