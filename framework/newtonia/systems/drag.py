"""Air resistance: F = −(linear + quadratic |u|) u, with u the velocity through the air."""

from typing import ClassVar

import numpy as np

from newtonia.core.base.checks import Triple, checked, not_negative, vector
from newtonia.core.jit import Floats, Record, Vectors, kernel
from newtonia.core.numerics.vectors import add_to, dot, norm, row
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.stages import Stage
from newtonia.core.plan.state import State, selected_rows
from newtonia.core.plan.time_scales import Change
from newtonia.core.world.system import System, settings


class Air(Record):
    linear: float
    quadratic: float
    wind: Vectors


@kernel
def resist(air: Air, state: State) -> None:
    wind = row(air.wind, 0)
    for i in selected_rows(state):
        if not state.moves[i]:
            continue
        u = row(state.velocity, i) - wind
        force = -(air.linear + air.quadratic * norm(u)) * u
        add_to(state.acceleration, i, force * state.inverse_mass[i])
        # F·v = F·u + F·wind: what the air turns into heat, and what the wind pays.
        state.dissipation -= dot(force, u)
        state.supply += dot(force, wind)


@settings
class Drag(System):
    """Air resistance on every moving body: F = -(linear + quadratic·|u|)·u, u = v - wind."""

    linear: float = checked(not_negative, 0.0)
    quadratic: float = checked(not_negative, 0.0)
    wind: Triple | tuple[float, float] = checked(vector, (0.0, 0.0))

    _stage: ClassVar[Stage] = Stage.FORCES

    def _prepare(self, plan: Plan) -> None:
        state = plan.state
        plan.acts_on_any(self, state.moves)
        if not (self.linear or self.quadratic):
            return
        plan.require_mass(self, np.flatnonzero(state.moves))
        air = Air(linear=self.linear, quadratic=self.quadratic, wind=np.array([self.wind]))
        plan.add_force("Drag", plan.bind(resist, air), local=True, uses_velocity=True)

        def stopping_times() -> Floats:
            speed = np.linalg.norm(state.velocity - air.wind, axis=1)
            times = state.mass / (air.linear + 2 * air.quadratic * speed + 1e-300)
            return np.where(state.moves, times, np.inf)

        def update() -> bool:
            air.linear = self.linear
            air.quadratic = self.quadratic
            air.wind[0] = self.wind
            return bool(self.linear or self.quadratic)

        plan.add_time_scale("Drag", stopping_times, change=Change.DECAY)
        plan.upkeep.follow_settings(self, ("linear", "quadratic", "wind"), update)
