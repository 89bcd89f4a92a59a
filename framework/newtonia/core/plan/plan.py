"""The plan of a step, which systems put together whenever the scene changes.

Every system's `_prepare` is called first. Then what they left for `later` runs, stage by stage,
and each of those wraps `plan.advance` in its own work:

    merging(drives(constraints(rotation(integration(forces)))))
"""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np
from esper import Processor

from newtonia.core.base.errors import SceneError
from newtonia.core.ecs.entity import Entity
from newtonia.core.ecs.spec import ROLES, columns_of
from newtonia.core.ecs.store import Store
from newtonia.core.jit import (
    Flags,
    Floats,
    Hook,
    Ints,
    IntTable,
    Record,
    Table,
    call,
    kernel,
    prepared,
)
from newtonia.core.plan.cells import Cells, publish
from newtonia.core.plan.census import Census
from newtonia.core.plan.rigid_body import Energy, find_energy
from newtonia.core.plan.share import Share
from newtonia.core.plan.stages import Stage
from newtonia.core.plan.state import State
from newtonia.core.plan.state_arrays import (
    Matter,
    add_orientations,
    build_state,
    derive_masses,
    derive_tensors,
    take_in_motion,
)
from newtonia.core.plan.time_scales import Change, TimeScale
from newtonia.core.plan.upkeep import Upkeep

T = TypeVar("T")


class ForceEntry(NamedTuple):
    name: str
    push: Hook
    potential: Hook
    local: bool
    system: object
    uses_velocity: bool
    itemised: bool  # `Plan.reactions` gives its shares, link by link


class HistoryField(NamedTuple):
    record: object
    field: str
    inherit: bool
    by_id: bool


class Plan:
    """`state.dt` and `state.length` are chosen after the plan is made: read them in kernels."""

    def __init__(
        self, store: Store, systems: Sequence[Processor], warned: list[str], solver: str
    ) -> None:
        self.store = store
        self.solver = solver
        """For contacts and joints: "auto", "exact" or "substeps"."""
        self.systems = systems
        """All the world's systems, in the order given."""
        self.warned = warned
        """The keys of the warnings that the world has given, each of which it gives only once."""
        self.state = build_state(store)
        self.layout = store.columns.layout
        self.census = Census(store.columns, self.state, self.matters)
        """Keeps flags and lists of rows up to date, as entities come and go."""
        self.upkeep = Upkeep(self.state, self.census.classes.pinned)
        """Follows edits."""

        self.advance = Hook()
        """`call(advance, state, h)` moves every body on by any h ≥ 0, and adds h to the time.

        It is empty, and so false, if the world has no integrator. It may return a time within
        which it only reads what it already knows, so that steps there can be skipped.
        """
        self.self_guarding = Hook()
        """If `advance` is this very hook, it checks before it moves, so no step needs a backup."""
        self.project_velocities: Callable[[], None] = lambda: None
        """Makes the velocities obey the joints again, by the least impulses. It books nothing."""
        self.aim_drift: Callable[[Hook], Hook] = lambda swing: Hook()
        """Given the hook that turns bodies in a drift, one that aims it at the constraints."""
        self.uniform = True
        """Every free body has a constant acceleration and no torque, so it flies a parabola."""
        self.local = True
        """Each force is `sparse`, and can be found for the selected rows by themselves."""
        self.sparse = True
        """Each force on a body follows from its own motion and that of its `couplings` alone."""
        self.couplings: list[IntTable] = []
        """Pairs of rows that a local force joins."""
        self.on_couplings: list[Callable[[], None]] = []
        """To be called by whoever replaces some of those."""
        self.measurements: list[Callable[[], None]] = []
        """Run whenever the step is chosen, for what follows from the scene as a whole."""
        self.selectable = True
        """`advance` can move a selection of the bodies."""
        self.crowded = False
        """So many bodies act on each other that error control would cost too much."""
        self.has_events = False
        """The motion is no one smooth equation: a contact may begin or cease to act, say."""
        self.offer_strides: Callable[[], Hook] = Hook
        """If strides may run past a step with these joints, a hook that removes their drift."""
        self.remove_drift = Hook()
        """That hook, once a method has taken up the offer."""
        self.fixed_step = False
        """The method has no error control, so the step must resolve every time scale."""
        self.subdivides = False
        """It does have some: it is of low order, but cuts a step that proves too long."""
        self.flies_parabolas = False
        """The method moves free bodies along exact parabolas, with no inner steps."""
        self.jointed: Flags = np.zeros(len(self.state.ids), np.bool_)
        """The rows that a joint may move."""
        self.reach: Floats = np.zeros(len(self.state.ids))
        """A body's size, if a force on it follows from its shape and so has that rounding."""
        self.torqued = self.state.torqued
        """Mark the rows that a force may twist, and the integrator will turn them."""
        self.integrates_turns = True
        """If not, another system turns even those."""
        self.after_step: list[Callable[[], None]] = []
        """Run before the rules, after any step that set `state.wants_python`. They may edit."""
        self.interruptions: list[Callable[[], bool]] = []
        """Each says whether such work has fallen due in this step, for `until` to look then."""
        self.reactions: list[Callable[[int], Iterable[Share]]] = []
        """Each gives the forces of contacts or links on a row. Called just after `accelerate`."""
        self.readouts: dict[type, Callable[[int, str], Any]] = {}
        """By kind of component, a reading such as "tension", given its row. Called likewise."""
        self.potentials: list[Callable[[Flags], float]] = []
        """Each gives the potential energy that would go if the marked rows were taken away."""
        self.virials: list[Callable[[], float]] = []
        """Each gives Σ r · F over some pairs of bodies. Called just after `accelerate`."""
        self.wrap = Hook()
        """Brings the bodies back into a periodic box."""
        self.varying: dict[type, Ints] = {}
        """The kinds of component that a `Rate` changes within a step, and in which rows."""
        self.is_complete = False
        """This is the start of a scene with no rule that could yet spawn what seems missing."""
        self.restless = False
        """Something is driven, so bodies at rest may not stay so."""
        self.preparing: object = None
        """The system that is adding its part."""
        self.approximation: Callable[[], str] = str
        """A sentence on what is being approximated, or was; empty if nothing."""
        self.watches: list[Callable[[], bool]] = []
        """Each says whether something outside the systems' fields has outdated this plan."""
        self.warnings: list[str] = []
        """Each becomes one `SceneWarning` when the world next runs."""
        self.notes: dict[int, str] = {}
        """By `id(system)`, what `World.describe` adds about it."""

        self.forces: list[ForceEntry] = []
        self.arranged_forces = Hook()
        """If an integrator has arranged the forces in a way of its own."""
        self.constraints: list[Hook] = []
        """Forces that answer the others, and so run after them all."""
        self.powers: list[Hook] = []
        """For a force that does work without reading the velocity: books F·v from its last F."""
        self.time_scales: list[TimeScale] = []
        self.kept: dict[str, HistoryField] = {}
        self.soundness: dict[str, Callable[[Any], object]] = {}
        self.subjects: dict[int, Flags] = {}
        self.handled: set[type] = set()
        self.watched: set[type] = set()
        self.scales_chosen = 0
        """How often the time scales have been measured, so that none is kept past an edit."""
        self._shared: dict[Any, Any] = {}
        self._later: list[tuple[Stage, object, Callable[[], None]]] = []
        self._needed: dict[type, bool] = {}
        self.add_matter()

    def add_matter(self) -> None:
        state = self.state
        store = self.store
        for flags in (state.moves, state.torqued, state.twisted):
            self.census.keep_flags(flags)
        self.census.keep_rows(state, "still", ~state.moves, if_vacant=True)
        self.matter = Matter(fixed=self.census.keep_flags(store.role_mask("fixed")))
        self.upkeep.derive(self.bind(derive_masses, self.matter), ROLES.get("mass", Store))
        take_in = prepared(take_in_motion, self.matter, state, 0)
        self.take_in_motion: Callable[[int], int] = partial(take_in, self.matter, state)
        if store.role_mask("orientation").any():
            self.orient()

    # Reading the scene. A later edit of any kind read here builds a new plan, unless `upkeep`
    # follows it, or it is Position, Velocity, Orientation or AngularVelocity.

    def matters(self, kind: type) -> bool:
        """Whether it makes a difference to the plan that an entity has one."""
        if kind not in self._needed:
            self._needed[kind] = bool(getattr(kind, "_needs", None))
        return kind in self.watched or self._needed[kind]

    def has(self, *kinds: type) -> Flags:
        """For each row, whether it has all these components."""
        self.watched.update(kinds)
        return self.store.mask(*kinds)

    def has_any(self, *kinds: type) -> Flags:
        self.watched.update(kinds)
        columns = self.store.columns
        found: Flags = np.array([not own.isdisjoint(kinds) for own in columns.kinds])
        return found[columns.archetype[: columns.count]]

    def rows(self, *kinds: type) -> Ints:
        return self.has(*kinds).nonzero()[0]

    def values(self, kind: type) -> Table:
        """A `@component`'s number fields for every row: 0 if it is absent, NaN for None."""
        self.watched.add(kind)
        return self.store.values(kind)

    def components(self, kind: type[T]) -> list[tuple[int, T]]:
        """(row, component) for each entity that has one."""
        return [(row, self.entity(row)[kind]) for row in self.rows(kind).tolist()]

    def entity(self, row: int) -> Entity:
        return self.store.entity_at(row)

    def row(self, entity: Entity) -> int:
        return self.store.row_of(entity)

    def orient(self) -> None:
        """Give the state its rotation arrays, even if no entity has an Orientation."""
        if len(self.state.orientation) < len(self.state.ids):
            add_orientations(self.state, self.matter, self.store)
            self.census.keep_flags(self.matter.oriented)
            self.census.keep_flags(self.state.spins)
            self.state.stale_count = len(self.state.ids)
            self.upkeep.derive(self.bind(derive_tensors, self.matter))

    def require_mass(self, system: object, rows: Ints) -> None:
        """Refuse a test particle among these rows."""
        massless = rows[self.state.moves[rows] & (self.state.mass[rows] == 0)]
        if len(massless):
            raise SceneError(
                f"{type(system).__name__} needs the mass of {self.entity(massless[0])}, "
                "which has none. Give it a Mass."
            )

    # Adding to the step.

    def acts_on(self, system: object, rows: Ints, *kinds: type) -> None:
        """Say which rows a system works on, and which kinds of component it handles. It pins
        them."""
        flags = np.zeros(len(self.state.ids), np.bool_)
        flags[rows] = True
        self.upkeep.pin(rows)
        self.acts_on_any(system, flags, *kinds)

    def acts_on_any(self, system: object, flags: Flags, *kinds: type) -> None:
        """The same for a system that follows such rows as they come and go."""
        self.subjects[id(system)] = self.census.keep_flags(flags.copy())
        self.handled.update(kinds)

    def bind(self, function: Callable[..., float | None], data: Record) -> Hook:
        return Hook.bind(function, data, self.state)

    def add_force(
        self,
        name: str,
        push: Hook,
        potential: Hook | None = None,
        *,
        uniform: bool = False,
        local: bool = False,
        sparse: bool = False,
        uses_velocity: bool = False,
        itemised: bool = False,
    ) -> int:
        """`push` adds to the accelerations, torques and powers; `potential` returns an energy.

        A `local` force acts on the selected rows alone, and does not depend on the time. A `sparse`
        one is found for all rows at once, but each follows from that body alone.
        One that may hold a brief pulse or a narrow region also calls `lookout.add_watcher`.
        Gives the number by which the force can blame itself in `state.failed_force`.
        """
        entry = ForceEntry(
            name, push, potential or Hook(), local, self.preparing, uses_velocity, itemised
        )
        self.forces.append(entry)
        self.uniform &= uniform
        self.local &= local
        self.sparse &= local or sparse
        self.state.uses_velocity |= uses_velocity
        return len(self.forces) - 1

    def add_readout(self, kind: type, read: Callable[[int, str], Any]) -> None:
        """If several systems act through one kind of link, their readings add up."""
        other = self.readouts.get(kind)
        self.readouts[kind] = (lambda *asked: other(*asked) + read(*asked)) if other else read

    def coupled_pairs(self) -> IntTable:
        """All the `couplings`, as one table."""
        return np.concatenate([np.zeros((0, 2), np.int64), *self.couplings])

    def add_time_scale(
        self,
        name: str,
        measure: Callable[[], float | Floats],
        rows: Ints | slice = slice(None),
        change: Change = Change.SWING,
        *,
        stiff: bool = True,
        can_lengthen: bool = False,
    ) -> None:
        """Report the shortest time in which these rows change: 1/ω for an oscillation, or infinity.

        It is `stiff` if a fixed-step method goes wrong on a longer step. Any scale can shorten
        the default step, but only one that `can_lengthen`, such as an orbit's, can lengthen it.
        """
        self.time_scales.append(TimeScale(name, measure, rows, change, stiff, can_lengthen))

    def keep(
        self, name: str, record: object, *fields: str, inherit: bool = False, by_id: bool = False
    ) -> None:
        """Declare fields as history: they affect later steps, and the scene does not imply them.

        That includes whatever `_prepare` derives from positions or velocities. Copies, snapshots
        and looks inside a step all restore them. A new plan starts afresh, unless `inherit`: then
        it takes the old values over, so they must refer to entities by `state.ids`. A table `by_id`
        has a row for each entity, with its id in the first column, and is matched up by that.
        """
        for field in fields:
            self.kept[f"{name}.{field}"] = HistoryField(record, field, inherit, by_id)

    def require_sound(self, name: str, is_sound: Callable[[Any], object]) -> None:
        """For a field of history that kernels index with, since a stored one may be damaged."""
        self.soundness[name] = is_sound

    def track(self, kind: type, field: str, rows: Ints, owners: Ints | None = None) -> Ints:
        """Let kernels change a number of these components. Gives its places in the state.

        With `owners` those are in `state.memory`, and each is undone when its owner's step is.
        Without, they are in `state.quantities`, which the integrator advances.
        """
        state = self.state
        column = self.store.column(kind)
        index = columns_of(kind).index(field)
        if owners is None:
            first = len(state.quantities)
            state.quantities = np.append(state.quantities, column[rows, index])
            state.quantity_rates = np.zeros(len(state.quantities))
        else:
            first = len(state.memory)
            state.memory = np.append(state.memory, column[rows, index])
            state.memory_owner = np.append(state.memory_owner, owners)
        cells = Cells(column=column, rows=rows, field=index, first=first, integrated=owners is None)
        state.publish = Hook.chain([state.publish, self.bind(publish, cells)])
        self.watched.add(kind)
        self.upkeep.copied.add(kind)
        self.upkeep.pin(rows)
        return np.arange(first, first + len(rows))

    def shared(self, make: Callable[["Plan"], T]) -> T:
        """The one `make(plan)` of this plan, for systems that feed a common solver."""
        if make not in self._shared:
            self._shared[make] = make(self)
        result: T = self._shared[make]
        return result

    def later(self, stage: Stage, build: Callable[[], None]) -> None:
        self._later.append((stage, self.preparing, build))

    def finish(self) -> None:
        state = self.state
        state.stale_count = len(state.ids)
        if not self.selectable:
            self.torqued |= state.twisted
        if len(state.spins):
            self.census.keep_rows(
                state, "turning", state.spins & self.torqued & self.integrates_turns
            )
            self.uniform &= not (state.spins & self.torqued).any()
        while self._later:  # a build may ask for one more, at a later stage
            self._later.sort(key=lambda entry: entry[0])
            _, self.preparing, build = self._later.pop(0)
            build()
        state.stale_count = 0
        state.turning_count = len(state.turning)
        state.selected_turning[: len(state.turning)] = state.turning
        forces = Hook.chain([force.push for force in self.forces] + self.constraints)
        state.forces = self.arranged_forces or forces
        state.powers = Hook.chain(self.powers)
        self.calls_python = forces.calls_python
        self.census.finish()
        self.wants_room = bool((state.moves & ~self.upkeep.pinned).any())
        derivations = Hook.chain(self.upkeep.derivations)
        self.derive_again = partial(prepared(run_hook, derivations, state), derivations, state)
        self.energy = Energy(potentials=Hook.chain(force.potential for force in self.forces))
        find = prepared(find_energy, self.energy, state)
        self.find_energy: Callable[[], float] = partial(find, self.energy, state)

    def measure_scene(self) -> float:
        """Before the step is chosen. Gives the median distance from the origin, which one far-flung
        body does not disturb."""
        self.scales_chosen += 1
        for measure in self.measurements:
            measure()
        state = self.state
        distances = np.maximum(np.abs(state.position).max(axis=1), self.reach)
        if len(state.inertia):  # a wheel at the origin still reaches out to its radius of gyration
            moments = state.inertia.trace(axis1=1, axis2=2)
            distances = np.maximum(distances, np.sqrt(moments * state.inverse_mass))
        distances = distances[distances > 0]
        middle = (len(distances) - 1) // 2
        if len(distances):
            distances.partition(middle)
        return float(distances[middle]) if len(distances) else 0.0


@kernel
def run_hook(hook: Hook, state: State) -> float:
    return call(hook, state)
