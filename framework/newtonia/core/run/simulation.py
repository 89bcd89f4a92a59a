"""The working parts of one world, joined together: its store, systems, engine and stepper."""

import esper

from newtonia.core.base.errors import NotFound, SceneError
from newtonia.core.ecs.store import Owner, Store
from newtonia.core.plan.base_system import attach, is_compiled
from newtonia.core.plan.system_checks import require_system
from newtonia.core.run.engine import Engine
from newtonia.core.run.events import Events
from newtonia.core.run.rules import Rules
from newtonia.core.run.stepper import Stepper


class Simulation:
    def __init__(self, world: Owner, lineage: str) -> None:
        self.lineage = lineage  # shared with copies, whose entities correspond
        self.store = Store(world)
        self.systems: list[esper.Processor] = []  # the engine holds this very list
        self.engine = Engine(self.store, self.systems)
        self.events = Events()
        self.rules = Rules(self.store)
        self.stepper = Stepper(self.engine, self.events, self.rules)
        self.kept: object = None  # by `restore`, if this is a copy that a world has gone back to

    def add(self, given: object) -> None:
        system = require_system(given)
        kind = type(system)
        name = type(system).__name__
        if any(present is system for present in self.systems):
            raise SceneError(f"This {name} is in the world already. Make a second one instead.")
        if getattr(system, "_single", False) and any(type(s) is kind for s in self.systems):
            raise SceneError(f"A world has one {name}. Change it through world.system({name}).")
        if is_compiled(system):
            self.engine.outdate()
        attach(system, self.store.world)
        self.systems.append(system)
        self.rules.systems_changed(self.systems)

    def remove(self, system: esper.Processor) -> None:
        if not any(present is system for present in self.systems):
            raise NotFound(f"This {type(system).__name__} is not in the world.")
        if is_compiled(system):
            self.engine.outdate()
        self.systems[:] = [present for present in self.systems if present is not system]
        self.rules.systems_changed(self.systems)
