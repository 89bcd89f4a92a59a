"""Writing a file so that it is either whole or untouched."""

import itertools
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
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
        draft.touch(0o600 if target.exists() else 0o666)  # the old file may be private
    except OSError as error:
        remedy = "Choose a folder that exists and that you may write to."
        raise FileError(f"Cannot write {path}: {error.strerror}. {remedy}") from None
    try:
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        replace(target, draft)
    finally:
        draft.unlink(missing_ok=True)


def replace(target: Path, draft: Path) -> None:
    """The new file gets the old one's permissions. If it cannot have its name, it gets another."""
    with suppress(OSError):  # there is no old file, or the disk has no permissions
        shutil.copymode(target, draft)
    try:
        draft.replace(target)
    except OSError as error:
        kept = draft.rename(unused_path(target))
        raise FileError(
            f"Cannot replace {target}: {error.strerror}. Close any program that has it open. "
            f"The new file is {kept.name}, beside it."
        ) from None


def unused_path(path: Path) -> Path:
    """The first free name of a.png, a-2.png, a-3.png and so on."""
    others = (path.with_stem(f"{path.stem}-{n}") for n in itertools.count(2))
    return next(name for name in itertools.chain([path], others) if not name.exists())
