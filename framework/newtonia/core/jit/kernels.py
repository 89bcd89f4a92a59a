"""`@kernel`: compile a function on first use, and keep the result on disk."""

import functools
import hashlib
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, overload

import numba
from numba.core.caching import FunctionCache, NullCache
from numba.core.sigutils import normalize_signature

from newtonia.core.base.package import PACKAGE
from newtonia.core.jit.parts import Kernel

F = TypeVar("F", bound=Callable[..., Any])

IMPORT = re.compile(rb"^from newtonia\.([\w.]+) import (\([^)]*\)|.*)", re.MULTILINE)


@overload
def kernel(function: F, /) -> F: ...
@overload
def kernel(*, inline: bool = False, **options: Any) -> Callable[[F], F]: ...
def kernel(function: Any = None, /, *, inline: bool = False, **options: Any) -> Any:
    """Compile with Numba. `inline` suits tiny helpers; other options are those of `numba.njit`."""
    if function is None:
        return functools.partial(kernel, inline=inline, **options)
    if numba.config.DISABLE_JIT:
        return function
    options |= {"error_model": "numpy", "forceinline": inline, "no_cfunc_wrapper": True}
    dispatcher = Kernel(function, targetoptions={"nopython": True, **options})
    dispatcher._cache = DiskCache(function)
    return dispatcher


def as_python(function: F) -> F:
    """A kernel's plain function, for a call from Python that is not worth compiling."""
    return getattr(function, "py_func", function)


class DiskCache(NullCache):
    """Numba's cache, opened on first use and keyed on every source file that a kernel can reach.

    Numba alone looks at the kernel's own file, and so misses a change in one that it calls.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function

    @functools.cached_property
    def files(self) -> Any:
        try:
            cache = FunctionCache(self.function)
        except RuntimeError:  # no folder is writable, so compile in every process
            return NullCache()
        source = Path(self.function.__code__.co_filename)
        cache._cache_file._source_stamp = fingerprint(source), numba.config.BOUNDSCHECK
        return cache

    def load_overload(self, signature: Any, context: Any) -> Any:
        found = self.files.load_overload(signature, context)
        # Two processes that compile at once can file different signatures under one name.
        if found is None or found.signature.args != normalize_signature(signature)[0]:
            announce_compiling()
            return None
        return found

    def save_overload(self, signature: Any, result: Any) -> None:
        self.files.save_overload(signature, result)


@functools.cache
def announce_compiling() -> None:
    print("Newtonia is compiling what this scene needs. Later runs start at once.", file=sys.stderr)


@functools.cache
def fingerprint(source: Path) -> str:
    """A hash of this file and of all that it imports from Newtonia, at any depth."""
    reached, waiting = set(), [source]
    while waiting:
        if (path := waiting.pop()) not in reached:
            reached.add(path)
            waiting += read_source(path)[1]
    return hashlib.sha256(b"".join(sorted(read_source(path)[0] for path in reached))).hexdigest()


@functools.cache
def read_source(path: Path) -> tuple[bytes, list[Path]]:
    """A file's hash, and the files that it imports."""
    text = path.read_bytes()
    imported = []
    for module, names in IMPORT.findall(text):
        stem = PACKAGE.joinpath(*module.decode().split("."))
        imported += [stem.with_suffix(".py"), stem / "__init__.py"]
        imported += [stem / f"{name}.py" for name in re.findall(r"\w+", names.decode())]
    return hashlib.sha256(text).digest(), [file for file in imported if file.is_file()]
