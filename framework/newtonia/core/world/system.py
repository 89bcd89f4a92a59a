"""The base of every system, and the stages of a step."""

import enum
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar, dataclass_transform

import attrs
import esper

from newtonia.core.base.checks import unknown_field

if TYPE_CHECKING:
    from newtonia.core.plan.plan import Plan
    from newtonia.core.world.world import World

S = TypeVar("S", bound=type)


class Stage(enum.IntEnum):
    """The parts of a step, in order. Drawing happens between steps, and only reads."""

    FORCES = enum.auto()
    INTEGRATION = enum.auto()
    JOINTS = enum.auto()
    ROTATION = enum.auto()
    CONTACTS = enum.auto()
    RULES = enum.auto()
    DRAWING = enum.auto()


class System(esper.Processor):
    """Acts on a world. Write `process(self, dt)` for a rule that runs after each step."""

    if TYPE_CHECKING:  # kept out of the annotations, where attrs would take it for a field
        world: "World"

    _stage: ClassVar[Stage] = Stage.RULES
    _single: ClassVar[bool] = False  # a second one in a world would contradict the first

    def process(self, dt: float) -> None:
        """Run once after each step, which lasted `dt`. Spawning and destroying are safe here."""

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "world"}

    def _prepare(self, plan: "Plan") -> None:
        """Add this system's kernels to the compiled step. Called whenever the scene changes."""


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

    made.__setattr__ = assign_known
    return cls
