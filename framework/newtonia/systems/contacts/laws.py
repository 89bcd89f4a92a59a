"""Handing users' contact laws to the solvers."""

from collections.abc import Callable
from typing import Any

import numpy as np

from newtonia.core.jit import Flags, Hook, Ints
from newtonia.core.plan.base_system import stage_of
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.stages import Stage
from newtonia.systems.collision.broad_phase import Candidates
from newtonia.systems.collision.narrow_phase import NarrowPhase
from newtonia.systems.contacts.refusals import Refusals, sift
from newtonia.systems.laws.materials import Materials, Questions

Answerer = Callable[[Any], None]  # lowers the answers in a table of questions


class Laws:
    """For `plan.shared`."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.given: dict[str, list[tuple[Ints, Answerer]]] = {}

    def add(self, method: str, system: object, rows: Ints, answerer: Answerer) -> None:
        self.given.setdefault(method, []).append((rows, answerer))
        if not any(stage_of(other) is Stage.CONTACTS for other in self.plan.systems):
            self.plan.warnings.append(
                f"{type(system).__name__} changes contacts, and this world has none. "
                "Add Collision() or WallBounce(...)."
            )

    def bodies_under(self, method: str, count: int) -> Flags:
        flags = np.zeros(count, np.bool_)
        for rows, _ in self.given[method]:
            flags[rows] = True
        return flags

    def asker(self, method: str, questions: Questions) -> Hook:
        def ask() -> None:
            for _, answer in self.given[method]:
                answer(questions.table[: questions.count].view(np.ndarray))

        return Hook.python(ask, self.plan.state)

    def install(self, materials: Materials, near: Candidates, narrow: NarrowPhase) -> None:
        plan = self.plan
        if "restitution" in self.given:
            materials.has_law = self.bodies_under("restitution", len(materials.bounce))
            materials.ask = self.asker("restitution", materials.questions)
        if "touches" in self.given:
            count = len(plan.state.ids)
            refusals = Refusals(
                near=near,
                narrow=narrow,
                applies=self.bodies_under("touches", count),
                questions=Questions(),
                verdicts=np.zeros((0, 3)),
                next_verdicts=np.zeros((0, 3)),
                head=np.zeros(count, np.int64),
            )
            refusals.ask = self.asker("touches", refusals.questions)
            near.sift = plan.bind(sift, refusals)
            plan.keep("refusals", refusals, "verdicts", "count", inherit=True)
