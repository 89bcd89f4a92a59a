"""`Push`: a force that is applied to one body."""

from typing import Any, ClassVar

import numpy as np

from newtonia.components.frames import Point, body_point, rotation_of, world_point
from newtonia.components.links import body as a_body
from newtonia.components.motion import Position
from newtonia.core.base.angles import from_polar
from newtonia.core.base.checks import checked, flag, optional, vector
from newtonia.core.base.errors import SceneError
from newtonia.core.ecs.component import Component, component
from newtonia.core.ecs.entity import Entity, owner_of, store_of
from newtonia.core.ecs.store import Store
from newtonia.core.jit import Floats


def vector_or_function(value: Any, label: str) -> Any:
    if isinstance(value, int | float):
        raise SceneError(
            f"{label} needs a direction. Give ({value:g}, 0), or Push.polar({value:g}, degrees=30)."
        )
    return value if callable(value) else vector(value, label)


@component
class Push(Component):
    """A force on a body: a vector, or a function of the time that gives one.

    It acts `at` a point in the body's frame, or else at its centre. If it `turns`, the force is in
    that frame too, as a thruster's is.

    It is an entity of its own, and needs the system `Pushes`. Its work is booked as supplied.
    """

    body: Entity = checked(a_body)
    force: Any = checked(vector_or_function)
    at: Point | None = checked(optional(vector), None)
    turns: bool = checked(flag, False)

    _needs: ClassVar[str] = "Pushes"

    @staticmethod
    def polar(r: float, degrees: float) -> Floats:
        """The force of this size, in a direction anticlockwise from +x."""
        return np.array([*from_polar(r, degrees, "Push"), 0.0])

    def _anchors(self) -> tuple[Entity, ...]:
        return (self.body,)

    def _admit(self, store: Store, entity: Entity | None) -> None:
        if not self.body.alive:
            raise SceneError(f"A Push cannot act on {self.body}. Test `entity.alive` first.")
        if owner_of(self.body) is not store.world:
            raise SceneError(
                f"A Push cannot act on {self.body}, which is in another world. "
                "In a copy, its counterpart is `copy[entity]`."
            )
        if self.body is entity:
            raise SceneError("A Push is an entity of its own: `world.spawn(Push(...))`.")
        if Position not in self.body:
            raise SceneError(
                f"A Push cannot act on {self.body}, which has no Position. Give it one."
            )


def hand_over_pushes(old: Entity, heir: Entity) -> None:
    """Call it just before destroying `old`. A push at a point goes on acting at that place."""
    for entity in store_of(old).links_to(old):
        if Push in entity:
            push = entity[Push]
            at = body_point(heir, world_point(old, push.at)) if push.at else None
            force = push.force
            if push.turns and not callable(force):
                force = rotation_of(heir).T @ rotation_of(old) @ force
            entity[Push] = Push(heir, force, at, push.turns)
