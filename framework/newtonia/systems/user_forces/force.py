"""`Force`: the base of a user's force on single bodies."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np

from newtonia.core.base.errors import SceneError
from newtonia.core.ecs.spec import role_of
from newtonia.core.jit import Flags, Floats, Hook, Ints, call
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.stages import Stage
from newtonia.core.plan.state_arrays import is_held
from newtonia.core.world.system import System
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
    misspelling_warnings,
    require_well_formed,
    required_kinds,
)
from newtonia.systems.user_forces.compiled import runs_compiled
from newtonia.systems.user_forces.compiling.binding import bind_compiled
from newtonia.systems.user_forces.python_calls import Store, plain_call, refuse_accidental_broadcast
from newtonia.systems.user_forces.time_scale import report_time_scale
from newtonia.systems.user_forces.varying_potential import book_changes


class Force(System):
    """A force of your own, evaluated inside every stage of the integrator.

    It acts on the moving bodies that have every component in `requires`. Write any of:

        force(self, bodies, time)      one row per body: (N, 3), or (N, 2) in the plane
        torque(self, bodies, time)     (N, 3), in the world frame
        potential(self, bodies, time)  (N,); joins `energy(world).potential`
        time_scale(self, bodies)       the shortest time in which it changes the motion

    `bodies` has a read-only array for each component: `.position`, `.velocity`, `.mass`, `.charge`
    for your own Charge, and `.fuel.mass` where a component has several fields. The work of a force
    with no potential is booked as supplied, or as dissipated if `dissipative` is true.
    """

    requires: ClassVar[Sequence[type]] = ()
    dissipative: ClassVar[bool] = False

    _stage: ClassVar[Stage] = Stage.FORCES
    _options: ClassVar[tuple[str, ...]] = ("requires", "dissipative")
    _methods: ClassVar[dict[str, str]] = {
        "force": "bodies, time",
        "torque": "bodies, time",
        "potential": "bodies, time",
        "time_scale": "bodies",
    }

    def __init__(self, *values: Any, **named: Any) -> None:
        if values or named:
            raise SceneError(
                f"{type(self).__name__} takes no settings yet. Put @attrs.define above the class, "
                "and list its fields with their types, as in `strength: float`."
            )

    def _check_definition(self) -> None:
        require_well_formed(self)

    def _prepare(self, plan: Plan) -> None:
        kinds = required_kinds(self)
        rows = np.flatnonzero(plan.has(*kinds) & self._candidates(plan))
        self._declare_use(plan, rows, kinds)
        plan.warnings += misspelling_warnings(self)
        if not len(rows):
            return
        if hasattr(self, "force"):
            plan.require_mass(self, rows)
        selection = Selection(plan, rows)
        # Read now what the text mentions, so that the plan does not depend on which branch runs.
        names = names_used(self, *self._methods) | {role_of(k) for k in kinds}
        for name in names.intersection(selection.offered()):
            getattr(selection.bodies, name)
        self._declare_use(plan, rows, [k for n, k in selection.kinds.items() if n in names])
        plan.state.uses_velocity |= "Velocity" in names  # of an entity that it holds
        # Only the integrator knows how a body is turned part way through a step.
        if {"orientation", "angular_velocity"} & vars(selection.bodies).keys():
            plan.torqued[rows] = True
        self._install(selection)

    def _declare_use(self, plan: Plan, rows: Ints, kinds: Sequence[type]) -> None:
        # Reading a built-in such as Velocity does not stand in for the system that it needs.
        plan.acts_on(self, rows, *(kind for kind in kinds if not getattr(kind, "_needs", None)))

    def _candidates(self, plan: Plan) -> Flags:
        rotors = plan.store.role_mask("inertia") & ~is_held(plan.store) & hasattr(self, "torque")
        return plan.state.moves | rotors

    def _install(self, selection: Selection) -> None:
        plan, rows = selection.plan, selection.rows
        push, potential = [selection.refresh], None
        if hasattr(self, "force"):
            forces, apply = add_pushes(plan, self, rows)
            push += [self._call("force", selection, forces, results.store_forces), apply]
        if hasattr(self, "torque"):
            torques, apply = add_pushes(plan, self, rows, is_torque=True)
            push += [self._call("torque", selection, torques, results.store_torques), apply]
            plan.torqued[rows] = True
            if not plan.store.role_mask("inertia")[rows].any():
                plan.warnings.append(
                    f"{type(self).__name__} has a torque, but none of its bodies can spin. "
                    "Give them an Inertia."
                )
        report_time_scale(self, selection, Hook.chain(push))
        if hasattr(self, "potential"):
            energies = Energies(number=len(plan.forces), rows=rows, values=np.zeros(len(rows)))
            find = self._call("potential", selection, energies.values, results.store_energies)
            total = Hook.chain([selection.refresh, find, plan.bind(add_energies, energies)])
            potential = Hook.chain([total, plan.bind(require_finite_energies, energies)])
            plan.potentials.append(lambda marked: self._energy_on(selection, marked))
            if uses_time(self, "potential"):
                push.append(book_changes(plan, total))
        plan.add_force(type(self).__name__, Hook.chain(push), potential)

    def _energy_on(self, selection: Selection, marked: Flags) -> float:
        state, own = selection.plan.state, marked[selection.rows]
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

    def _call(self, method: str, selection: Selection, out: Floats, store: Store) -> Hook:
        """A hook that fills `out` with what the method returns."""
        state = selection.plan.state
        if len(out) in (2, 3):
            refuse_accidental_broadcast(self, method, selection.bodies, state.time)
        plain = plain_call(self, method, selection.bodies, state, out, store)
        if runs_compiled(self, method):
            return bind_compiled(self, method, selection, out, plain)
        return Hook.python(plain, state)


def methods_of(force: Force) -> list[str]:
    """The names of the methods that a force of this kind may have."""
    return list(force._methods)
