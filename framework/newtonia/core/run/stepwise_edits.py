"""Warning of a rule that drives something by editing it, step after step.

An edit takes no time, so it passes on no momentum: a rod's anchor that is moved so drags its body
along, but gives it no velocity. Each such component knows a smooth way to do the same.
"""

from typing import Any

from newtonia.core.base.errors import warn
from newtonia.core.ecs.component import detached
from newtonia.core.ecs.entity import Entity

MOST_IN_A_ROW = 3


def smooth_way(entity: Entity, kind: Any) -> str:
    return str(kind._smooth_way(entity))


class StepwiseEdits:
    def __init__(self) -> None:
        self.before: dict[tuple[Entity, type], Any] = {}  # in this step
        self.streaks: dict[tuple[Entity, type], int] = {}

    def note(self, entity: Entity, kind: type) -> None:
        """Just before a rule edits a component that the entity has."""
        if (entity, kind) not in self.before and smooth_way(entity, kind):
            self.before[entity, kind] = detached(entity[kind])

    def review(self, warned: list[str]) -> None:
        """After the rules have run."""
        if not (self.before or self.streaks):
            return
        before = self.before
        self.before = {}
        changed = (key for key, old in before.items() if key[1] in key[0] and key[0][key[1]] != old)
        self.streaks = {key: self.streaks.get(key, 0) + 1 for key in changed}
        for (entity, kind), streak in self.streaks.items():
            if streak == MOST_IN_A_ROW and (key := f"stepwise {kind.__name__}") not in warned:
                warned.append(key)
                warn(
                    f"A rule changes the {kind.__name__} of {entity} step after step. Such jumps "
                    f"pass on no momentum, so the motion is wrong. {smooth_way(entity, kind)}"
                )
