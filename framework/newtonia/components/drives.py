"""Components that drive a machine, and one that lets a link break."""

import contextlib
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from newtonia.components.motion import AngularVelocity, Fixed, Orientation, Position, Velocity
from newtonia.core.base.checks import Check, checked, number, optional, positive, vector
from newtonia.core.base.errors import SceneError
from newtonia.core.base.tolerances import FALLBACK_STEP
from newtonia.core.ecs.component import Component, component, entity_of, hidden_number
from newtonia.core.ecs.entity import Entity, owner_of
from newtonia.core.ecs.store import Store
from newtonia.core.numerics.chebyshev import next_piece
from newtonia.core.world.access import simulation_of

OfTime = float | Callable[[float], float]
MOTOR_SETTINGS = ("speed", "position", "torque", "force")


def or_function(check: Check) -> Check:
    """The value itself, a function of time that gives it, or None."""
    return lambda value, label: value if value is None or callable(value) else check(value, label)


@component
class Motor(Component):
    """Drives the angle, distance or length of the link on its entity.

    Give one of the first four, as a number or a function of time. `limit` caps its load.

    The link is a `Hinge`, `Slider`, `Rod` or `Rope`.
    """

    speed: OfTime | None = checked(or_function(number), None, kw_only=True)
    position: OfTime | None = checked(or_function(number), None, kw_only=True)
    torque: OfTime | None = checked(or_function(number), None, kw_only=True)
    force: OfTime | None = checked(or_function(number), None, kw_only=True)
    limit: float | None = checked(optional(positive), None, kw_only=True)

    _needs: ClassVar[str] = "Joints"

    def _check(self) -> None:
        if (self.speed, self.position, self.torque, self.force).count(None) != 3:
            given = [name for name in MOTOR_SETTINGS if getattr(self, name) is not None]
            raise SceneError(
                "A Motor takes exactly one of speed, position, torque and force, and this one has "
                f"{' and '.join(given) or 'none'}. To cap its torque or force, give it a `limit`. "
                "To change its kind, assign a new one: `link[Motor] = Motor(...)`."
            )

    @property
    def load(self) -> float:
        """The torque or force that it exerts now, positive where that raises what it drives."""
        return float(reading(self, "load", 0.0))

    @property
    def power(self) -> float:
        """Its load times the link's speed."""
        return float(reading(self, "power", 0.0))


def setting_of(motor: Motor) -> tuple[str, OfTime]:
    """Which of the four it has, and its value."""
    return next((n, getattr(motor, n)) for n in MOTOR_SETTINGS if getattr(motor, n) is not None)


@component
class Breakable(Component):
    """The link on its entity is destroyed when its force passes `force`, or an impact `impulse`."""

    force: float = checked(positive)
    impulse: float | None = checked(optional(positive), None)
    _broken_at: float = hidden_number(-1.0)  # a time, until the end of that step

    _needs: ClassVar[str] = "Joints"


@component
class Conveyor(Component):
    """The surface of this entity's shape runs clockwise at this speed: its top towards +x."""

    speed: float

    _needs: ClassVar[str] = "Friction"


@component
class Driven(Component):
    """The body follows these functions of time, whatever pushes it.

    With no `position` it keeps its `Velocity`, and with no `angle` its `AngularVelocity`.
    """

    position: Any = checked(or_function(vector), None)
    angle: OfTime | None = checked(or_function(number), None)

    _role: ClassVar[str] = "driven"
    _needs: ClassVar[str] = "Integrator"
    _brings: ClassVar[tuple[type, ...]] = (Position, Velocity, Orientation, AngularVelocity)

    def _admit(self, store: Store, entity: Entity | None) -> None:
        if entity is not None and Fixed in entity:
            raise SceneError(FIXED_AND_DRIVEN.format(entity))

    def _settle(self, entity: Entity) -> None:
        """Put the body where it belongs now, so that links are measured from there."""
        now = simulation_of(owner_of(entity)).engine.time
        # It may use a name that is not defined yet. If it is still at fault, the run will say so.
        with contextlib.suppress(Exception):
            if self.position is not None:
                place, velocity = value_and_slope(self.position, vector, now)
                entity[Position].vector = place
                entity[Velocity].vector = velocity
        with contextlib.suppress(Exception):
            if self.angle is not None:
                (angle,), (spin,) = value_and_slope(self.angle, number, now)
                entity[Orientation].angle = angle
                entity[AngularVelocity].vector = 0, 0, spin


FIXED_AND_DRIVEN = (
    "{} cannot be both Fixed and Driven. Leave out Fixed(): no force moves it anyway."
)


def value_and_slope(setting: Any, check: Check, time: float) -> tuple[Any, Any]:
    function = setting if callable(setting) else lambda _: setting

    def sample(times: list[float]) -> Any:
        return np.reshape([check(function(t), "") for t in times], (len(times), -1))

    piece = next_piece(sample, time, FALLBACK_STEP, np.zeros(1))
    return sample([time])[0], piece.coefficients[:, 1] / piece.width


def reading(part: Component, name: str, default: Any) -> Any:
    """What a spawned component's system finds for it, from all the forces as they are now."""
    kind = type(part)
    if (entity := entity_of(part)) is None:
        raise SceneError(
            f"Only a spawned {kind.__name__} has a {name}. Keep `link = world.spawn(...)` "
            f"and read `link[{kind.__name__}].{name}`."
        )
    engine = simulation_of(owner_of(entity)).engine
    entity[kind]  # raises if it is gone
    if engine.evaluating:
        raise SceneError(f"A {name} follows from all the forces, so a force cannot read it.")
    plan = engine.evaluate_forces()
    with engine.evaluation(plan):
        return plan.readouts[kind](plan.row(entity), name) if kind in plan.readouts else default
