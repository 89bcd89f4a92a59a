"""`Runner`: all that the rest of the package asks of a way to run kernels.

This one runs them as plain Python. The others are in native/runner.py and webassembly.py.
"""

from collections.abc import Callable
from typing import Any

from newtonia.core.jit.records import Record

Function = Callable[..., Any]


class Runner:
    compiles = False  # as it goes, and so a user's `@compiled` methods too

    def kernel(self, function: Function, options: dict[str, Any]) -> Function:
        """What stands in the place of a function that is marked `@kernel`."""
        return function

    def prepared(self, function: Function, arguments: tuple[Any, ...]) -> Function:
        """The quickest way to call a kernel with arguments like these."""
        return function

    def address(self, function: Function, data: Record, state: Record) -> int:
        """By which a hook calls a kernel, or 0 if only Python calls it."""
        return 0

    def is_loaded(self, function: Function, data: Record, state: Record) -> bool:
        """Whether its address can be had with no waiting."""
        return True

    def threads(self) -> int:
        """How many may run kernels at once."""
        return 1
