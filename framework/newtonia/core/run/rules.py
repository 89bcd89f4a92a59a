"""Systems written in Python, which esper runs after each step."""

from typing import TYPE_CHECKING

import esper

from newtonia.core.plan.system_checks import is_rule
from newtonia.core.run.faults import blame
from newtonia.core.world.system import System

if TYPE_CHECKING:
    from newtonia.core.world.world import World


class Turn(esper.Processor):
    """One rule's turn. esper finds processors by class, so each turn gets a class of its own."""

    def __init__(self, rule: esper.Processor, world: "World") -> None:
        self.rule, self.world = rule, world

    def process(self, dt: float) -> None:
        if not any(system is self.rule for system in self.world._systems):
            return  # an earlier rule removed it in this very step
        if isinstance(self.rule, System):
            object.__setattr__(self.rule, "world", self.world)
        try:
            self.rule.process(dt)
        except Exception as error:
            raise blame(type(self.rule).__name__, error, self.world.time) from error
        finally:
            store = self.world._store
            for entity in [store.entities[k] for k in store.esper.deleted_directly(store.entities)]:
                entity.destroy()


class Rules:
    def __init__(self, world: "World") -> None:
        self.world = world
        self.due: list[esper.Processor] = []
        self.registered: list[type[Turn]] = []
        self.outdated = False

    def any(self) -> bool:
        return bool(self.due)

    def systems_changed(self) -> None:
        self.due = [system for system in self.world._systems if is_rule(system)]
        self.outdated = True

    def run(self, dt: float) -> None:
        with self.world._store.esper:
            self.world._store.esper.issue_ids(())
            if self.outdated:
                self.register()
            esper.process(dt)

    def register(self) -> None:
        for turn in self.registered:
            esper.remove_processor(turn)
        self.registered = [type("Turn", (Turn,), {}) for _ in self.due]
        for turn, rule in zip(self.registered, self.due, strict=True):
            esper.add_processor(turn(rule, self.world), rule.priority)
        self.outdated = False
