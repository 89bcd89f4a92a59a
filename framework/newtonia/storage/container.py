"""The bytes of a snapshot: a first line, a line of JSON, the arrays, and a checksum."""

import hashlib
import json
import re
from pathlib import Path
from typing import Any

from newtonia.core.base.errors import SceneError
from newtonia.core.base.files import FileError, atomic_write
from newtonia.core.base.tolerances import LARGEST_SNAPSHOT_BYTES

VERSION = 3
FIRST_LINE = re.compile(rb"Newtonia snapshot (\d+)\r?\n")
CHECKSUM_BYTES = 32
LIMIT = f"the limit for a snapshot is {LARGEST_SNAPSHOT_BYTES:,} bytes"


def write(path: Path, document: Any, arrays: bytes | bytearray) -> None:
    text = json.dumps(document, separators=(",", ":"), allow_nan=False)
    body = f"Newtonia snapshot {VERSION}\n{text}\n".encode("ascii") + arrays
    if len(body) + CHECKSUM_BYTES > LARGEST_SNAPSHOT_BYTES:
        raise SceneError(f"This world takes {len(body):,} bytes, and {LIMIT}. Save fewer bodies.")
    with atomic_write(path) as draft:
        draft.write_bytes(body + hashlib.sha256(body).digest())


def read(path: Path) -> tuple[int, Any, memoryview]:
    """The version, the JSON document and the arrays' bytes. What can be refused early is."""
    try:
        with path.open("rb") as file:
            first_line = file.readline(40)
            version = known_version(path, first_line)
            if path.stat().st_size > LARGEST_SNAPSHOT_BYTES:
                raise SceneError(f"{path} is too large: {LIMIT}. It was not written by `save`.")
            text = file.readline()
            rest = memoryview(file.read())
    except OSError as error:
        raise FileError(f"Cannot read {path}: {error.strerror}. Check the name.") from None
    arrays = rest[:-CHECKSUM_BYTES]
    checksum = hashlib.sha256(first_line + text)
    checksum.update(arrays)
    if checksum.digest() != rest[-CHECKSUM_BYTES:]:
        raise SceneError(f"{path} is truncated or damaged. Copy it again, or save it again.")
    return version, json.loads(text), arrays


def known_version(path: Path, first_line: bytes) -> int:
    if not (match := FIRST_LINE.fullmatch(first_line)) or int(match[1]) < 1:
        raise SceneError(f"{path} is not a Newtonia snapshot. `load` opens what `save` wrote.")
    if int(match[1]) > VERSION:
        raise SceneError(
            f"{path} has snapshot version {int(match[1])}, which is newer than this Newtonia's "
            f"{VERSION}. Upgrade Newtonia to open it."
        )
    return int(match[1])
