"""`RigidRotation`: the system that lets bodies spin, and its choice of method."""

import math
from typing import ClassVar

import numpy as np

from newtonia.components.matter import Inertia, Radius
from newtonia.components.motion import AngularVelocity
from newtonia.components.shapes import Incline
from newtonia.core.base.checks import checked, flag, one_of
from newtonia.core.jit import Hook, Ints, Record, kernel
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.stages import Stage
from newtonia.core.plan.state import State, tick
from newtonia.core.plan.state_arrays import is_held
from newtonia.core.plan.time_scales import Change
from newtonia.core.world.system import System, settings
from newtonia.systems.collision.shapes import SHAPES
from newtonia.systems.rotation import first_order, torque_free
from newtonia.systems.rotation.inverse_inertia import add_inverses
from newtonia.systems.rotation.tolerances import PARALLEL


@settings
class RigidRotation(System):
    """Turns every body that has an `Inertia`.

    "auto" is right to within rounding. "euler" and "momentum" are teaching schemes that drift,
    and `correct_energy` makes them restore the energy after each step.
    """

    method: str = checked(one_of("auto", "euler", "momentum"), "auto")
    correct_energy: bool = checked(flag, False)

    _stage: ClassVar[Stage] = Stage.ROTATION
    _single: ClassVar[bool] = True

    def _prepare(self, plan: Plan) -> None:
        state = plan.state
        spins = plan.has(Inertia) & ~is_held(plan.store)
        plan.acts_on_any(self, spins, Inertia)
        if not spins.any():
            plan.warnings += nothing_spins(plan)
            return
        state.spins[:] = spins
        add_inverses(plan)
        if self.method == "auto":
            plan.later(Stage.ROTATION, lambda: self._install_exact(plan))
        else:
            plan.selectable = False
            plan.has_events = True  # the spins jump at each step
            plan.integrates_turns = False
            plan.upkeep.pin(rows := np.flatnonzero(spins))
            # Straight after the integrator, so that joints see the bodies already turned.
            plan.later(Stage.INTEGRATION, lambda: self._install_teaching(plan, rows))

    def _install_exact(self, plan: Plan) -> None:
        state = plan.state
        integrated = plan.torqued if plan.advance else np.zeros_like(plan.torqued)
        free = plan.census.keep_flags(state.spins & ~integrated)
        if not plan.advance and len(state.turning):
            plan.warnings.append(
                f"{plan.entity(state.turning[0])} is under a torque, which needs an Integrator. "
                "Add one: World(..., Integrator())."
            )
        if free.any():
            plan.advance = torque_free.build(plan, motion(plan), free)
        spin = Change.SPIN
        plan.add_time_scale("RigidRotation", lambda: radian_time(state, state.turning), change=spin)
        plan.add_time_scale(
            "RigidRotation",
            lambda: math.tau * radian_time(state, tumbling(state, np.flatnonzero(free))),
            change=spin,
            stiff=False,
        )
        plan.notes[id(self)] = "exact where there is no torque, and by the Integrator elsewhere"

    def _install_teaching(self, plan: Plan, rows: Ints) -> None:
        scheme = first_order.Scheme(
            move=motion(plan),
            rows=rows,
            torqued=bool(plan.torqued[rows].any()),
            torque=np.zeros_like(plan.state.torque),
            keeps_momentum=self.method == "momentum",
            correct_energy=self.correct_energy,
        )
        plan.advance = plan.bind(first_order.advance, scheme)
        plan.add_time_scale("RigidRotation", lambda: radian_time(plan.state, rows))
        plan.notes[id(self)] = "a first-order teaching scheme, one step per dt"


def nothing_spins(plan: Plan) -> list[str]:
    """A point, or a wedge that is placed by its foot, is not meant to."""
    shaped = plan.has_any(Radius, *SHAPES) & ~plan.has(Incline) & plan.state.moves
    advised = plan.has(AngularVelocity)  # these get a warning of their own
    if not shaped.any() or (shaped & advised).any():
        return []
    return [
        "RigidRotation turns nothing, since no free body has an Inertia. Without one a ball cannot "
        "roll and a box cannot tip. Spawn each with *rigid_body(shape, mass), or add "
        "Inertia.of(shape, mass). If nothing should turn, leave RigidRotation out."
    ]


def motion(plan: Plan) -> Hook:
    """What moves the bodies. With no integrator, only the time moves."""
    return plan.advance or plan.bind(pass_time, plan.state)


@kernel
def pass_time(_: Record, state: State, h: float) -> None:
    tick(state, h)


def tumbling(state: State, rows: Ints) -> Ints:
    omega = state.angular_velocity[rows]
    momentum = state.angular_momentum[rows]
    apart = np.linalg.norm(np.cross(omega, momentum), axis=1)
    found: Ints = rows[apart > PARALLEL * (omega * momentum).sum(axis=1)]
    return found


def radian_time(state: State, rows: Ints) -> float:
    """The time in which the fastest of these bodies turns by a radian."""
    rate = float(np.linalg.norm(state.angular_velocity[rows], axis=1).max(initial=0))
    return 1 / rate if rate else math.inf
