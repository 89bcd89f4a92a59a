"""Keeping worlds apart in esper, the ECS library, which has one current world for all."""

import threading
from collections.abc import Collection, Iterable
from typing import Any

import esper

from newtonia.core.base.errors import SceneError

LOCK = threading.RLock()
"""Held while a world is esper's current one, and while a kernel runs."""


class EsperContext:
    """`with context:` makes this esper's current world, and puts the former one back afterwards.

    Between uses the data is held here, not in esper's registry. So a world that the program
    drops is freed, although its components and systems refer back to it.
    """

    def __init__(self) -> None:
        self.name = f"newtonia-{id(self)}"
        self.data: Any = None
        self.former: list[str] = []

    def __enter__(self) -> None:
        LOCK.acquire()
        self.former.append(esper.current_world)
        if esper.current_world != self.name:
            if self.data is not None:
                esper._context_map[self.name] = self.data
            esper.switch_world(self.name)

    def __exit__(self, *_: object) -> None:
        former = self.former.pop()
        if former != self.name:
            esper.switch_world(former)
            self.data = esper._context_map.pop(self.name)
        LOCK.release()

    def refuse_entities(self) -> None:
        """From now on, to whoever calls esper directly."""
        esper._entity_count = NO_IDS  # type: ignore[assignment]

    def create(self, key: int, components: Iterable[Any]) -> dict[type, Any]:
        """An entity with this id. Gives esper's own table of its components."""
        esper._entity_count = iter((key,))  # type: ignore[assignment]
        esper.create_entity(*components)
        self.refuse_entities()
        return esper._entities[key]

    def deleted_directly(self, ids: Collection[int]) -> list[int]:
        """Those of the ids that a processor has passed to `esper.delete_entity`."""
        if not esper._dead_entities and len(esper._entities) == len(ids):
            return []
        gone = [key for key in ids if not esper.entity_exists(key)]
        esper._dead_entities.clear()
        for key in gone:
            esper._entities.setdefault(key, {})
        return gone


def refuse_entity() -> int:
    raise SceneError("esper.create_entity gives a body no place in the physics. Use world.spawn.")


NO_IDS = iter(refuse_entity, None)
