"""Writing a file so that it is either whole or untouched."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from newtonia.core.base.errors import SceneError


class FileError(SceneError, OSError):
    """A file cannot be read or written."""


def as_path(path: Any) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise SceneError(f"A file is named by text or a Path, not by {path!r}.")
    return Path(path).expanduser()


@contextmanager
def atomic_write(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Gives a draft's path, with the same suffix. The draft replaces `path` if all goes well."""
    target = as_path(path).resolve()
    if target.is_dir():
        raise FileError(f"Cannot write {path}, which is a folder. Add a file name.")
    draft = target.with_name(f".draft-{secrets.token_hex(4)}{target.suffix}")
    try:
        draft.touch()
    except OSError as error:
        remedy = "Choose a folder that exists and that you may write to."
        raise FileError(f"Cannot write {path}: {error.strerror}. {remedy}") from None
    try:
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
