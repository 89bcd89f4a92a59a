"""`Integrator`: the system that moves bodies, and its choice of method."""

from collections.abc import Callable
from typing import Any, ClassVar

from newtonia.components.motion import Velocity
from newtonia.core.base.checks import checked, one_of, optional, positive
from newtonia.core.base.errors import SceneError
from newtonia.core.base.tolerances import LARGEST_CONTROLLED_CROWD, SMALLEST_TOLERANCE
from newtonia.core.jit import Hook
from newtonia.core.plan.base_system import stage_of
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.stages import Stage
from newtonia.core.world.system import System, settings
from newtonia.systems.driving.bodies import add_driven_bodies
from newtonia.systems.integrator import (
    crowd,
    custom,
    dormand_prince,
    euler,
    fehlberg,
    parabola,
    radau,
    rk4,
    symplectic_euler,
    verlet,
    yoshida,
)
from newtonia.systems.integrator.smooth import Smooth
from newtonia.systems.integrator.wisdom_holman import step as wisdom_holman

FIXED_STEP: dict[str, Callable[[Plan], Hook]] = {
    "euler": euler.build,
    "symplectic-euler": symplectic_euler.build,
    "verlet": verlet.build,
    "rk4": rk4.build,
    "yoshida": yoshida.build,
    "wisdom-holman": wisdom_holman.build,
}
ERROR_CONTROLLED: dict[str, Callable[[Plan, float | None], Hook]] = {
    "fehlberg": fehlberg.build,
    "radau": radau.build,
}
# These keep the state of the whole world, as a user's own method is handed it.
WHOLE_WORLD = ("radau", "wisdom-holman")


def name_or_function(value: Any, label: str) -> Any:
    if callable(value):
        return custom.require_method(value)
    return one_of("auto", *FIXED_STEP, *ERROR_CONTROLLED)(value, label)


def reachable(value: Any, label: str) -> float:
    if not SMALLEST_TOLERANCE <= (tolerance := positive(value, label)) < 1:
        raise SceneError(f"{label} must be at least {SMALLEST_TOLERANCE} and below 1, not {value}.")
    return tolerance


@settings
class Integrator(System):
    """Moves bodies under the forces.

    `method` is a name, or your own function `(rate, time, state, dt)` that gives the next state.
    `tolerance` is the relative error allowed in an inner step of an error-controlled method.

    The fixed-step methods are "euler", "symplectic-euler", "verlet", "rk4", "yoshida", and "wisdom-
    holman" for planets round a dominant mass. "fehlberg" and "radau" control their error. So does
    "auto", except for exactly solvable motion and large crowds with contacts.
    """

    method: str | custom.Method = checked(name_or_function, "auto")
    tolerance: float | None = checked(optional(reachable), None)

    _stage: ClassVar[Stage] = Stage.INTEGRATION
    _single: ClassVar[bool] = True

    def _prepare(self, plan: Plan) -> None:
        plan.acts_on_any(self, plan.state.moves, Velocity)
        add_driven_bodies(plan)
        plan.selectable &= isinstance(self.method, str) and self.method not in WHOLE_WORLD
        plan.later(Stage.INTEGRATION, lambda: self._install(plan))

    def _install(self, plan: Plan) -> None:
        method = self.method
        plan.fixed_step = not isinstance(method, str) or method in FIXED_STEP
        if plan.fixed_step and self.tolerance is not None:
            plan.warnings.append(
                "Integrator's tolerance does nothing for a fixed-step method. "
                "Set the world's dt instead, or choose a method with error control."
            )
        if not isinstance(method, str):
            plan.advance = custom.build(plan, method)
            note = "one step per dt"
        elif method in FIXED_STEP:
            plan.advance = FIXED_STEP[method](plan)
            note = "one step per dt"
        elif method in ERROR_CONTROLLED:
            plan.advance = ERROR_CONTROLLED[method](plan, self.tolerance)
            note = "error control"
        else:
            plan.advance, note = self._automatic(plan)
        plan.notes[id(self)] = note

    def _automatic(self, plan: Plan) -> tuple[Hook, str]:
        crowded = plan.crowded or plan.census.are_more(plan.state.moves, LARGEST_CONTROLLED_CROWD)
        if not crowded:
            plan.remove_drift = plan.offer_strides()
        if plan.uniform and not plan.remove_drift:
            note = "the exact parabola, since all forces are constant"
            if plan.jointed.any():
                note = "Dormand-Prince 8, with error control; free bodies fly exact parabolas"
            plan.flies_parabolas = True
            return parabola.build(plan, self.tolerance), note
        if crowded and self.tolerance is None and plan.constraints:
            plan.fixed_step = True
            return verlet.build(plan), "Verlet, one step per dt, since this is a large crowd"
        is_cloud = plan.shared(crowd.encounters_of).is_wanted and not plan.constraints
        if (crowded or is_cloud) and self.tolerance is None:
            plan.fixed_step = plan.subdivides = True
            return crowd.build(plan), "Verlet with error control, since this is a crowd"
        # Radau's long steps are lost whenever a contact changes the motion under it.
        contacts = any(stage_of(s) is Stage.CONTACTS for s in plan.systems)
        if plan.shared(Smooth).alone() and not contacts:
            return radau.build(plan, self.tolerance), "Gauss-Radau 15, with error control"
        return dormand_prince.build(plan, self.tolerance), "Dormand-Prince 8, with error control"
