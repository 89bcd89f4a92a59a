"""`ShapeForce`, and the `bodies.shape` that it is given."""

from typing import Any, ClassVar, NamedTuple

import attrs
import numpy as np

from newtonia.components.motion import Position, unit
from newtonia.components.volumes import SOLIDS
from newtonia.core.base.checks import number, vector
from newtonia.core.jit import Flags, Floats, Ints, Vectors
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.state import State
from newtonia.core.world.access import simulation_of
from newtonia.systems.collision.shapes import SHAPES
from newtonia.systems.gravity.system import Gravity
from newtonia.systems.immersion.parts import Parts, find_parts, read_parts, survey
from newtonia.systems.integrator.thresholds import watch_thresholds
from newtonia.systems.user_forces.bodies import Selection
from newtonia.systems.user_forces.class_checks import required_kinds
from newtonia.systems.user_forces.force import Force


class Part(NamedTuple):
    """Integrals over a part of each body, with r from the body's centre, in the world's frame."""

    volume: Floats  # ∫ dV
    moment: Vectors  # ∫ r dV
    momentum: Vectors  # ∫ v dV
    angular_momentum: Vectors  # ∫ r × v dV


@attrs.frozen
class Shapes:
    _parts: Parts
    _state: State
    _chosen: Ints

    def below(self, level: float, up: Any = (0, 1, 0)) -> Part:
        """The part of each body whose height along `up` is less than `level`."""
        parts = self._parts
        parts.level = number(level, "The level")
        parts.up[:] = unit(vector(up, "up"), "up")
        find_parts(parts, self._state)
        found = parts.volume, parts.moment, parts.momentum, parts.angular_momentum
        return Part._make([values.take(self._chosen, 0) for values in found])

    def take(self, rows: Ints, axis: int) -> "Shapes":
        """As an array of `bodies` does."""
        return Shapes(self._parts, self._state, self._chosen[rows])


class ShapeForce(Force):
    """A `Force` on the bodies that have a shape with an inside, of whatever kind.

    `bodies.shape.below(level, up)` gives the `volume`, `moment`, `momentum` and `angular_momentum`
    of each one's part below a surface, at unit density. A flat shape has unit depth.
    """

    _expects_spin: ClassVar[bool] = False

    @property
    def gravity(self) -> Floats | None:
        """The sum of the world's uniform fields, or None if it has none."""
        systems = simulation_of(self.world).systems
        fields = [s.field for s in systems if isinstance(s, Gravity) and s.field is not None]
        return np.array([sum(axis) for axis in zip(*fields, strict=True)]) if fields else None

    def _candidates(self, plan: Plan) -> Flags:
        return super()._candidates(plan) & plan.has_any(*SOLIDS)

    def _other_shapes(self, plan: Plan) -> list[str]:
        fit = super()._candidates(plan) & plan.has(Position, *required_kinds(self))
        return super()._other_shapes(plan) + [
            f"{type(self).__name__} does not act on a {line.__name__}, which has no inside. "
            "Make that body a thin Box or a Polygon."
            for line in SHAPES
            if line not in SOLIDS and (fit & plan.has(line)).any()
        ]

    def _needed_names(self) -> list[str]:
        return ["shape with an inside", *super()._needed_names()]

    def _select(self, plan: Plan, rows: Ints, *args: Any, **options: Any) -> Selection:
        selection = super()._select(plan, rows, *args, **options)
        parts = read_parts(plan, rows)
        vars(selection.bodies)["shape"] = Shapes(parts, plan.state, np.arange(len(rows)))
        plan.torqued[rows] = True
        plan.state.uses_velocity = True
        watch_thresholds(plan, parts.thresholds, plan.bind(survey, parts))
        return selection
