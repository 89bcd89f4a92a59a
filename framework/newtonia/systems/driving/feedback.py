"""A motor's effort or a push that reads the world, as a feedback law does.

No polynomial in time can stand in for it. So it is called at every stage, as a user's force is.
"""

from typing import Any

from newtonia.core.base.checks import Check, number
from newtonia.core.ecs.component import Component
from newtonia.core.ecs.entity import Entity
from newtonia.core.jit import Hook
from newtonia.core.numerics.switches.looking import kinds_read_by
from newtonia.core.plan.plan import Plan
from newtonia.core.world.world import World
from newtonia.systems.driving.functions import Function
from newtonia.systems.driving.schedule import Schedule, explain
from newtonia.systems.integrator.lookout import keep_to_steps, lookout_of, watch_margins


def reads_world(plan: Plan, setting: Any) -> bool:
    kinds = kinds_read_by(setting, plan.state.time) if callable(setting) else set()
    return any(issubclass(kind, World | Entity | Component) for kind in kinds)


def add_feedback(plan: Plan, setting: Any, label: str, check: Check = number) -> int:
    """Gives its first row among the polynomials, whose constants it keeps up to date."""
    schedule = plan.shared(Schedule)
    row = schedule.add(0.0 if check is number else (0.0, 0.0, 0.0), check, label)
    rows = slice(row, len(schedule.constants))
    state = plan.state
    function = Function(label, setting, check)

    def evaluate() -> None:
        try:
            schedule.polynomials.coefficients[rows, 0] = check(setting(state.time), "Its value")
        except Exception as error:
            raise explain(label, error, state.time) from error

    plan.add_force("Motor", Hook.python(evaluate, state), uses_velocity=True, itemised=True)
    if_opaque = plan.bind(keep_to_steps, plan.shared(lookout_of))
    watch_margins(plan, lambda elapsed: function.look(state.time)._replace(time=elapsed), if_opaque)
    return row
