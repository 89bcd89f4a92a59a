"""Events such as `Impact`, and their delivery to the handlers given to `world.on`."""

from collections.abc import Callable
from typing import Any

import attrs
import numpy as np

from newtonia.core.base.errors import SceneError, blame
from newtonia.core.ecs.entity import Entity
from newtonia.core.jit import Floats
from newtonia.core.plan.plan import Plan
from newtonia.core.run.settings_watch import fields_of


@attrs.frozen(eq=False)
class Impact:
    """Two bodies, or a body and a wall (`b` is None), have struck each other.

    The unit `normal` points from b towards a, and `impulse` is the size of the push along it.
    They were approaching at the `speed`.
    """

    a: Entity
    b: Entity | None
    time: float
    point: Floats
    normal: Floats
    impulse: float
    speed: float = 0.0


@attrs.frozen(eq=False)
class Broken:
    """A `Breakable` link has broken at this time. Its entity, `link`, has been destroyed."""

    link: Entity
    time: float


@attrs.frozen(eq=False)
class Entered:
    """A body has begun to overlap a `Sensor`."""

    sensor: Entity
    body: Entity
    time: float


@attrs.frozen(eq=False)
class Left:
    """A body has ceased to overlap a `Sensor`."""

    sensor: Entity
    body: Entity
    time: float


class Events:
    def __init__(self) -> None:
        self.handlers: list[tuple[type, Callable[[Any], object]]] = []
        self.waiting: list[object] = []

    def subscribe(self, kind: type, handler: Callable[[Any], object]) -> None:
        if not isinstance(kind, type):
            raise SceneError(f"`on` takes a class of event, such as Impact, not {kind!r}.")
        if not callable(handler):
            raise SceneError(f"`on` takes a function, not {handler!r}. Leave out its brackets.")
        self.handlers.append((kind, handler))

    def wants(self, kind: type) -> bool:
        return any(issubclass(kind, wanted) for wanted, _ in self.handlers)

    def collect_impacts(self, plan: Plan) -> None:
        state = plan.state
        rows = state.impacts[: state.impact_count if self.wants(Impact) else 0]
        state.impact_count = 0
        for row in rows[np.argsort(rows[:, 0], kind="stable")] if len(rows) else ():
            a = plan.entity(int(row[1]))
            b = plan.entity(int(row[2])) if row[2] >= 0 else None
            self.waiting.append(Impact(a, b, float(row[0]), row[3:6], row[6:9], *row[9:].tolist()))

    def put_in_time_order(self) -> None:
        """Those of the last step. A user's own were emitted before it."""
        self.waiting.sort(
            key=lambda e: e.time if isinstance(e, Impact | Broken | Entered | Left) else 0.0
        )

    def deliver(self, time: float) -> None:
        """An event that a handler emits waits for the next delivery, so this always ends.

        One is dropped as soon as a handler has destroyed an entity that it names.
        """
        events = self.waiting
        self.waiting = []
        named = [living_in(event) for event in events] if self.handlers else []
        for event, entities in zip(events, named, strict=False):
            for kind, handler in list(self.handlers):
                if isinstance(event, kind) and all(entity.alive for entity in entities):
                    try:
                        handler(event)
                    except Exception as error:
                        name = f"the handler {getattr(handler, '__name__', handler)}"
                        raise blame(name, error, time) from error


def living_in(event: object) -> list[Entity]:
    values = event if isinstance(event, tuple) else fields_of(event).values()
    return [value for value in values if isinstance(value, Entity) and value.alive]
