"""Writing a file so that it is either whole or untouched."""

import errno
import functools
import itertools
import os
import re
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from newtonia.core.base.errors import SceneError

IS_WINDOWS = os.name == "nt"
NOT_ON_WINDOWS = re.compile(r'[<>:"|?*\0-\x1f]|^(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)', re.I)
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
DRAFT = ".newtonia-draft-"
LONGEST_NAME = 255  # characters. Windows would refuse a longer one only once the work is done
LONGEST_STEM = 40  # characters, so that a draft's name is not too long where the file's is not
ABANDONED_AFTER = 24 * 3600  # seconds


class FileError(SceneError, OSError):
    """A file cannot be read or written."""


def as_path(path: Any) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise SceneError(f"A file is named by text or a Path, not by {path!r}.")
    return Path(path).expanduser()


@contextmanager
def atomic_write(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Gives a draft's path, with the same suffix. The draft replaces `path` if all goes well."""
    target, draft = begin_draft(as_path(path))
    try:
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        replace(target, draft)
    except OSError as error:
        if error.errno not in NO_ROOM:
            raise
        raise FileError(
            f"Cannot write {path}: {error.strerror}. Make room on that disk, or choose another."
        ) from None
    finally:
        draft.unlink(missing_ok=True)


def require_writable(path: str | os.PathLike[str]) -> None:
    """To be called before long work whose result is to go there."""
    _, draft = begin_draft(as_path(path))
    draft.unlink(missing_ok=True)


def begin_draft(path: Path) -> tuple[Path, Path]:
    """The file that is meant, and its empty draft."""
    if IS_WINDOWS and (found := NOT_ON_WINDOWS.search(path.name)):
        raise FileError(f"Cannot write {path}: Windows allows no {found[0]!r} there. Rename it.")
    if len(path.name) > LONGEST_NAME:
        raise FileError(f"Cannot write {path}: a name has at most {LONGEST_NAME} characters.")
    try:
        if not (obstacle := obstacle_at(path)):
            return path.resolve(), new_draft(path.resolve())
    except OSError as error:
        remedy = "Choose a plain name, in a folder that exists and that you may write to."
        raise FileError(f"Cannot write {path}: {error.strerror}. {remedy}") from None
    raise FileError(f"Cannot write {path}, which is {obstacle}")


def new_draft(target: Path) -> Path:
    remove_abandoned_drafts(target.parent)
    stem = target.stem[:LONGEST_STEM] + DRAFT + secrets.token_hex(4)
    draft = target.with_name(stem + target.suffix)
    draft.touch(0o600 if target.exists() else 0o666)  # the old file may be private
    return draft


@functools.cache
def remove_abandoned_drafts(folder: Path) -> None:
    """Those of killed runs. Their age tells, since a lock would block writing on a shared drive."""
    for draft in folder.glob(f"*{DRAFT}{'[0-9a-f]' * 8}*"):
        with suppress(OSError):  # it is another user's, or has just gone
            if time.time() - draft.stat().st_mtime > ABANDONED_AFTER:
                draft.unlink()


def obstacle_at(path: Path) -> str:
    if not path.exists():
        return ""
    if path.is_dir():
        return "a folder. Add a file name."
    if not path.is_file():
        return "a pipe or a device. Name an ordinary file."
    if not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):  # root may write anywhere
        return "read-only. Choose another name, or allow writing to it."
    return ""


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
