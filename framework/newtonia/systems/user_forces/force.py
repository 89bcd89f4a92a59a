"""`Force`: the base of a user's force on single bodies."""

from collections.abc import Callable
from typing import ClassVar

import numpy as np

from newtonia.components.matter import Radius
from newtonia.components.motion import Position
from newtonia.core.base.errors import SceneError
from newtonia.core.jit import Flags, Hook, call
from newtonia.core.numerics.switches.looking import Look, look_at
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.state_arrays import is_held
from newtonia.core.run.settings_watch import fields_of
from newtonia.systems.collision.shapes import SHAPES
from newtonia.systems.user_forces import results
from newtonia.systems.user_forces.accumulate import (
    Energies,
    add_energies,
    add_pushes,
    require_finite_energies,
)
from newtonia.systems.user_forces.bodies import Selection
from newtonia.systems.user_forces.bytecode import names_used, uses_time
from newtonia.systems.user_forces.class_checks import (
    require_well_formed,
    required_kinds,
)
from newtonia.systems.user_forces.compiled import runs_compiled
from newtonia.systems.user_forces.plugin import Plugin
from newtonia.systems.user_forces.time_scale import report_time_scale
from newtonia.systems.user_forces.tolerances import CROWD_WITH_CUTOFF
from newtonia.systems.user_forces.varying_potential import book_changes
from newtonia.systems.user_forces.watching import watch_methods


class Force(Plugin):
    """A force of your own, evaluated inside every stage of the integrator.

    It acts on the moving bodies that have every component in `requires`. Write any of:

        force(self, bodies, time)      one row per body: (N, 3), or (N, 2) in the plane
        torque(self, bodies, time)     (N, 3), in the world frame
        potential(self, bodies, time)  (N,); joins `energy(world).potential`
        time_scale(self, bodies)       the shortest time in which it changes the motion

    `bodies` has a read-only array for each component: `.position`, `.velocity`, `.mass`, `.charge`
    for your own Charge, and `.fuel.mass` where a component has several fields. The work of a force
    with no potential is booked as supplied, or as dissipated if `dissipative` is true.

    `bodies.pairs(cutoff)` gives the close pairs. With `local = True` you promise that each row
    follows from that body alone, which makes stiff motion of many bodies quicker to solve.
    """

    dissipative: ClassVar[bool] = False
    local: ClassVar[bool] = False

    _expects_spin: ClassVar[bool] = True  # if it has a torque
    _options: ClassVar[tuple[str, ...]] = ("dissipative", "local")
    _methods: ClassVar[dict[str, str]] = {
        "force": "bodies, time",
        "torque": "bodies, time",
        "potential": "bodies, time",
        "time_scale": "bodies",
    }

    def _known_methods(self) -> dict[str, str]:
        return super()._known_methods() | self._methods

    def _known_options(self) -> tuple[str, ...]:
        return (*super()._known_options(), *self._options)

    def _check_definition(self) -> None:
        super()._check_definition()
        require_well_formed(self)

    def _prepare(self, plan: Plan) -> None:
        super()._prepare(plan)
        plan.warnings += self._other_shapes(plan)
        if len(rows := self._rows(plan, self._candidates(plan))):
            if hasattr(self, "force"):
                plan.require_mass(self, rows)
            self._install(self._select(plan, rows, list(self._methods)))
            if self._known_methods().keys() == self._methods.keys():  # it is no Rate as well
                names = fields_of(self).keys() - set(self._known_options())
                plan.upkeep.follow_settings(self, names, lambda: None)

    def _other_shapes(self, plan: Plan) -> list[str]:
        """A warning, if a body is left out only because its shape is of another kind."""
        shapes = {Radius, *SHAPES}
        required = set(required_kinds(self))
        if shapes.isdisjoint(required):
            return []
        fit = self._candidates(plan) & plan.has(Position, *required - shapes)
        name = type(self).__name__
        return [
            f"{name} requires a {wanted.__name__}, so it does not act on a body with a "
            f"{other.__name__}. To act on every shape, derive it from ShapeForce and require none. "
            "To leave such a body out, require a component of your own as well."
            for wanted in required & shapes
            for other in (*SHAPES, Radius)
            if (fit & plan.has(other) & ~plan.has(wanted)).any()
        ][:1]

    def _candidates(self, plan: Plan) -> Flags:
        rotors = plan.store.role_mask("inertia") & ~is_held(plan.store) & hasattr(self, "torque")
        return plan.state.moves | rotors

    def _install(self, selection: Selection) -> None:
        plan = selection.plan
        rows = selection.rows
        plan.crowded |= len(rows) > CROWD_WITH_CUTOFF and "pairs" in names_used(self, "force")
        push = [selection.refresh]
        potential = None
        if hasattr(self, "force"):
            forces, apply = add_pushes(plan, self, rows)
            push += [self._call("force", selection, forces, results.store_forces), apply]
        if hasattr(self, "torque"):
            torques, apply = add_pushes(plan, self, rows, is_torque=True)
            push += [self._call("torque", selection, torques, results.store_torques), apply]
            plan.torqued[rows] = True
            if self._expects_spin and not plan.store.role_mask("inertia")[rows].any():
                plan.warnings.append(
                    f"{type(self).__name__} has a torque, but none of its bodies can spin. "
                    "Give them an Inertia."
                )
        report_time_scale(self, selection, Hook.chain(push))
        watch_methods(self, ["force", "torque"], selection, Hook.chain(push))
        if hasattr(self, "potential"):
            energies = Energies(number=len(plan.forces), rows=rows, values=np.zeros(len(rows)))
            find = self._call("potential", selection, energies.values, results.store_energies)
            total = Hook.chain([selection.refresh, find, plan.bind(add_energies, energies)])
            potential = Hook.chain([total, plan.bind(require_finite_energies, energies)])
            plan.potentials.append(lambda marked: self._energy_on(selection, marked))
            if uses_time(self, "potential"):
                look = (
                    None if runs_compiled(self, "potential") else self._look_at_potential(selection)
                )
                push.append(book_changes(plan, total, look))
        plan.add_force(
            type(self).__name__,
            Hook.chain(push),
            potential,
            sparse=self.local,
            uses_velocity=selection.is_motion_read,
        )

    def _look_at_potential(self, selection: Selection) -> Callable[[float], Look]:
        def look(time: float) -> Look:
            call(selection.refresh, selection.plan.state)
            try:
                return look_at(time, self.potential, selection.bodies, time)  # type: ignore[attr-defined]
            except Exception:  # it will come again, and be explained then
                return Look(time, None, None, False, set())

        return look

    def _energy_on(self, selection: Selection, marked: Flags) -> float:
        state = selection.plan.state
        own = marked[selection.rows]
        if not own.any():
            return 0.0
        call(selection.refresh, state)
        values = results.numbers_in(self.potential(selection.bodies, state.time))  # type: ignore[attr-defined]
        if values.ndim == 0 and not own.all():
            raise SceneError(
                f"{type(self).__name__}.potential gives only a total, so one body's share is not "
                "known. Return one energy per body."
            )
        return float(values[own].sum() if values.ndim else values)
