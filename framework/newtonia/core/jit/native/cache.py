"""Machine code on disk: that shipped with the package, and that compiled here.

Each entry is one file, which starts with a checksum of its contents and of all that they were made
from. So a file that is outdated, damaged, or half written by another process is merely a miss.
"""

import hashlib
import pickle
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import llvmlite
import numba
from llvmlite import binding as llvm
from numba.misc.appdirs import user_cache_dir

from newtonia.core.base.package import PACKAGE
from newtonia.core.jit.native.machine_code import MachineCode
from newtonia.core.jit.native.processors import Processor, levels_within, this_processor

SHIPPED = PACKAGE / "shipped"
COMPILERS_FILE = "compilers.txt"  # among the shipped kernels
CHECKSUM_BYTES = 32


def digest(*things: object) -> str:
    return hashlib.sha256(repr(things).encode()).hexdigest()[:16]


def platform_name() -> str:
    """LLVM's triple, less the version that it ends in on macOS, which each update changes."""
    return re.sub(r"(darwin|macosx?)[\d.]+$", r"\1", llvm.get_process_triple())


def compilers() -> str:
    return f"numba=={numba.__version__} llvmlite=={llvmlite.__version__}"


def why_not_shipped() -> str:
    """A sentence or two, if the shipped kernels cannot be used with the libraries that are here."""
    with suppress(OSError):
        if (needed := (SHIPPED / COMPILERS_FILE).read_text("ascii")) != compilers():
            return (
                f" The kernels that came with it need {needed}, and here are {compilers()}. "
                "Install those versions, or run `newtonia warm`."
            )
    return ""


def cache_folders() -> list[Path]:
    """Where compiled kernels are kept, in order of preference."""
    own = f"kernels-{digest(str(PACKAGE))}"  # so that two installations do not evict each other's
    if numba.config.CACHE_DIR:
        return [Path(numba.config.CACHE_DIR, own)]
    return [PACKAGE / "__pycache__" / "kernels", Path(user_cache_dir("newtonia", False), own)]


class Entry:
    """One kernel with one signature, made from source with this fingerprint."""

    def __init__(self, function: Any, arguments: tuple[Any, ...], fingerprint: str) -> None:
        self.name = function.__name__
        settings = numba.config
        self.identity = (
            (function.__module__, function.__qualname__, str(arguments)),
            (sys.implementation.cache_tag, platform_name()),
            (settings.BOUNDSCHECK, int(settings.OPT), settings.DEBUGINFO_DEFAULT),
            (settings.LOOP_VECTORIZE, settings.SLP_VECTORIZE),
        )
        self.origin = fingerprint, compilers()

    def path(self, folder: Path, processor: Processor) -> Path:
        return folder / f"{self.name}-{digest(self.identity, processor)}.kernel"

    def checksum(self, processor: Processor, contents: bytes) -> bytes:
        key = digest(self.identity, self.origin, processor)
        return hashlib.sha256(key.encode() + contents).digest()

    def places(self) -> Iterator[tuple[Path, Processor]]:
        """Shipped code comes first, so that what happens to be cached cannot change a bit."""
        yield from ((SHIPPED, level) for level in levels_within(this_processor()))
        yield from ((folder, this_processor()) for folder in cache_folders())

    def find(self) -> MachineCode | None:
        return next(filter(None, (self.read(*place) for place in self.places())), None)

    def read(self, folder: Path, processor: Processor) -> MachineCode | None:
        with suppress(OSError):
            whole = self.path(folder, processor).read_bytes()
            checksum = whole[:CHECKSUM_BYTES]
            contents = whole[CHECKSUM_BYTES:]
            if checksum == self.checksum(processor, contents):
                return MachineCode(*pickle.loads(contents))
        return None

    def write(self, code: MachineCode, folder: Path, processor: Processor) -> None:
        contents = pickle.dumps(tuple(code))
        folder.mkdir(parents=True, exist_ok=True)
        self.path(folder, processor).write_bytes(self.checksum(processor, contents) + contents)

    def keep(self, code: MachineCode, processor: Processor) -> Path | None:
        """Write to the first folder that takes it. If none does, the next process compiles too."""
        for folder in cache_folders():
            with suppress(OSError):
                self.write(code, folder, processor)
                return folder
        return None
