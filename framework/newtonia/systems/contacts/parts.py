"""The records and hooks of one plan's contacts, wired together."""

import functools
import math
from collections.abc import Callable, Iterator

import numpy as np

from newtonia.components.links import Pivot
from newtonia.core.jit import Floats, Hook, Ints
from newtonia.core.plan.checkpoint import Checkpoint
from newtonia.core.plan.plan import Plan
from newtonia.systems.contacts import step
from newtonia.systems.contacts.bodies import Bodies
from newtonia.systems.contacts.crowd.build import build_pile, crowd_reactions
from newtonia.systems.contacts.crowd.islands import find_islands
from newtonia.systems.contacts.crowd.memory import Memory
from newtonia.systems.contacts.crowd.walls import Room, confine
from newtonia.systems.contacts.exact import stepping
from newtonia.systems.contacts.exact.build import build_exact, exact_reactions
from newtonia.systems.contacts.flights import grip, power, slices
from newtonia.systems.contacts.flights.calendar import Calendar
from newtonia.systems.contacts.flights.paths import Paths
from newtonia.systems.contacts.flights.queue import Queue
from newtonia.systems.contacts.geometry import nearest, outlines
from newtonia.systems.contacts.geometry.candidates import Candidates
from newtonia.systems.contacts.geometry.pairing import Pairing, pair_up
from newtonia.systems.contacts.geometry.survey import Survey
from newtonia.systems.contacts.plumbing import on_demand, zeros
from newtonia.systems.contacts.rejoin import Rejoining, rejoin
from newtonia.systems.contacts.tolerances import FEW_BODIES, LEAST_STRETCH


class Parts:
    """Made before the integrator chooses its method; `install` then wraps that method."""

    def __init__(self, plan: Plan, bodies: Bodies, collide: bool, small: bool, uniform: bool):
        self.plan, self.bodies, self.small, self.uniform = plan, bodies, small, uniform
        self.collide = collide
        self.joints = Hook.chain(plan.constraints)
        self.switch = step.Switch()
        if small:  # before the joints, so that they answer the contacts' forces too
            plan.constraints.insert(0, plan.bind(step.push_if_on, self.switch))
        self.outlines_move = bool(np.diff(bodies.first)[bodies.movers].any())
        sizes = bodies.size[bodies.movers]
        self.typical_size = float(np.median(sizes[sizes > 0])) if sizes.any() else math.inf

    def install(self) -> None:
        plan, state, bodies = self.plan, self.plan.state, self.bodies
        self.flight = plan.advance
        self.potential = Hook.chain(force.potential for force in plan.forces)
        rejoining = Rejoining(flight=self.flight, potential=self.potential)
        self.rejoin = plan.bind(rejoin, rejoining) if plan.hold else Hook()
        self.near, self.memory = self.make_candidates(), Memory()
        self.queue = self.make_queue()
        uniform = self.uniform and not plan.fixed_step
        room = Room(bodies=bodies, potential=self.potential)
        sliced = slices.Slices(
            queue=self.queue,
            flight=self.flight,
            uniform=self.uniform,
            confine=self.later(lambda: plan.bind(confine, room)),
            find_islands=self.later(lambda: plan.bind(find_islands, self.queue)),
            settle=self.later(lambda: build_pile(self)),
        )
        if not plan.hold:  # what joints book in a flight is not the work of any force
            sliced.rebook = self.later(lambda: self.bind_rebook(sliced.ledger))
        self.solver = step.Solver(
            small=self.small,
            rejoin=self.rejoin,
            edits=-1,
            uniform=uniform,
            parabolic=uniform and not self.outlines_move and bool(state.moves[bodies.movers].all()),
            queue=self.queue,
            slices=self.later(lambda: plan.bind(slices.advance, sliced)),
            start=Checkpoint.sized_for(state),
        )
        self.solver.exact = self.later(lambda: plan.bind(stepping.advance, self.exact))
        bounces = bodies.bounce[0 if self.collide else len(state.ids) :]
        if self.small and plan.forces and (bounces < 1).any():
            # Something will come to rest. Compile for that now, and not while it is being watched.
            self.solver.exact = plan.bind(stepping.advance, self.exact)
        plan.advance = plan.bind(step.advance, self.solver)
        plan.keep("contacts", self.solver, "patience", "wait", inherit=True)
        plan.keep("contacts", self.solver, "edits")
        plan.keep("contacts", self.near, "stretch", inherit=True)
        plan.keep("contacts", self.memory, "forces", "count", "substeps", inherit=True)
        # First, since finding these leaves the joints with the tensions that go with them.
        plan.reactions.insert(0, self.reactions)
        if plan.hold:
            plan.readouts = {kind: self.after_contacts(f) for kind, f in plan.readouts.items()}

    def later(self, build: Callable[[], Hook]) -> Hook:
        return on_demand(self.plan.state, build)

    def bind_rebook(self, ledger: power.Ledger) -> Hook:
        end = Checkpoint.sized_for(self.plan.state)
        return self.plan.bind(
            power.rebook, power.Rebooking(ledger=ledger, queue=self.queue, end=end)
        )

    @functools.cached_property
    def exact(self) -> stepping.Exact:
        return build_exact(self)

    def make_candidates(self) -> Candidates:
        bodies, count = self.bodies, len(self.plan.state.ids)
        shaped, mobile = bodies.bound[:count] > 0, bodies.mobile[:count]
        many = self.collide and (shaped & mobile).sum() > FEW_BODIES
        near = Candidates(
            bodies=bodies,
            leeway=np.zeros(count),
            size=self.typical_size if many else math.inf,
            stretch=LEAST_STRETCH,
            shapes=np.flatnonzero(shaped),
            obstacles=np.flatnonzero(shaped & ~mobile),
            points=np.flatnonzero(mobile & ~shaped),
        )
        if self.collide and shaped.any():
            first, partner = pivot_partners(self.plan)
            pairing = Pairing(
                near=near,
                centre=np.zeros((len(near.shapes), 3)),
                reach=np.zeros(len(near.shapes)),
                first=first,
                partner=partner,
            )
            near.pair_up = self.plan.bind(pair_up, pairing)
        return near

    def make_queue(self) -> Queue:
        plan, bodies, count = self.plan, self.bodies, len(self.bodies.mobile)
        probe = nearest.Probe(bodies=bodies, vectors=np.zeros((2, 3)))
        paths = Paths(
            bodies=bodies,
            since=np.zeros(count),
            probe=probe,
            **zeros("position velocity acceleration", (count, 3)),
        )
        if self.collide and len(bodies.corner):
            paths.measure = plan.bind(nearest.measure, probe)
        spins = np.zeros((2, count if bodies.rough else 0, 3))
        rubbing = grip.Grip(paths=paths, gained=spins[0], turned=spins[1], normal=np.zeros((1, 3)))
        queue = Queue(
            near=self.near,
            paths=paths,
            calendar=Calendar(head=np.zeros(count, np.int64)),
            start=Checkpoint.sized_for(plan.state),
            growth=np.zeros((count, 3)),
            grip=rubbing,
            packed=np.zeros(count, np.bool_),
            **zeros("island impacts rattles losses", count, np.int64),
        )
        if bodies.rough:
            queue.rub = self.later(lambda: plan.bind(grip.rub, rubbing))
            queue.settle_spins = self.later(lambda: plan.bind(grip.settle_spins, rubbing))
        return queue

    def survey(self) -> Survey:
        survey = Survey(near=self.near, within=math.inf)
        if len(self.bodies.corner):
            survey.outlines = self.plan.bind(outlines.add_features, survey)
        return survey

    def reactions(self, row: int) -> Iterator[tuple[str, Floats]]:
        exact = self.small and not self.solver.patience
        for normal, friction in (exact_reactions if exact else crowd_reactions)(self, row):
            yield "Normal force", normal
            yield "Friction", friction

    def after_contacts(self, read: Callable[[int], float]) -> Callable[[int], float]:
        def read_with_contacts(row: int) -> float:
            list(self.reactions(row))
            return read(row)

        return read_with_contacts


def pivoted_pairs(plan: Plan) -> set[tuple[int, int]]:
    """The rows that may overlap because a Pivot joins them, in both orders."""
    joined = [(pivot.a, pivot.b) for _, pivot in plan.components(Pivot) if pivot.b is not None]
    return {(plan.row(a), plan.row(b)) for pair in joined for a, b in (pair, pair[::-1])}


def pivot_partners(plan: Plan) -> tuple[Ints, Ints]:
    """Where each row's partners start, and the partners."""
    both = np.array(sorted(pivoted_pairs(plan)), np.int64).reshape(-1, 2)
    return np.searchsorted(both[:, 0], np.arange(len(plan.state.ids) + 1)), both[:, 1]
