"""A fingerprint of all the source that a kernel can reach.

Numba looks at a function's own file alone, and so misses a change in one that it calls.
"""

import functools
import hashlib
import re
from pathlib import Path

from newtonia.core.base.package import PACKAGE

IMPORT = re.compile(rb"^from newtonia\.([\w.]+) import (\([^)]*\)|.*)", re.MULTILINE)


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
