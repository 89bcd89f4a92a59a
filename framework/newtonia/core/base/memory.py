"""Refusing work that the memory cannot hold, before it begins."""

import gc
import mmap
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from newtonia.core.base.errors import OutOfMemory
from newtonia.core.base.tolerances import SPARE_BYTES

# A container's cap, in either version of Linux's control groups. Past it a process is killed.
CAPS = (Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"))
USAGE = Path("/proc/self/statm")


def require_memory(size: float, what: str, remedy: str) -> None:
    """`size` is in bytes, beyond what is in use. A small one is not worth asking about."""
    if size > SPARE_BYTES / 4 and not has_memory(int(size) + SPARE_BYTES):
        raise OutOfMemory(
            f"{what} would take another {size / 1e6:,.0f} MB of memory, which this computer does "
            f"not have to spare. {remedy}"
        )


def has_memory(size: int) -> bool:
    """The system is asked for it. That costs nothing, since no page is touched."""
    try:
        mmap.mmap(-1, size, access=mmap.ACCESS_COPY).close()
    except (OSError, OverflowError):
        return False
    for cap in CAPS:
        with suppress(OSError, ValueError):  # there is no such file, or it says "max"
            resident = int(USAGE.read_bytes().split()[1]) * mmap.PAGESIZE
            return resident + size <= int(cap.read_bytes())
    return True


@contextmanager
def no_garbage_collection() -> Iterator[None]:
    """For making millions of objects, which the collector would go through again and again."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
