"""Handing a plan's contacts to the solver: their records and kernels, wired together."""

import math

import numpy as np

from newtonia.components.drives import Conveyor, Driven
from newtonia.components.shapes import Box, Cylinder
from newtonia.core.jit import Ints, bind_lazily, lazy_hook
from newtonia.core.plan.plan import Plan
from newtonia.systems.collision.broad_phase import Candidates, Pairing, pair_up
from newtonia.systems.collision.build import build_narrow_phase
from newtonia.systems.collision.colliders import Colliders
from newtonia.systems.collision.riding import Riders
from newtonia.systems.constraints.rows import Sources
from newtonia.systems.contacts import finding
from newtonia.systems.contacts.parabolas.queue import build_queue
from newtonia.systems.contacts.readings import SystemFor, contact_shares
from newtonia.systems.contacts.rows import (
    Contacts,
    centre_friction,
    follow_pressure,
    list_contacts,
    update_contacts,
)
from newtonia.systems.contacts.trapped import free_trapped
from newtonia.systems.islands.assembly import Assembly
from newtonia.systems.laws.materials import Materials
from newtonia.systems.link_ends import may_overlap


def add_contacts(
    plan: Plan, colliders: Colliders, materials: Materials, collide: bool, system_for: SystemFor
) -> None:
    state, assembly = plan.state, plan.shared(Assembly)
    riders = riders_of(plan, colliders)
    contacts = Contacts(
        rows=assembly.rows,
        members=assembly.members,
        colliders=colliders,
        materials=materials,
        cache=assembly.solver.direct.cache,
        narrow=build_narrow_phase(colliders, riders, state),
        again=build_narrow_phase(colliders, riders, state),
    )
    contacts.narrow.remembers = True
    contacts.has_solids = bool(
        (plan.has(Cylinder) | (plan.values(Box)[:, 2] > 0))[colliders.movers].any()
    )
    if plan.has(Conveyor).any():
        contacts.belt_speed = plan.values(Conveyor)[:, 0]
    plan.reactions.append(lambda body: contact_shares(assembly, contacts, system_for, body))
    sources = Sources(
        find_contacts=bind_lazily(finding.find_contacts, contacts, state),
        list_contacts=bind_lazily(list_contacts, contacts, state),
        update=bind_lazily(update_contacts, contacts, state),
        centre_friction=bind_lazily(centre_friction, contacts, state),
        follow_pressure=bind_lazily(follow_pressure, contacts, state),
        inspect=bind_lazily(finding.inspect_contacts, contacts, state),
        report=bind_lazily(finding.report_impacts, contacts, state),
        confine=bind_lazily(finding.confine, contacts, state),
        free_trapped=bind_lazily(free_trapped, contacts, state),
    )
    stepper = assembly.solver.stepper
    stepper.narrow, stepper.materials = contacts.narrow, materials
    stepper.belt_speed, stepper.has_solids = contacts.belt_speed, contacts.has_solids
    assembly.rows.reach[:] = np.maximum(assembly.rows.reach, colliders.bound[: len(state.ids)])
    assembly.add_contacts(
        sources,
        broad_phase(plan, colliders, collide),
        contacts.again,
        lazy_hook(state, lambda: build_queue(plan, contacts, assembly.trial)),
        unknowns=5 if materials.rolling else 3 if materials.rough else 1,
    )


def riders_of(plan: Plan, colliders: Colliders) -> Riders:
    riders = Riders(origin=plan.shared(Assembly).trial.origin)
    if len(colliders.pieces.crossings):
        riders.table = np.pad(plan.state.ids[:, None], ((0, 0), (0, 5))).astype(float)
        plan.keep("riders", riders, "table", inherit=True, by_id=True)
    return riders


def broad_phase(plan: Plan, colliders: Colliders, collide: bool) -> Candidates:
    count, sizes = len(plan.state.ids), colliders.size[colliders.movers]
    shaped, mobile = colliders.bound[:count] > 0, colliders.mobile[:count]
    near = Candidates(
        colliders=colliders,
        driven=np.flatnonzero(shaped & plan.has(Driven)),
        margin=np.zeros(count),
        least_margin=np.zeros(count),
        in_pile=np.zeros(count, np.bool_),
        lag=np.zeros(count),
        is_slow=np.zeros(count, np.bool_),
        horizon=np.zeros(count),
        size=float(np.median(sizes[sizes > 0])) if sizes.any() else math.inf,
        stretch=math.inf,
    )
    if collide and shaped.any():
        first, partner = excluded_partners(plan)
        pairing = Pairing(
            near=near,
            shapes=np.flatnonzero(shaped),
            obstacles=np.flatnonzero(shaped & ~mobile),
            points=np.flatnonzero(mobile & ~shaped),
            solid_to_points=np.flatnonzero(shaped & ~mobile | colliders.is_track),
            outlines=np.flatnonzero(np.diff(colliders.first)),
            centre=np.zeros((shaped.sum(), 3)),
            reach=np.zeros(shaped.sum()),
            skin=np.zeros(shaped.sum()),
            first=first,
            partner=partner,
        )
        near.pair_up = plan.bind(pair_up, pairing)
    return near


def excluded_pairs(plan: Plan) -> set[tuple[int, int]]:
    """The rows that may overlap because a joint joins them, in both orders."""
    return {both for a, b in may_overlap(plan) for both in ((a, b), (b, a))}


def excluded_partners(plan: Plan) -> tuple[Ints, Ints]:
    """Where each row's partners start, and the partners."""
    both = np.array(sorted(excluded_pairs(plan)), np.int64).reshape(-1, 2)
    return np.searchsorted(both[:, 0], np.arange(len(plan.state.ids) + 1)), both[:, 1]
