"""Rules: systems with a `process` method in Python, which esper runs after each step."""

from collections.abc import Sequence

import esper

from newtonia.core.base.errors import blame
from newtonia.core.ecs.store import Store
from newtonia.core.plan.base_system import attach, is_rule
from newtonia.core.run.stepwise_edits import StepwiseEdits


class RuleCall(esper.Processor):
    """Runs one rule. esper finds processors by class, so each call gets a class of its own."""

    def __init__(self, rule: esper.Processor, rules: "Rules") -> None:
        self.rule = rule
        self.rules = rules

    def process(self, dt: float) -> None:
        store = self.rules.store
        if not any(rule is self.rule for rule in self.rules.due):
            return  # an earlier rule removed it in this very step
        attach(self.rule, store.world)
        try:
            self.rule.process(dt)
        except Exception as error:
            raise blame(type(self.rule).__name__, error, self.rules.time) from error
        finally:
            for entity in [store.entities[k] for k in store.esper.deleted_directly(store.entities)]:
                entity.destroy()


class Rules:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.time = 0.0
        self.due: list[esper.Processor] = []
        self.registered: list[type[RuleCall]] = []
        self.outdated = False
        self.edits = StepwiseEdits()

    def any(self) -> bool:
        return bool(self.due)

    def systems_changed(self, systems: Sequence[esper.Processor]) -> None:
        self.due = [system for system in systems if is_rule(system)]
        self.outdated = True

    def run(self, dt: float, time: float) -> None:
        """Run each rule once, after a step that lasted `dt` and ended at `time`."""
        self.time = time
        with self.store.esper:
            self.store.esper.refuse_entities()
            if self.outdated:
                self.register()
            self.store.on_edit = self.edits.note
            self.store.quiet.clear()
            try:
                esper.process(dt)
            finally:
                self.store.on_edit = None

    def register(self) -> None:
        for kind in self.registered:
            esper.remove_processor(kind)
        self.registered = [type("RuleCall", (RuleCall,), {}) for _ in self.due]
        for kind, rule in zip(self.registered, self.due, strict=True):
            esper.add_processor(kind(rule, self), rule.priority)
        self.outdated = False
