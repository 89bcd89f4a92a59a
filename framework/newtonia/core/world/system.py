"""`System`, the base class of everything that acts on a world, and `@settings` for its fields."""

import functools
from typing import TYPE_CHECKING, Any, TypeVar, dataclass_transform

import attrs

from newtonia.core.base.checks import unknown_field
from newtonia.core.base.errors import WrongArguments, suggestion
from newtonia.core.plan.base_system import BaseSystem
from newtonia.core.world.world import World

S = TypeVar("S", bound=type)


class System(BaseSystem):
    """Acts on a world. Write `process(self, dt)` for a rule that runs after each step."""

    if TYPE_CHECKING:  # kept out of the annotations, where attrs would take it for a field
        world: World


@dataclass_transform(eq_default=False, field_specifiers=(attrs.field,))
def settings(cls: S) -> S:
    """Make a system an attrs class that refuses to have a misspelt field assigned."""
    made: Any = attrs.define(cls, slots=False, eq=False)
    assign = made.__setattr__
    known = {*attrs.fields_dict(made), "world", "priority"}

    def assign_known(self: Any, name: str, value: Any) -> None:
        if type(self) is made and name not in known and not name.startswith("_"):
            raise unknown_field(self, name)
        assign(self, name, value)

    @functools.wraps(start := made.__init__)
    def start_known(self: Any, *values: Any, **named: Any) -> None:
        for name in sorted(named.keys() - known):
            remedy = getattr(made, "_instead", {}).get(name)
            remedy = remedy or suggestion(name, attrs.fields_dict(made))
            raise WrongArguments(f"{made.__name__} has no setting {name!r}. {remedy}")
        start(self, *values, **named)

    made.__setattr__ = assign_known
    made.__init__ = start_known
    return cls
