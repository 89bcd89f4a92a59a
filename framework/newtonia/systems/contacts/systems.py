"""The three contact systems. They hold settings; `setup` turns those into one solver."""

from typing import Any, ClassVar

from newtonia.components.drives import Conveyor
from newtonia.core.base.checks import checked, fraction, not_negative, number, optional
from newtonia.core.base.errors import SceneError
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.stages import Stage
from newtonia.core.world.system import System, settings
from newtonia.systems.contacts.setup import Setup

OPPOSITE_WALLS = (("left", "right"), ("bottom", "top"), ("back", "front"))


def walls_in_order(walls: Any, field: Any, value: float | None) -> None:
    places = {**vars(walls), field.name: value}
    for low, high in OPPOSITE_WALLS:
        if None not in (places.get(low), places.get(high)) and places[low] >= places[high]:
            raise SceneError(
                f"{type(walls).__name__}.{low} is {places[low]:g} and {high} is {places[high]:g}, "
                f"which leaves no room between them. Make {low} the smaller; y points up."
            )


def static_at_least_kinetic(friction: Any, field: Any, value: float | None) -> None:
    values = {**vars(friction), field.name: value}
    if values["static"] is not None and values["static"] < values["kinetic"]:
        raise SceneError(
            f"Friction.static is {values['static']:g}, but must be at least as large as kinetic, "
            f"which is {values['kinetic']:g}. Leave it out to make the two equal."
        )


@settings
class WallBounce(System):
    """Walls at these x, y and z. `friction` is their own `Material` value."""

    left: float | None = checked(optional(number), None, validator=walls_in_order)
    right: float | None = checked(optional(number), None, validator=walls_in_order)
    bottom: float | None = checked(optional(number), None, validator=walls_in_order)
    top: float | None = checked(optional(number), None, validator=walls_in_order)
    back: float | None = checked(optional(number), None, validator=walls_in_order)
    front: float | None = checked(optional(number), None, validator=walls_in_order)
    restitution: float = checked(fraction, 1.0)
    friction: float | None = checked(optional(not_negative), None)

    _stage: ClassVar[Stage] = Stage.CONTACTS

    def _prepare(self, plan: Plan) -> None:
        setup = plan.shared(Setup)
        setup.walls.append(self)
        setup.join(self, plan.state.moves)


@settings
class Collision(System):
    """Bodies with a shape, such as a `Radius` or a `Box`, bounce off and rest on each other."""

    restitution: float = checked(fraction, 1.0)

    _stage: ClassVar[Stage] = Stage.CONTACTS
    _single: ClassVar[bool] = True

    def _prepare(self, plan: Plan) -> None:
        setup = plan.shared(Setup)
        setup.collision = self
        setup.join(self, setup.shaped)


@settings
class Friction(System):
    """Coulomb friction in every contact. `static` defaults to `kinetic`.

    `rolling` resists a ball's rolling with a torque of rolling × radius × normal force.
    """

    kinetic: float = checked(not_negative, 0.0, validator=static_at_least_kinetic)
    static: float | None = checked(optional(not_negative), None, validator=static_at_least_kinetic)
    rolling: float = checked(not_negative, 0.0)

    _stage: ClassVar[Stage] = Stage.CONTACTS
    _single: ClassVar[bool] = True

    def _prepare(self, plan: Plan) -> None:
        setup = plan.shared(Setup)
        setup.friction = self
        plan.handled.add(Conveyor)
        setup.join(self, plan.state.moves)
