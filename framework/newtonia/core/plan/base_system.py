"""What the engine asks of every system. `System` adds the `world`, which is unknown here."""

from typing import Any, ClassVar

import esper

from newtonia.core.plan.plan import Plan
from newtonia.core.plan.stages import Stage


class BaseSystem(esper.Processor):
    """Subclasses override these members. Their underscores keep them from users' sight."""

    _stage: ClassVar[Stage] = Stage.RULES
    _single: ClassVar[bool] = False  # a second one in a world would contradict the first

    def process(self, dt: float) -> None:
        """Run once after each step, which lasted `dt`. Spawning and destroying are safe here."""

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "world"}

    def _declare(self, plan: Plan) -> None:
        """Say what the other systems must know before any of them is prepared."""

    def _prepare(self, plan: Plan) -> None:
        """Add this system's kernels to the compiled step. Called whenever the scene changes."""


def stage_of(system: object) -> Stage:
    """A plain esper processor is a rule."""
    return getattr(system, "_stage", Stage.RULES)


def is_rule(system: esper.Processor) -> bool:
    return type(system).process not in (BaseSystem.process, esper.Processor.process)


def is_compiled(system: esper.Processor) -> bool:
    """Whether a system takes part in the compiled step."""
    return isinstance(system, BaseSystem) and type(system)._prepare is not BaseSystem._prepare


def attach(system: object, world: object) -> None:
    """Set `system.world`, on a frozen class too."""
    if isinstance(system, BaseSystem):
        object.__setattr__(system, "world", world)


def prepare_all(systems: list[Any], plan: Plan) -> None:
    is_start = plan.state.time == 0 and len(plan.state.ids) > 0
    plan.is_complete = is_start and not any(map(is_rule, plan.systems))
    for system in systems:
        attach(system, plan.store.world)
        system._declare(plan)
    for system in systems:
        plan.preparing = system
        system._prepare(plan)
