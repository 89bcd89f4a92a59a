"""Quicker type inference. Numba tries every rule for `+` afresh, several times for each `+`."""

import functools
import operator
from typing import Any, ClassVar

from numba import types
from numba.core import typing
from numba.core.typing.templates import AbstractTemplate
from numba.cpython.builtins import do_minmax
from numba.extending import lower_builtin, models, register_model


class RememberingFunction(types.Function):
    def __init__(self, templates: Any) -> None:
        super().__init__(templates)
        self.answers: dict[Any, Any] = {}

    def get_call_type(self, context: Any, arguments: Any, keywords: Any) -> Any:
        key = tuple(arguments), tuple(dict(keywords).items())
        if key in self.answers:
            return self.answers[key]
        signature = super().get_call_type(context, arguments, keywords)
        # Any other implementation is compiled, with the options of whoever calls it.
        if self.get_impl_key(signature) is self.typing_key:
            self.answers[key] = signature
        return signature


register_model(RememberingFunction)(models.OpaqueModel)


class Extreme(AbstractTemplate):
    """Numba's own `min` or `max` of numbers, but with no function compiled for each call."""

    metadata: ClassVar[dict[str, str]] = {"target": "cpu"}  # so it is tried before Numba's rules

    def generic(self, numbers: Any, keywords: Any) -> Any:
        if len(numbers) > 1 and all(isinstance(number, types.Number) for number in numbers):
            return self.context.unify_types(*numbers)(*numbers)
        return None


def extreme(function: Any, comparison: Any) -> Any:
    @lower_builtin(function, types.Number, types.Number, types.VarArg(types.Number))
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return do_minmax(context, builder, signature.args, values, comparison)

    return (type("Extreme", (Extreme,), {"key": function}),)


EXTREMES = {min: extreme(min, operator.lt), max: extreme(max, operator.gt)}


class RememberingContext(typing.Context):
    def _lookup_global(self, value: Any) -> Any:
        found = super()._lookup_global(value)
        if type(found) is not types.Function:
            return found
        return remembering_function(found)


@functools.cache
def remembering_function(function: Any) -> Any:
    return RememberingFunction(EXTREMES.get(function.typing_key, ()) + function.templates)


@functools.cache
def remembering(context: Any) -> Any:
    """Another face of Numba's typing context, which shares all that this one learns."""
    twin = object.__new__(RememberingContext)
    twin.__dict__ = context.__dict__
    return twin
