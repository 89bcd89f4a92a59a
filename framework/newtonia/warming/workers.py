"""Compiling the catalogue on all cores, for this machine's cache or for shipping."""

import itertools
import pkgutil
from collections.abc import Callable
from concurrent.futures import as_completed
from functools import partial
from pathlib import Path

import loky

from newtonia.core.base.files import FileError
from newtonia.core.base.progress import progress
from newtonia.core.jit.native.cache import COMPILERS_FILE, Entry, cache_folders, compilers
from newtonia.core.jit.native.kernels import Arguments, Kernel
from newtonia.core.jit.native.processors import levels_within, this_processor
from newtonia.warming import webassembly
from newtonia.warming.catalogue import signatures, whole_kernels

Work = Callable[[Kernel, Arguments], Path | None]
# A process grows by the parts that it has translated. loky would take that for a leak, and warn.
ROOM = {"LOKY_MAX_MEMORY_LEAK_SIZE": "2e9"}


def warm(web: bool = False) -> set[Path]:
    """Compile whatever is neither shipped nor cached. Gives the folders that it went to.

    With `web`, each kernel is compiled for browsers too, from the same translation.
    """

    def is_ready(kernel: Kernel, arguments: Arguments) -> bool:
        native = entry(kernel, arguments).find()
        return bool(native and (not web or webassembly.find(kernel, arguments)))

    missing = [k for k in whole_kernels() if not all(is_ready(k, s) for s in signatures(k))]
    return in_parallel(keep_for_both if web else keep, missing)


def ship(folder: Path, portable: bool) -> None:
    """Write every kernel to this folder: for this processor's level, or for those below it too."""
    in_parallel(partial(write_levels, folder, portable), whole_kernels())
    (folder / COMPILERS_FILE).write_text(compilers(), "ascii")


def entry(kernel: Kernel, arguments: Arguments) -> Entry:
    found = kernel.entry(arguments)
    assert found is not None, "the package's kernels all have source files"
    return found


def keep(kernel: Kernel, arguments: Arguments) -> Path:
    code = kernel.build(arguments, this_processor())
    return kept(entry(kernel, arguments).keep(code, this_processor()))


def keep_for_both(kernel: Kernel, arguments: Arguments) -> Path:
    if not entry(kernel, arguments).find():
        keep(kernel, arguments)
    code = webassembly.find(kernel, arguments) or webassembly.build(kernel, arguments)
    return kept(webassembly.entry_of(kernel, arguments).keep(code, webassembly.WASM))


def kept(folder: Path | None) -> Path:
    if folder:
        return folder
    raise FileError(
        f"Cannot write to {' or '.join(map(str, cache_folders()))}. "
        "Make room there, or set NUMBA_CACHE_DIR to a folder that you may write to."
    )


def write_levels(folder: Path, portable: bool, kernel: Kernel, arguments: Arguments) -> None:
    """The best level comes first. AVX-512 counts only if the kernel gains from it."""
    levels = levels_within(this_processor())
    useful = levels if kernel.is_wide(arguments) else levels[-2:]
    for level in useful if portable else useful[:1]:
        entry(kernel, arguments).write(kernel.build(arguments, level), folder, level)


def in_parallel(work: Work, kernels: list[Kernel]) -> set[Path]:
    """A file's kernels go to one process, which then translates their common parts once."""
    files = itertools.groupby(kernels, key=lambda kernel: kernel.__module__)
    batches = [[f"{module}:{k.__name__}" for k in members] for module, members in files]
    folders: set[Path | None] = set()
    pool = loky.ProcessPoolExecutor(max(1, min(loky.cpu_count(), len(batches))), env=ROOM)
    try:
        with progress("Compiling") as report:
            futures = [pool.submit(work_through, work, batch) for batch in batches]
            for done, future in enumerate(as_completed(futures), start=1):
                folders.update(future.result())
                report(done / len(futures))
    finally:
        pool.shutdown(kill_workers=True)
    return {folder for folder in folders if folder}


def work_through(work: Work, names: list[str]) -> list[Path | None]:
    kernels = map(pkgutil.resolve_name, names)
    return [work(kernel, arguments) for kernel in kernels for arguments in signatures(kernel)]
