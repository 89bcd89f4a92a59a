"""`newtonia warm`: compiling ahead, so that no scene waits."""

import numba

from newtonia.core.base.errors import SceneError
from newtonia.core.base.package import PACKAGE
from newtonia.warming.workers import warm


def warm_and_report(web: bool) -> None:
    if numba.config.DISABLE_JIT:
        raise SceneError("Nothing is compiled while NUMBA_DISABLE_JIT is set. Unset it.")
    for folder in sorted(warm(web)):
        users = "every user" if folder.is_relative_to(PACKAGE) else "whoever has that cache"
        print(f"Compiled into {folder}, for {users}.")
    print("Every kernel is ready.")
