"""`Engine`: rebuilds the plan of a step when the scene is edited, and runs its kernels."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import attrs
import esper

from newtonia.core.base.errors import Fault, SceneError, warn
from newtonia.core.base.tolerances import FALLBACK_STEP
from newtonia.core.base.units import SI
from newtonia.core.ecs.esper_context import LOCK
from newtonia.core.ecs.spec import ROLES, role_of
from newtonia.core.ecs.store import Store
from newtonia.core.jit import Floats, call
from newtonia.core.plan.base_system import is_compiled, prepare_all, stage_of
from newtonia.core.plan.checkpoint import Checkpoint, rewind
from newtonia.core.plan.history import History, read_history, write_history
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.rigid_body import kinetic_energy
from newtonia.core.plan.scene_warnings import fixed_but_moving, scene_warnings
from newtonia.core.plan.state import State, accelerate
from newtonia.core.plan.state_arrays import MOTION_ROLES, apply_edits
from newtonia.core.plan.step_size import (
    Step,
    choose_glance,
    choose_step,
    step_warnings,
    typical_length,
)
from newtonia.core.run.clock import Clock
from newtonia.core.run.faults import explain_fault
from newtonia.core.run.loop import Loop, take_steps
from newtonia.core.run.number_edits import NumberEdits
from newtonia.core.run.settings_watch import SettingsWatch
from newtonia.core.run.stored_history import require_fit

SOLVERS = ("auto", "exact", "substeps")


@attrs.define
class Status:
    """What an engine knows apart from its plan. A snapshot keeps all of it."""

    fixed_dt: float | None = None  # the user's choice
    solver: str = attrs.field(default="auto", validator=attrs.validators.in_(SOLVERS))
    dt: float = FALLBACK_STEP
    haste: float = 1.0
    is_damped: bool = False
    length: float = 0.0
    stale: bool = True  # the plan must be built again
    moved: bool = False  # the motion columns were edited, or numbers that the plan follows
    edits: int = 0
    must_choose: bool = True  # dt and length are chosen with each new plan, until a step uses them
    rescale: bool = False  # they are chosen again for this plan, since a number has changed much
    starting_energy: float | None = None  # None until the first step
    energy_before_edits: float | None = None  # None if nothing was edited since the last step
    warned: list[str] = attrs.Factory(list)


class Engine:
    """Observes a store, builds a plan from `systems` when one is needed, and runs its kernels."""

    def __init__(self, store: Store, systems: Sequence[esper.Processor]) -> None:
        self.store, self.systems, self.status = store, systems, Status()
        store.observer = self
        self.clock = Clock(dt=self.status.dt)
        self.history: History = {}  # stands in for the plan's own until there is one
        self.plan: Plan | None = None
        self.loop: Loop | None = None
        self.settings = SettingsWatch([])
        self.numbers = NumberEdits()
        self.is_applied = False  # the plan has taken in the edits of the motion
        self.warnings: list[tuple[str, str]] = []
        self.ignored: list[tuple[str, str]] = []  # warnings whose cause a new plan no longer shows
        self.evaluating = False  # a kernel is running, and may be calling a user's force

    def resume(
        self, status: Status, history: History, time: tuple[float, int, float, float]
    ) -> None:
        """Carry on from where another engine stood, with `time` as its clock's fields."""
        self.status, self.history, clock = status, history, self.clock
        clock.epoch, clock.steps, clock.dt, clock.rate = time
        started = status.starting_energy is not None
        # Without a plan, the energy before the next edit could not be found.
        if not status.stale or (started and status.energy_before_edits is None):
            self.plan = self.build(exact=not status.stale)

    @property
    def time(self) -> float:
        """To a force, the time within the step at which it is being evaluated."""
        if not (self.evaluating and self.plan):
            return self.clock.time
        return self.plan.state.time

    @property
    def dt(self) -> float:
        return self.status.fixed_dt or self.ready().state.dt

    # Edits.

    def before_edit(
        self, kind: type | None, reshaping: bool = False, cells: Floats | None = None
    ) -> None:
        """Called just before a component changes; with None, before entities or systems do.

        `cells` are given if only those numbers will change.
        """
        status, plan = self.status, self.plan
        if plan is None:
            return
        motion = role_of(kind) in MOTION_ROLES
        if not (kind is None or motion or kind in plan.watched or getattr(kind, "_needs", None)):
            return
        self.note_energy(plan)
        if reshaping or status.must_choose:
            status.stale = status.must_choose = True
        elif motion:
            status.moved = True
        elif kind and cells is not None and kind in plan.updates and kind not in plan.tracked:
            self.numbers.note(kind, cells)
        else:
            status.stale = status.must_choose = True

    def note_energy(self, plan: Plan) -> None:
        """As it was before the first edit since the last step."""
        status, self.is_applied = self.status, False
        if self.evaluating:
            raise SceneError("A force may only read the world. Make changes in a System's process.")
        if status.starting_energy is not None and status.energy_before_edits is None:
            with self.settings.as_last_seen():
                status.energy_before_edits = sum(self.energies(plan))

    def notice_settings(self) -> None:
        """Let the plan follow what has changed in place, or else mark it as stale."""
        plan, status, numbers = self.plan, self.status, self.numbers
        if plan is None:
            return
        follows = not (status.stale or any(changed() for changed in plan.watches))
        if self.settings.changed():
            self.note_energy(plan)
            follows = (
                follows and not status.must_choose and numbers.note_settings(plan, self.settings)
            )
            self.settings = self.settings.renewed()
        elif status.stale:
            return
        if not follows or (numbers.subjects and not numbers.carry_out(plan)):
            self.before_edit(None)
        elif numbers.subjects:
            status.moved, status.rescale = True, status.rescale or numbers.is_large
            self.numbers = NumberEdits()

    def ready(self) -> Plan:
        """The plan for the scene as it now stands."""
        if self.plan is not None and self.evaluating:
            return self.plan
        self.notice_settings()
        status = self.status
        if self.plan is None or status.stale:
            self.plan = self.build(exact=False)
        elif status.moved and not self.is_applied:
            state = self.plan.state
            self.ignored += fixed_but_moving(self.plan, 0)
            apply_edits(state, self.store)
            if status.rescale:
                self.choose_scales(self.plan)
            state.edits = status.edits + 1
            self.apply_scales(state)
            self.is_applied = True
        return self.plan

    def build(self, exact: bool) -> Plan:
        """Make a new plan. If `exact`, it takes over all the history, as a copy's does."""
        status = self.status
        history = self.history if self.plan is None else read_history(self.plan, True)
        systems: list[Any] = [system for system in self.systems if is_compiled(system)]
        # By name, so that the order in which systems were given cannot change the last bits.
        systems.sort(key=lambda system: (stage_of(system), type(system).__name__))
        with LOCK:
            plan = Plan(self.store, self.systems, status.warned, status.solver)
            state = plan.state
            state.time, state.edits = self.clock.time, status.edits
            plan.watched.update(kind for role, kind in ROLES.items() if role != "name")
            plan.keep("state", state, "dissipated", "supplied", "inner_step", inherit=True)
            plan.keep("state", state, "angular_momentum")
            prepare_all(systems, plan)
            # To fix a body that is moving is a way to stop it, so only new bodies are in doubt.
            known = 0 if self.plan is None else self.plan.state.ids.max(initial=0)
            self.ignored += fixed_but_moving(plan, known) if self.clock.time == 0 or known else []
            apply_edits(state, self.store)
            plan.finish()
            if self.plan is None:
                require_fit(plan, history, exact)
            write_history(plan, history, only_inherited=not exact)
            self.warnings = list(scene_warnings(plan))
            if status.must_choose:
                self.choose_scales(plan)
        self.apply_scales(state)
        self.loop = Loop(
            state=state,
            clock=self.clock,
            advance=plan.advance,
            last_good=Checkpoint.sized_for(state),
            guarded=plan.advance is not plan.self_guarding,
        )
        plan.bind(rewind, self.loop.last_good)  # so that undoing a step never waits to compile
        self.settings, self.history, status.stale = SettingsWatch(systems), {}, False
        self.numbers, self.is_applied = NumberEdits(), False
        return plan

    def apply_scales(self, state: State) -> None:
        state.dt = self.status.dt
        state.haste = self.status.haste
        state.is_damped = self.status.is_damped
        state.length = self.status.length
        state.glance = choose_glance(state.dt, self.store.world.units == SI)

    def choose_scales(self, plan: Plan) -> None:
        status = self.status
        status.length, plan.scales_chosen = typical_length(plan), plan.scales_chosen + 1
        with self.evaluation(plan):
            in_seconds = self.store.world.units == SI
            step = Step(status.fixed_dt) if status.fixed_dt else choose_step(plan, in_seconds)
            status.dt, status.haste, status.is_damped = step
            if status.fixed_dt and "step" not in status.warned:
                self.warnings += [("step", text) for text in step_warnings(plan, status.dt)]

    # Running kernels.

    @contextmanager
    def evaluation(self, plan: Plan) -> Iterator[None]:
        """Wrap any call of the plan's kernels in this."""
        with LOCK:
            was_evaluating, self.evaluating = self.evaluating, True
            try:
                yield
            except Fault as fault:
                raise explain_fault(fault, plan, self.clock.time) from None
            finally:
                self.evaluating = was_evaluating

    def evaluate_forces(self) -> Plan:
        plan = self.ready()
        with self.evaluation(plan):
            accelerate(plan.state)
        return plan

    def begin_step(self) -> Plan:
        """Take in all edits since the last step, book their energy, and give any warnings."""
        if self.evaluating:
            raise SceneError("A force cannot run its own world. Work on `world.copy()` in a rule.")
        plan, status = self.ready(), self.status
        self.warnings, self.ignored = self.ignored[:1] + self.warnings, []
        while self.warnings:
            key, text = self.warnings.pop(0)
            if key not in status.warned:
                status.warned.append(key)
                warn(text)
        if status.starting_energy is None:
            status.starting_energy = sum(self.energies(plan))
        plan.state.supplied += self.take_edit_energy()
        status.edits += status.moved
        plan.state.edits, status.moved, status.must_choose = status.edits, False, False
        status.rescale = False
        if status.dt != self.clock.dt or self.clock.steps == 0:
            self.clock.restart(self.clock.time, status.dt)
        return plan

    def move(
        self,
        count: int = 1,
        part: float | None = None,
        end: float | None = None,
        most_calls: int = 1,
    ) -> int:
        """Take up to `count` whole steps, or one of length `part` that ends at the time `end`.

        No rule or handler runs. Call `begin_step` first. Gives the number of calls of the plan.
        """
        plan, loop, clock = self.plan, self.loop, self.clock
        assert plan is not None and loop is not None
        before = clock.epoch, clock.steps
        if part is not None:
            clock.epoch, clock.steps = clock.time + part if end is None else end, -1
        calls_python = plan.state.forces.calls_python
        if calls_python:  # such a force may read things that have changed unseen
            plan.state.fresh = False
        with LOCK:
            try:
                self.evaluating = True
                return take_steps(loop, count, clock.dt if part is None else part, most_calls)
            except Fault as fault:
                time = loop.last_good.time if loop.guarded else plan.state.time
                raise explain_fault(fault, plan, time) from None
            finally:
                self.evaluating = plan.state.is_ahead = False
                if clock.steps < 0:
                    clock.epoch, clock.steps = before
                if loop.in_step:  # it failed part way, and may have left solver history half made
                    rewind(loop.last_good, plan.state)
                    loop.in_step, self.status.stale = False, True
                if calls_python:  # what a force does to its own fields is not an edit
                    self.settings = self.settings.renewed()

    # Energy.

    def energies(self, plan: Plan) -> tuple[float, float]:
        """Kinetic and potential."""
        with self.evaluation(plan):
            potentials = [call(f.potential, plan.state) for f in plan.forces if f.potential]
            return kinetic_energy(plan.state), float(sum(potentials))

    def account(self, plan: Plan) -> tuple[float, float, float, float]:
        """Kinetic, potential and supplied energy, and the account's error."""
        status = self.status
        kinetic, potential = self.energies(plan)
        total = kinetic + potential
        supplied = plan.state.supplied
        if status.energy_before_edits is not None:
            supplied += total - status.energy_before_edits
        start = total if status.starting_energy is None else status.starting_energy
        return kinetic, potential, supplied, total + plan.state.dissipated - supplied - start

    def take_edit_energy(self) -> float:
        """The energy that edits have added since the last call."""
        before = self.status.energy_before_edits
        if before is None:
            return 0.0
        added = sum(self.energies(self.ready())) - before
        self.status.energy_before_edits = None
        return added
