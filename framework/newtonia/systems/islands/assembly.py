"""Putting a plan's constraint solver together, from whatever contacts and joints it has."""

import functools
from typing import Any

import numpy as np

from newtonia.components.motion import Velocity
from newtonia.core.base.tolerances import FALLBACK_STEP
from newtonia.core.jit import Floats, Hook, IntTable, bind_lazily, call, lazy_hook
from newtonia.core.numerics.union_find import unite_pairs
from newtonia.core.plan.checkpoint import Checkpoint
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.stages import Stage
from newtonia.systems.collision.broad_phase import Candidates, find_candidates
from newtonia.systems.collision.narrow_phase import NarrowPhase
from newtonia.systems.constraints.build import build_direct, build_problem, build_rows
from newtonia.systems.constraints.direct import forces, rattle, stepping
from newtonia.systems.constraints.members import Members, Trial
from newtonia.systems.constraints.rows import Rows, Sources
from newtonia.systems.integrator.lookout import finished_lookout
from newtonia.systems.islands import groups, ledger, projection, readings, step, striding
from newtonia.systems.islands.approximate import build_approximation, coast, withhold_power
from newtonia.systems.islands.graph import NODE, Graph, find_islands
from newtonia.systems.islands.guards import give_warnings
from newtonia.systems.islands.ledger import HELD_PARABOLAS, METHOD, Ledger
from newtonia.systems.islands.renewal import renew_bodies
from newtonia.systems.islands.solver import Solver
from newtonia.systems.substeps import stepper
from newtonia.systems.substeps.stepper import Substeps
from newtonia.systems.substeps.table import LAYOUT, PARTS, StoredTable


class Assembly:
    """For `plan.shared`. Contacts and joints add themselves at `Stage.FORCES`."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.members = Members()
        self.strides = False
        plan.later(Stage.CONTACTS, self.install)

    @functools.cached_property
    def rows(self) -> Rows:
        return build_rows(self.plan.state)

    @functools.cached_property
    def solver(self) -> Solver:
        plan = self.plan
        state = self.plan.state
        count = len(self.plan.state.ids)
        direct = build_direct(build_problem(self.rows, state), state)
        entries = np.zeros((count, ledger.COLUMNS))
        memory = np.zeros((count, stepper.COLUMNS))
        plan.constraints.append(bind_lazily(forces.add_forces, direct, state))
        plan.aim_drift = self.aim_drift
        plan.offer_strides = self.offer_strides
        plan.approximation = self.approximation
        island, group, in_group, method = np.zeros((4, count), np.int64)
        solver = Solver(
            rows=self.rows,
            members=self.members,
            graph=Graph(
                island=island,
                group=group,
                nodes=np.zeros(count, NODE.dtype),
                reach=np.zeros(count),
            ),
            direct=direct,
            trial=Trial(
                start=Checkpoint.sized_for(state), origin=direct.origin, travel=direct.travel
            ),
            stepper=Substeps(rows=self.rows, members=self.members, direct=direct, memory=memory),
            ledger=Ledger(
                bodies=entries, before=entries.copy(), memory_before=memory.copy(), edits=-1
            ),
            only_exact=plan.solver == "exact",
            only_substeps=plan.solver == "substeps",
            slept=np.zeros(count, np.bool_),
            in_group=in_group,
            done=np.zeros(count, np.bool_),
            waits=np.zeros(count, np.bool_),
            waiting_since=np.zeros(count),
            left_then=np.zeros(count),
            advanced_with=np.arange(count),
            method=method,
            asleep=np.zeros(count, np.bool_),
            dissipated=np.zeros(count),
            supplied=np.zeros(count),
        )
        mobile = state.moves | state.spins if len(state.spins) else state.moves
        plan.census.keep_rows(solver.graph, "mobile", mobile)
        return solver

    @property
    def trial(self) -> Trial:
        return self.solver.trial

    def add_sources(self, added: Sources) -> None:
        for name in (
            "list_joints",
            "find_contacts",
            "list_contacts",
            "update",
            "centre_friction",
            "follow_pressure",
            "inspect",
            "report",
            "ask_laws",
            "confine",
            "free_trapped",
            "commit",
            "load_ratio",
            "note_load_ratio",
            "highest_peak",
            "fracture",
        ):
            if new := getattr(added, name):
                old = getattr(self.rows.sources, name)
                setattr(self.rows.sources, name, Hook.chain([old, new]) if old else new)

    def add_joints(
        self,
        sources: Sources,
        bodies: IntTable,
        ties: IntTable,
        sizes: Floats,
        parts: dict[int, int],
        has_loop: bool,
    ) -> None:
        """`bodies` and `ties` are as in `Graph`, and `parts` has the pieces of each hub."""
        solver = self.solver
        rows = self.rows
        self.add_sources(sources)
        solver.stepper.inspect_joints = sources.inspect
        solver.graph.joined = bodies
        solver.graph.joint_size = sizes
        solver.graph.ties = ties
        rows.jointed[ties] = True
        solver.graph.next_joint, self.members.joints = np.zeros((2, len(bodies)), np.int64)
        rows.jointed[bodies[bodies >= 0]] = True
        rows.has_loop = has_loop
        rows.parts[list(parts)] = list(parts.values())
        solver.direct.problem.pattern.latest = np.zeros(
            len(rows.parts) + sum(parts.values()), np.int64
        )
        self.plan.state.uses_velocity = True
        self.plan.project_velocities = self.project_velocities
        solver.shut_joints = bind_lazily(projection.shut_joints, solver, self.plan.state)

    def project_velocities(self) -> None:
        self.run(projection.project_velocities)

    def add_contacts(
        self,
        sources: Sources,
        near: Candidates,
        narrow: NarrowPhase,
        parabolas: Hook,
        unknowns: int,
    ) -> None:
        solver = self.solver
        self.add_sources(sources)
        solver.graph.near = near
        solver.graph.narrow = narrow
        solver.play_parabolas = parabolas
        solver.has_contacts = True
        solver.unknowns = unknowns
        self.plan.has_events = True
        solver.find_candidates = self.plan.bind(find_candidates, near)
        self.plan.keep("islands", near, "stretch", inherit=True)
        self.plan.keep("islands", near, "size")

    def offer_strides(self) -> Hook:
        """Only to joints that are integrated as one in any case."""
        plan = self.plan
        graph = self.solver.graph
        if plan.has_events or plan.solver == "substeps" or len(plan.state.memory):
            return Hook()
        if plan.state.is_roomy and not plan.upkeep.pinned[graph.mobile].all():
            return Hook()  # since others may come and go
        couplings = [] if plan.state.is_roomy else plan.couplings
        joined = np.concatenate([graph.joined, graph.ties, *couplings])
        island = np.arange(len(plan.state.ids))
        unite_pairs(island, joined[np.isin(joined, graph.mobile).all(axis=1)])
        roots = np.count_nonzero(island[graph.mobile] == graph.mobile)
        self.strides = plan.selectable and (roots == 1 or not plan.local)
        return (
            bind_lazily(striding.remove_drift, self.solver, plan.state) if self.strides else Hook()
        )

    def install(self) -> None:
        if "solver" not in vars(self):
            return
        plan = self.plan
        state = self.plan.state
        solver = self.solver
        direct = self.solver.direct
        graph = solver.graph
        movers = solver.graph.near.colliders.movers
        graph.separable = plan.local and plan.selectable
        self.couple()
        plan.on_couplings.append(self.couple)
        plan.upkeep.derive(plan.bind(renew_bodies, solver))
        solver.uniform = plan.uniform
        solver.approximation.lookout = plan.shared(finished_lookout)
        solver.parabolic = plan.uniform and not (plan.fixed_step or solver.only_substeps)
        solver.selectable = plan.selectable
        solver.crowded = plan.crowded
        solver.only_balls = bool(
            solver.has_contacts
            and not len(graph.joined)
            and state.moves[movers].all()
            and not np.diff(graph.near.colliders.first)[movers].any()
        )
        direct.integrate = plan.advance
        direct.potential = Hook.chain(f.potential for f in plan.forces)
        direct.controlled = not plan.fixed_step
        direct.may_sleep = plan.local and not plan.restless
        self.rows.has_drives = plan.restless
        direct.parabolas = plan.flies_parabolas
        solver.find_islands = bind_lazily(find_islands, graph, state)
        solver.advance_islands = bind_lazily(step.advance_islands, solver, state)
        solver.advance_group = bind_lazily(groups.advance_group, solver, state)
        solver.advance_directly = bind_lazily(stepping.advance, direct, state)
        solver.approximate = lazy_hook(state, lambda: build_approximation(solver, state))
        plan.keep("islands", solver.ledger, "bodies", inherit=True, by_id=True)
        if not graph.separable:
            plan.constraints.insert(0, bind_lazily(coast, solver, state))
            plan.powers.append(bind_lazily(withhold_power, solver, state))
        if solver.has_contacts:
            sections = len(graph.near.colliders.pieces.curves.sections)
            table = StoredTable(solver.stepper.tables, sections)
            plan.keep(f"manifolds-{LAYOUT}", table, *PARTS, inherit=True)
        plan.keep("substeps", solver.stepper, "memory", inherit=True, by_id=True)
        plan.after_step.append(lambda: give_warnings(plan, solver))
        plan.keep("islands", solver.ledger, "approximated_until", "in_play", inherit=True)
        plan.keep("islands", solver.ledger, "edits", "edited_at")
        plan.keep("constraints", direct.cache, "entries", "count", inherit=True)
        if Velocity in plan.handled:
            plan.advance = plan.bind(striding.advance if self.strides else step.advance, solver)

    def couple(self) -> None:
        graph = self.solver.graph
        couplings = self.plan.coupled_pairs()
        is_mobile = np.zeros(len(graph.island), np.bool_)
        is_mobile[graph.mobile] = True
        graph.couplings = couplings[is_mobile[couplings].all(axis=1)]

    def aim_drift(self, swing: Hook) -> Hook:
        state = self.plan.state
        if not self.plan.selectable and not len(state.turning) and state.twisted.any():
            return Hook()  # a teaching scheme turns the bodies, outside the drift
        start = Checkpoint.sized_for(state)
        best = Checkpoint.sized_for(state)
        data = rattle.Aim(problem=self.solver.direct.problem, swing=swing, start=start, best=best)
        return bind_lazily(rattle.aim, data, state)

    # Readings.

    def run(self, function: Any, *arguments: float) -> float:
        state = self.plan.state
        # It may be being chosen from this.
        dt = state.dt
        state.dt = state.dt or FALLBACK_STEP
        try:
            return call(self.plan.bind(function, self.solver), state, *arguments)
        finally:
            state.dt = dt

    def forces_around(self, body: int | None) -> tuple[Any, Any]:
        """The rows of the joints and of the contacts in a body's island, with their forces.

        With no body, those of all the joints as if nothing touched.
        """
        rows = self.rows
        self.rows.observing = True
        try:
            self.run(readings.examine, -1 if body is None else body)
        finally:
            rows.observing = False
        return rows.table[: rows.joint_rows], rows.table[rows.joint_rows : rows.count]

    def bodies_near(self, obstacle: int) -> list[int]:
        self.run(readings.list_near_pairs)
        pairs = self.solver.graph.near.pairs[: self.solver.graph.near.count]
        return list(pairs[pairs[:, 1] == obstacle, 0])

    def exerted(self, rows: Any, sizes: Floats, field: str, value: int) -> tuple[Floats, Floats]:
        """The force and the torque of each row, on its ends with this "body" or this "side"."""
        forces, torques = np.zeros((2, len(rows), 3))
        for k in range(int((rows["last"] - rows["stop"]).max(initial=0))):
            end = self.rows.ends[np.minimum(rows["stop"] + k, rows["last"] - 1)]
            acting = ((rows["stop"] + k < rows["last"]) & (end[field] == value)) * sizes
            forces += acting[:, None] * end["linear"]
            torques += acting[:, None] * end["angular"]
        return forces, torques

    def approximation(self) -> str:
        entries = self.solver.ledger.bodies
        until = self.solver.ledger.approximated_until
        if count := int((entries[:, METHOD] >= HELD_PARABOLAS).sum()):
            bodies = "1 body is" if count == 1 else f"{count:,} bodies are"
            if self.solver.only_substeps:
                return f"Approximate: {bodies} in sub-steps, as the world's solver asks."
            return f"Approximate: {bodies} in contacts too many or too busy to solve exactly."
        return f"Approximate until time {until:.6g}, and exact since." if until else ""
