"""`Engine`: keeps the plan of a step in line with the scene, and runs its kernels."""

from collections.abc import Iterable, Sequence
from typing import Any

import esper

from newtonia.core.base.errors import Fault, SceneError, warn
from newtonia.core.base.units import SI
from newtonia.core.ecs.entity import Entity, id_of
from newtonia.core.ecs.esper_context import LOCK
from newtonia.core.ecs.spec import ROLES, role_of
from newtonia.core.ecs.store import Store
from newtonia.core.jit import prepared
from newtonia.core.plan.base_system import is_compiled, prepare_all, stage_of
from newtonia.core.plan.checkpoint import Checkpoint, rewind
from newtonia.core.plan.history import History, read_history, write_history
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.scene_warnings import FIXED_BUT_MOVING, scene_warnings
from newtonia.core.plan.state import State, accelerate
from newtonia.core.plan.state_arrays import MOTION_ROLES
from newtonia.core.plan.step_size import Step, choose_glance, choose_step, step_warnings
from newtonia.core.run.clock import Clock
from newtonia.core.run.edits import Edits
from newtonia.core.run.faults import explain_fault
from newtonia.core.run.loop import Loop, take_steps
from newtonia.core.run.settings_watch import SettingsWatch
from newtonia.core.run.status import Status
from newtonia.core.run.stored_history import require_fit

MANY_ROWS = 32  # if so many come or go at once, the step is chosen again in any case
Time = tuple[float, int, float, float]  # a clock's fields


class Engine:
    """Observes a store, builds a plan from `systems` when one is needed, and runs its kernels."""

    def __init__(self, store: Store, systems: Sequence[esper.Processor]) -> None:
        self.store = store
        self.systems = systems
        self.status = Status()
        store.observer = self
        self.clock = Clock(dt=self.status.dt)
        self.history: History = {}  # stands in for the plan's own until there is one
        self.plan: Plan | None = None
        self.loop: Loop | None = None
        self.settings = SettingsWatch([])
        self.edits = Edits()
        self.is_applied = False  # the plan has taken in the edits of the motion
        self.has_chosen = False  # the step, as it did so
        self.is_noted = False  # the energy before them is known, or not needed
        self.changes = 0  # it rises whenever a body may have been moved or resized
        self.known_id = 0  # the last of the entities that have taken a step
        self.warnings: list[tuple[str, str]] = []
        self.ignored: list[tuple[str, str]] = []  # warnings whose cause a new plan no longer shows
        self.evaluating = False  # a kernel is running, and may be calling a user's force

    def resume(self, status: Status, history: History, time: Time) -> None:
        """Carry on from where an engine stood with this very scene. A plan that fits it is kept."""
        self.take_in_edits()
        self.changes += 1
        if self.status.stale or status.stale or status.solver != self.status.solver:
            self.plan = None
        warned = self.status.warned
        warned += [key for key in status.warned if key not in warned]
        vars(self.status).update(vars(status), warned=warned)
        clock = self.clock
        clock.epoch, clock.steps, clock.dt, clock.rate = time
        self.known_id = self.store.next_id - 1 if status.starting_energy is not None else 0
        self.is_applied = self.is_noted = False
        self.store.quiet.clear()
        if self.plan is not None:
            self.go_back(self.plan, history)
            return
        self.history = history
        started = status.starting_energy is not None
        # Without a plan, the energy before the next edit could not be found.
        if not status.stale or (started and status.energy_before_edits is None):
            self.plan = self.build(exact=not status.stale)

    def go_back(self, plan: Plan, history: History) -> None:
        state = plan.state
        state.time = self.clock.time
        state.edits = self.status.edits
        state.stale_count = state.impact_count = 0
        plan.derive_again()
        plan.take_in_motion(self.store.next_id)
        write_history(plan, history, is_exact=True)
        self.apply_scales(state)

    @property
    def time(self) -> float:
        """To a force, the time within the step at which it is being evaluated."""
        if not (self.evaluating and self.plan):
            return self.clock.time
        return self.plan.state.time

    @property
    def dt(self) -> float:
        return self.status.fixed_dt or self.ready().state.dt

    # Edits. The first three methods are those of the store's observer.

    def before_edit(self, kind: type, rows: Iterable[int], in_numbers: bool) -> bool:
        plan = self.plan
        if plan is None or kind not in plan.watched:
            return True
        if not self.is_noted or self.is_applied or self.evaluating:
            self.note_energy(plan)
        status = self.status
        if getattr(kind, "_role", None) in MOTION_ROLES:
            status.moved = True
            status.stale |= status.starting_energy is None  # some systems lay out by the motion
            return True
        if not status.stale:
            self.edits.note_fields(kind, rows, in_numbers)
        return status.stale

    def before_reshape(self, kind: type | None, entity: Entity | None = None) -> None:
        plan = self.plan
        if plan is not None and (kind is None or plan.matters(kind)):
            self.note_energy(plan)
            if not plan.state.is_roomy or (entity and self.store.dependents.get(id_of(entity))):
                self.outdate()
        columns = self.store.columns
        if columns.is_roomy != self.status.wants_room and (kind is None or is_physical(kind)):
            self.outdate()
            columns.is_roomy = self.status.wants_room
            self.store.pack()

    def after_reshape(self, rows: Iterable[int], old: int, new: int, kind: type | None) -> None:
        plan = self.plan
        if plan is not None and not self.status.stale and (kind is None or plan.matters(kind)):
            self.edits.note_shapes(rows, old, new)

    def outdate(self) -> None:
        """Call it just before a change that no plan can follow."""
        if self.plan is not None:
            self.note_energy(self.plan)
        self.status.stale = self.status.must_choose = True

    def note_energy(self, plan: Plan) -> None:
        """As it was before the first edit since the last step."""
        if self.evaluating:
            raise SceneError("A force may only read the world. Make changes in a System's process.")
        self.is_applied = False
        if self.is_noted:
            return
        status = self.status
        if status.starting_energy is not None and status.energy_before_edits is None:
            status.energy_before_edits = self.settings.as_last_seen(self.total_energy, plan)
        self.is_noted = True

    def take_in_edits(self) -> None:
        """Let the plan follow what has changed, or else mark it as stale."""
        plan = self.plan
        self.store.quiet.clear()
        if plan is None:
            return
        status = self.status
        follows = not status.stale and plan.layout == self.store.columns.layout
        for has_changed in plan.watches:
            follows = follows and not has_changed()
        if self.settings.changed():
            self.note_energy(plan)
            follows = follows and self.edits.note_settings(plan, self.settings)
            self.settings = self.settings.renewed()
        if follows and self.edits.are_waiting:
            edits = self.edits
            self.edits = Edits()
            follows = edits.carry_out(plan)
            self.changes += 1
            status.moved = status.rescale = True
            status.must_choose |= len(edits.reshaped) >= MANY_ROWS
        if not (follows or status.stale):
            self.outdate()

    def ready(self) -> Plan:
        """The plan for the scene as it now stands."""
        if self.evaluating and self.plan is not None:
            return self.plan
        self.take_in_edits()
        status = self.status
        plan = self.plan
        if plan is None or status.stale:
            plan = self.plan = self.build(exact=False)
        elif status.moved and not self.is_applied:
            self.take_in_motion(plan, self.known_id if plan.state.stale_count else 0)
            plan.state.edits = status.edits + 1
            self.has_chosen = self.is_choice_due(plan)
            if self.has_chosen:
                self.choose_scales(plan)
                self.apply_scales(plan.state)
            self.is_applied = True
            self.changes += 1
        return plan

    def take_in_motion(self, plan: Plan, known_id: int) -> None:
        """To fix a body that is moving is a way to stop it, so only later ones are in doubt."""
        if (row := plan.take_in_motion(known_id)) >= 0:
            self.ignored.append(("fixed but moving", FIXED_BUT_MOVING.format(plan.entity(row))))

    def is_choice_due(self, plan: Plan) -> bool:
        """A method with no error control cannot wait."""
        status = self.status
        if not status.rescale:
            return False
        is_urgent = plan.fixed_step and not (plan.subdivides or status.fixed_dt)
        return status.must_choose or is_urgent or status.may_choose(plan.state.time)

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
            state.time = self.clock.time
            state.edits = status.edits
            plan.watched.update(kind for role, kind in ROLES.items() if role != "name")
            plan.keep("state", state, "dissipated", "supplied", "inner_step", inherit=True)
            plan.keep("state", state, "angular_momentum")
            prepare_all(systems, plan)
            self.take_in_motion(plan, self.known_id)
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
        self.take_steps = prepared(take_steps, self.loop, 0, 0.0, 0)
        plan.bind(rewind, self.loop.last_good)  # so that undoing a step never waits to compile
        self.settings = SettingsWatch(systems)
        self.history = {}
        self.edits = Edits()
        status.stale = self.is_applied = False
        return plan

    def apply_scales(self, state: State) -> None:
        status = self.status
        state.dt = status.dt
        state.haste = status.haste
        state.is_damped = status.is_damped
        state.length = status.length
        state.glance = choose_glance(status.dt, self.store.world.units == SI)

    def choose_scales(self, plan: Plan) -> None:
        status = self.status
        status.length = plan.measure_scene()
        with self.evaluation(plan):
            in_seconds = self.store.world.units == SI
            step = Step(status.fixed_dt) if status.fixed_dt else choose_step(plan, in_seconds)
            status.dt, status.haste, status.is_damped = step
            if status.fixed_dt and plan.fixed_step and "step" not in status.warned:
                self.warnings += [("step", text) for text in step_warnings(plan, status.dt)]

    # Running kernels.

    def evaluation(self, plan: Plan) -> "Evaluation":
        """Wrap any call of the plan's kernels in this."""
        return Evaluation(self, plan)

    def evaluate_forces(self) -> Plan:
        plan = self.ready()
        with self.evaluation(plan):
            accelerate(plan.state)
        return plan

    def begin_step(self) -> Plan:
        """Take in all edits since the last step, book their energy, and give any warnings."""
        if self.evaluating:
            raise SceneError("A force cannot run its own world. Work on `world.copy()` in a rule.")
        plan = self.ready()
        status = self.status
        clock = self.clock
        if self.warnings or self.ignored:
            self.give_warnings()
        if status.starting_energy is None:
            status.starting_energy = self.total_energy(plan)
        if status.energy_before_edits is not None:
            plan.state.supplied += self.total_energy(plan) - status.energy_before_edits
            status.energy_before_edits = None
        if status.moved:
            if self.has_chosen if self.is_applied else self.is_choice_due(plan):
                status.count_choice(clock.time)
            plan.state.edits = status.edits = status.edits + 1
        status.moved = status.must_choose = self.is_noted = False
        status.wants_room = plan.wants_room
        self.known_id = self.store.next_id - 1
        if status.dt != clock.dt or not clock.steps:
            clock.restart(clock.time, status.dt)
        return plan

    def give_warnings(self) -> None:
        self.warnings = self.ignored[:1] + self.warnings
        self.ignored = []
        while self.warnings:
            key, text = self.warnings.pop(0)
            if key not in self.status.warned:
                self.status.warned.append(key)
                warn(text)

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
        plan = self.plan
        loop = self.loop
        clock = self.clock
        assert plan is not None and loop is not None
        self.changes += 1
        if part is not None:
            before = clock.epoch, clock.steps
            clock.epoch = clock.time + part if end is None else end
            clock.steps = -1
        if plan.calls_python:  # such a force may read things that have changed unseen
            plan.state.fresh = False
        with LOCK:
            try:
                self.evaluating = True
                h = clock.dt if part is None else part
                calls: int = self.take_steps(loop, count, h, most_calls)
                return calls
            except BaseException as error:
                time = loop.last_good.time if loop.guarded else plan.state.time
                if isinstance(error, Fault):
                    error = explain_fault(error, plan, time)
                    self.undo_step(plan, loop)
                    raise error from None
                self.undo_step(plan, loop)
                raise
            finally:
                self.evaluating = False
                if part is not None and clock.steps < 0:
                    clock.epoch, clock.steps = before
                if plan.calls_python:  # what a force does to its own fields is not an edit
                    self.settings = self.settings.renewed()

    def undo_step(self, plan: Plan, loop: Loop) -> None:
        """It has failed part way, and may have left the solvers' history half made."""
        plan.state.is_ahead = False
        if loop.in_step:
            rewind(loop.last_good, plan.state)
            loop.in_step = False
            self.status.stale = True

    # Energy.

    def total_energy(self, plan: Plan) -> float:
        with self.evaluation(plan):
            return plan.find_energy()

    def account(self, plan: Plan) -> tuple[float, float, float, float]:
        """Kinetic, potential and supplied energy, and the account's error."""
        status = self.status
        total = self.total_energy(plan)
        supplied = plan.state.supplied
        if status.energy_before_edits is not None:
            supplied += total - status.energy_before_edits
        start = total if status.starting_energy is None else status.starting_energy
        error = total + plan.state.dissipated - supplied - start
        return plan.energy.kinetic, plan.energy.potential, supplied, error


class Evaluation:
    __slots__ = ("engine", "plan", "was_evaluating")

    def __init__(self, engine: Engine, plan: Plan) -> None:
        self.engine = engine
        self.plan = plan

    def __enter__(self) -> None:
        LOCK.acquire()
        self.was_evaluating = self.engine.evaluating
        self.engine.evaluating = True

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        try:
            if isinstance(error, Fault):
                raise explain_fault(error, self.plan, self.engine.clock.time) from None
        finally:
            self.engine.evaluating = self.was_evaluating
            LOCK.release()


def is_physical(kind: type) -> bool:
    return role_of(kind) not in ("", "name") or bool(getattr(kind, "_needs", None))
