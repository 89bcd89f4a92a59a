"""The processors that kernels are compiled for: this very one, or portable levels of its family."""

import functools
from typing import Any, NamedTuple

from llvmlite import binding as llvm
from numba.core.registry import cpu_target


class Processor(NamedTuple):
    """In LLVM's terms."""

    name: str
    features: str = ""


# The levels of the x86-64 ABI, each with the features that it adds. The last two widen the vectors.
X86_LEVELS = {
    Processor("x86-64-v2"): "cx16 popcnt sahf sse3 sse4.1 sse4.2 ssse3",
    Processor("x86-64-v3"): "avx avx2 bmi bmi2 f16c fma lzcnt movbe xsave",
    Processor("x86-64-v4", "-prefer-256-bit"): "avx512bw avx512cd avx512dq avx512f avx512vl",
}


@functools.cache
def this_processor() -> Processor:
    """As Numba sees it, so `NUMBA_CPU_NAME` and `NUMBA_CPU_FEATURES` apply."""
    _, name, features = cpu_target.target_context.codegen().magic_tuple()
    return Processor(name, features)


def portable_levels() -> dict[Processor, str]:
    is_x86 = llvm.get_process_triple().startswith("x86_64")
    return X86_LEVELS if is_x86 else {Processor("generic"): ""}


def levels_within(processor: Processor) -> list[Processor]:
    """The portable levels whose code this processor can run, best first."""
    has = set(processor.features.split(","))
    levels = list[Processor]()
    for level, needs in portable_levels().items():
        if not has.issuperset(f"+{feature}" for feature in needs.split()):
            break
        levels.insert(0, level)
    return levels


def target_machine(processor: Processor) -> Any:
    options: dict[str, Any] = {"opt": 3}
    cpu_target.target_context.codegen()._customize_tm_options(options)
    options |= {"cpu": processor.name, "features": processor.features}
    return llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(**options)
