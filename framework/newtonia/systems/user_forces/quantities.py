"""The numbers that a plan's `Rate`s change, and what must follow them within a step."""

import math
from typing import Any

import attrs
import numpy as np

from newtonia.components.links import Rod, Rope, Spring
from newtonia.components.matter import Inertia, Mass, Radius
from newtonia.components.motion import rotation_matrices
from newtonia.core.base import checks
from newtonia.core.base.errors import Fault
from newtonia.core.ecs.spec import NUMBER_KINDS, columns_of, number_kind, role_of
from newtonia.core.jit import Floats, Hook, Ints, Record, call, kernel
from newtonia.core.plan.base_system import stage_of
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.rigid_body import kinetic_energy
from newtonia.core.plan.stages import Stage
from newtonia.core.plan.state import State
from newtonia.core.plan.state_arrays import MOTION_ROLES, TENSOR_ENTRIES
from newtonia.core.world.access import simulation_of
from newtonia.systems.energy_change import book_energy_change
from newtonia.systems.islands.assembly import Assembly
from newtonia.systems.rotation.inverse_inertia import invert
from newtonia.systems.user_forces.results import Slots, WrongResult

RANGES = {
    checks.positive: (math.ulp(0.0), math.inf),
    checks.not_negative: (0.0, math.inf),
    checks.fraction: (0.0, 1.0),
}
OUT_OF_RANGE = (
    "A Rate has taken a number of {a} out of its range, as when a Mass or a Radius is used up. "
    "Make the rate zero before then, as in np.where(bodies.mass > 1, -2, 0)."
)


def require_changeable(kind: type, field: str) -> None:
    name = kind.__name__
    if role_of(kind) in MOTION_ROLES:
        raise WrongResult(f"changes {name}, as the Integrator does. Use a Force, or Driven.")
    if kind in (Rod, Rope):
        raise WrongResult(f"changes the length of a {name}. Put a Motor on its entity instead.")
    if number_kind(attrs.fields_dict(kind)[field]) in (NUMBER_KINDS["int"], NUMBER_KINDS["bool"]):
        raise WrongResult(f"changes {name}.{field}, which cannot change smoothly. Make it a float.")


class Bounds(Record):
    advance: Hook
    rows: Ints  # for each quantity
    least: Floats
    most: Floats
    replans: bool  # some system keeps a copy of one


class Masses(Record):
    rows: Ints
    in_solver: Floats = Record.blank()  # its own inverse masses


class Quantities:
    """For `plan.shared`. Several rates of one quantity add up."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.slots: dict[int, Slots] = {}  # by `id(system)`
        self.tracked: dict[tuple[type, str], Ints] = {}
        plan.later(Stage.INTEGRATION, self.install)
        plan.later(Stage.DRIVES, self.guard)

    def add(self, system: object, slots: Slots, rows: Ints) -> None:
        plan = self.plan
        self.slots[id(system)] = slots
        for kind, field in slots:
            if (kind, field) not in self.tracked:
                self.tracked[kind, field] = plan.track(kind, field, plan.rows(kind))
            plan.varying[kind] = np.union1d(plan.varying.get(kind, rows), rows)
            plan.torqued[rows] |= kind is Inertia
            if self.is_copied(kind):
                plan.notes[id(system)] = f"other systems see its {kind.__name__} once a step"

    def places(self, kind: type, field: str, rows: Ints) -> Ints:
        return self.tracked[kind, field][self.plan.rows(kind).searchsorted(rows)]

    def is_copied(self, kind: type) -> bool:
        """Whether a built-in system reads it only when a plan is made."""
        if kind is Radius:
            return any(stage_of(s) in (Stage.CONTACTS, Stage.JOINTS) for s in self.plan.systems)
        return kind.__module__.startswith("newtonia.") and kind not in (Mass, Inertia, Spring)

    def install(self) -> None:
        plan = self.plan
        state = self.plan.state
        if not plan.subjects.keys() & {
            id(s) for s in plan.systems if stage_of(s) is Stage.INTEGRATION
        }:
            plan.warnings.append("A Rate needs an Integrator. Add one: World(..., Integrator()).")
        if Mass in plan.varying:
            masses = Masses(rows=plan.varying[Mass][state.moves[plan.varying[Mass]]])
            if plan.constraints:
                masses.in_solver = plan.shared(Assembly).rows.inverse_mass
            state.publish = Hook.chain([state.publish, plan.bind(invert_masses, masses)])
        if Inertia in plan.varying:
            self.follow_inertias(plan.varying[Inertia][state.spins[plan.varying[Inertia]]])
        energies = [force.potential for force in plan.forces if force.potential]
        if plan.varying.keys() & {Mass, Inertia}:
            energies.append(plan.bind(find_kinetic_energy, state))
        if energies:
            book_energy_change(plan, Hook.chain(energies))

    def follow_inertias(self, rows: Ints) -> None:
        """The angular momentum stays, so ω follows. Joints must allow for that: I α = τ − İ ω."""
        plan = self.plan
        state = self.plan.state
        column = self.plan.store.column(Inertia)
        changing = [
            (k, self.places(Inertia, name, rows))
            for k, name in enumerate(columns_of(Inertia))
            if (Inertia, name) in self.tracked
        ]

        def in_world(tensors: Any, vectors: Any) -> Any:
            turn = rotation_matrices(state.orientation[rows, :4])
            return np.einsum("nij,njk,nlk,nl->ni", turn, tensors, turn, vectors[rows])

        def publish() -> None:
            state.inertia[rows] = column[rows][:, TENSOR_ENTRIES]
            state.inverse_inertia[rows] = invert(state.inertia[rows])
            state.angular_velocity[rows] = in_world(
                state.inverse_inertia[rows], state.angular_momentum
            )

        def find_change() -> None:
            rates = np.zeros((len(rows), 6))
            for k, places in changing:
                rates[:, k] = state.quantity_rates[places]
            change[rows] = in_world(rates[:, TENSOR_ENTRIES], state.angular_velocity)

        state.publish = Hook.chain([state.publish, Hook.python(publish, state)])
        if plan.constraints:
            plan.shared(Assembly).rows.inertia_change = change = np.zeros_like(state.torque)
            plan.add_force("", Hook.python(find_change, state), itemised=True)

    def guard(self) -> None:
        plan = self.plan
        copied = [kind for kind in self.plan.varying if self.is_copied(kind)]
        if not plan.advance:
            return
        rows = []
        ranges = []
        for kind, field in self.tracked:
            check = attrs.fields_dict(kind)[field].metadata.get("check")
            rows += plan.rows(kind).tolist()
            ranges += [RANGES.get(check, (-math.inf, math.inf))] * len(plan.rows(kind))  # type: ignore[arg-type]
        least, most = np.transpose(ranges)
        bounds = Bounds(
            advance=plan.advance, rows=np.array(rows), least=least, most=most, replans=bool(copied)
        )
        plan.advance = plan.bind(advance_within_bounds, bounds)
        if copied:
            plan.after_step.append(lambda: simulation_of(plan.store.world).engine.outdate())


@kernel
def invert_masses(masses: Masses, state: State) -> None:
    for i in masses.rows:
        state.inverse_mass[i] = 1.0 / state.mass[i]
        if len(masses.in_solver):
            masses.in_solver[i] = state.inverse_mass[i]


@kernel
def find_kinetic_energy(_: Record, state: State) -> float:
    return kinetic_energy(state)


@kernel
def advance_within_bounds(bounds: Bounds, state: State, h: float) -> None:
    call(bounds.advance, state, h)
    for k, value in enumerate(state.quantities):
        if not (bounds.least[k] <= value <= bounds.most[k] and math.isfinite(value)):
            state.culprit = bounds.rows[k]
            raise Fault(OUT_OF_RANGE)
    state.wants_python |= bounds.replans
