"""Following the edits of a link's numbers, and of its motor's, in the table of joints."""

import math
from collections.abc import Callable, Collection
from functools import cache, partial
from typing import Any

import numpy as np

from newtonia.components.drives import Motor, setting_of
from newtonia.core.ecs.entity import Entity
from newtonia.core.plan.plan import Plan
from newtonia.systems.driving.schedule import Schedule
from newtonia.systems.islands.assembly import Assembly
from newtonia.systems.joints.joint import UNDRIVEN, Description, Part
from newtonia.systems.joints.linkage import Linkage

NUMBERS = (
    "length",
    "scale",
    "factor",
    "target",
    "restitution",
    "bound",
    "stiffness",
    "damping",
    "ratio",
)
Describe = Callable[[Plan, Any], Description]


def follow_links(plan: Plan, kinds: dict[type, Describe], plain: dict[Entity, Description]) -> None:
    """`plain` has each link's description without its motor."""
    adjuster = Adjuster(plan, plain)
    for kind, describe in kinds.items():
        plan.upkeep.follow_wholly([kind], partial(adjuster.update_links, kind, describe))
    plan.upkeep.follow_wholly([Motor], adjuster.update_motors)


class Adjuster:
    def __init__(self, plan: Plan, plain: dict[Entity, Description]) -> None:
        self.plan = plan
        self.plain = plain
        self.linkage = plan.shared(Linkage)
        self.number_of = cache(
            lambda: {link.entity: k for k, link in enumerate(self.linkage.links)}
        )
        self.motors: dict[int, tuple[Motor, str, float | None, int]] = {}  # by row, as built
        for row in plan.rows(Motor).tolist():
            motor = plan.entity(row)[Motor]
            name, setting = setting_of(motor)
            if not callable(setting):
                self.motors[row] = motor, name, motor.limit, -1

    def joints_of(self, entity: Entity) -> list[tuple[int, Part]]:
        """The place in the table of each of its parts that is there."""
        k = self.number_of()[entity]
        layout = self.linkage.layout
        parts = self.linkage.links[k].description.parts
        places = np.flatnonzero(layout.joints["link"] == k).tolist()
        return [(j, parts[layout.part[j]]) for j in places]

    def update_links(self, kind: type, describe: Describe, rows: Collection[int]) -> bool:
        for row in rows:
            entity = self.plan.entity(row)
            if not self.update_link(entity, describe(self.plan, entity[kind])):
                return False
        layout = self.linkage.layout
        layout.weigh()
        self.plan.shared(Assembly).solver.graph.joint_size[:] = layout.joints["scale"]
        return True

    def update_link(self, entity: Entity, new: Description) -> bool:
        old = self.plain[entity]
        if new.attachments != old.attachments or structure_of(new) != structure_of(old):
            return False
        layout = self.linkage.layout
        has_motor = Motor in entity
        for j, part in self.joints_of(entity):
            if part.drive == UNDRIVEN:
                for name in NUMBERS:
                    layout.joints[name][j] = getattr(new.parts[layout.part[j] - has_motor], name)
        return True

    def update_motors(self, rows: Collection[int]) -> bool:
        constants = self.plan.shared(Schedule).pieces.constants
        for row in rows:
            if row not in self.motors:
                return False
            motor, name, limit, polynomial = self.motors[row]
            value = getattr(motor, name)
            if type(value) is not float:
                return False
            if polynomial < 0 or motor.limit != limit:
                if bool(motor.limit) != bool(limit):
                    return False
                polynomial = self.update_limit(row)
            constants[polynomial] = value
        return True

    def update_limit(self, row: int) -> int:
        """Gives the motor's row among the polynomials."""
        motor, name, *_ = self.motors[row]
        entity = self.plan.entity(row)
        for j, part in self.joints_of(entity):
            if part.drive != UNDRIVEN:
                self.linkage.layout.joints["bound"][j] = motor.limit or 0.0
        polynomial = self.linkage.links[self.number_of()[entity]].description.parts[0].polynomial
        self.motors[row] = motor, name, motor.limit, polynomial
        return polynomial


def structure_of(found: Description) -> list[Part]:
    """Its parts, with only so much of their numbers as the plan depends on."""

    def structure(part: Part) -> Part:
        signs: Any = {name: 0 < abs(getattr(part, name)) < math.inf for name in NUMBERS}
        return part._replace(**{**signs, "target": 0.0, "restitution": 0.0})

    return [structure(part) for part in found.parts]
