"""Handing a plan's contacts to the solver: their records and kernels, wired together."""

import math
from functools import partial

import numpy as np

from newtonia.components.drives import Conveyor, Driven
from newtonia.components.layers import Sensor
from newtonia.components.matter import Radius
from newtonia.components.shapes import Box, Capsule, Cylinder
from newtonia.core.base.errors import SceneError
from newtonia.core.jit import Flags, Ints, bind_lazily, kernel, lazy_hook
from newtonia.core.numerics.images import shortest_length
from newtonia.core.numerics.neighbours_kept import KeptNeighbours
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.state import State, stale_rows
from newtonia.systems.collision.broad_phase import Candidates, Pairing, pair_up
from newtonia.systems.collision.build import build_narrow_phase
from newtonia.systems.collision.colliders import Colliders
from newtonia.systems.collision.layers import read_layers
from newtonia.systems.collision.riding import Riders
from newtonia.systems.collision.shapes import SHAPES
from newtonia.systems.constraints.rows import Sources
from newtonia.systems.contacts import finding
from newtonia.systems.contacts.laws import Laws
from newtonia.systems.contacts.parabolas.queue import build_queue
from newtonia.systems.contacts.readings import SystemFor, contact_shares
from newtonia.systems.contacts.rows import (
    Contacts,
    centre_friction,
    follow_pressure,
    list_contacts,
    unknowns_of,
    update_contacts,
)
from newtonia.systems.contacts.trapped import free_trapped
from newtonia.systems.islands.assembly import Assembly
from newtonia.systems.islands.renewal import claim
from newtonia.systems.laws.materials import Materials
from newtonia.systems.link_ends import may_overlap


def add_contacts(
    plan: Plan, colliders: Colliders, materials: Materials, collide: bool, system_for: SystemFor
) -> None:
    state = plan.state
    assembly = plan.shared(Assembly)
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
    contacts.has_solids = has_solids(plan, colliders)
    plan.upkeep.follow_wholly([Box], lambda _: has_solids(plan, colliders) == contacts.has_solids)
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
    stepper.narrow = contacts.narrow
    stepper.materials = materials
    stepper.belt_speed = contacts.belt_speed
    stepper.has_solids = contacts.has_solids
    plan.upkeep.derive(plan.bind(renew_contacts, contacts))
    near = broad_phase(plan, colliders, collide)
    plan.shared(Laws).install(materials, near, build_narrow_phase(colliders, riders, state))
    if len(materials.has_law):
        sources.ask_laws = plan.bind(finding.ask_laws, contacts)
    assembly.add_contacts(
        sources,
        near,
        contacts.again,
        lazy_hook(state, lambda: build_queue(plan, contacts, assembly.trial)),
        unknowns=unknowns_of(materials),
    )


def has_solids(plan: Plan, colliders: Colliders) -> bool:
    return bool(
        (plan.has_any(Cylinder, Capsule) | (plan.values(Box)[:, 2] > 0))[colliders.movers].any()
    )


@kernel
def renew_contacts(contacts: Contacts, state: State) -> None:
    """A jointed body may reach further than its shape."""
    rows = contacts.rows
    riders = contacts.narrow.riders
    for i in stale_rows(state):
        rows.reach[i] = max(rows.reach[i] * rows.jointed[i], contacts.colliders.bound[i])
        if len(riders.table):
            claim(riders.table[i], state.ids[i])


def riders_of(plan: Plan, colliders: Colliders) -> Riders:
    riders = Riders(origin=plan.shared(Assembly).trial.origin)
    if len(colliders.pieces.crossings):
        riders.table = np.pad(plan.state.ids[:, None], ((0, 0), (0, 5))).astype(float)
        plan.keep("riders", riders, "table", inherit=True, by_id=True)
    return riders


def broad_phase(plan: Plan, colliders: Colliders, collide: bool) -> Candidates:
    count = len(plan.state.ids)
    shaped = (colliders.bound[:count] > 0) & ~plan.has(Sensor)
    margin, least_margin, lag, horizon = np.zeros((4, count))
    near = Candidates(
        colliders=colliders,
        driven=np.flatnonzero(shaped & plan.has(Driven)),
        margin=margin,
        least_margin=least_margin,
        in_pile=np.zeros(count, np.bool_),
        lag=lag,
        is_slow=np.zeros(count, np.bool_),
        horizon=horizon,
        stretch=math.inf,
    )

    def measure() -> None:
        sizes = colliders.size[colliders.movers]
        sizes = np.sort(sizes[sizes > 0])
        middle = sizes[(len(sizes) - 1) // 2 : len(sizes) // 2 + 1].tolist()
        near.size = sum(middle) / len(middle) if middle else math.inf

    measure()
    plan.measurements.append(measure)
    if collide and shaped.any():
        near.pair_up = plan.bind(pair_up, build_pairing(plan, near, shaped))
        if plan.state.cell.wraps:
            near.longest_way = room_in_box(plan, colliders) / 4
            plan.upkeep.pin(plan.has())
            plan.upkeep.copied.update((Radius, *SHAPES))
    return near


def room_in_box(plan: Plan, colliders: Colliders) -> float:
    """How far the two widest bodies are from touching a second image of each other."""
    widest = np.argsort(colliders.bound[: len(plan.state.ids)])[-2:]
    half = shortest_length(plan.state.cell) / 2
    if (room := half - float(colliders.bound[widest].sum())) <= 0:
        raise SceneError(
            f"{plan.entity(widest[-1])} is too wide for the periodic box, since another body could "
            "touch two of its images. Make it of shorter pieces, or for a floor use WallBounce."
        )
    return room


def build_pairing(plan: Plan, near: Candidates, shaped: Flags) -> Pairing:
    colliders = near.colliders
    count = len(shaped)
    mobile = colliders.mobile[:count]
    first, partner = excluded_partners(plan)
    pairing = Pairing(
        near=near,
        centre=np.zeros((count, 3)),
        reach=np.zeros(count),
        skin=np.zeros(count),
        first=first,
        partner=partner,
        layers=plan.shared(read_layers),
        found=KeptNeighbours(cell=plan.state.cell),
    )
    keep_rows = partial(plan.census.keep_rows, pairing)
    keep_rows("shapes", shaped)
    keep_rows("obstacles", shaped & ~mobile)
    keep_rows("points", mobile & ~shaped)
    keep_rows("solid_to_points", shaped & ~mobile | colliders.is_track & shaped)
    keep_rows("non_spherical", colliders.first[1:] > colliders.first[:-1])
    return pairing


def excluded_pairs(plan: Plan) -> set[tuple[int, int]]:
    """The rows that may overlap because a joint joins them, in both orders."""
    return {both for a, b in may_overlap(plan) for both in ((a, b), (b, a))}


def excluded_partners(plan: Plan) -> tuple[Ints, Ints]:
    """Where each row's partners start, and the partners."""
    both = np.array(sorted(excluded_pairs(plan)), np.int64).reshape(-1, 2)
    return np.searchsorted(both[:, 0], np.arange(len(plan.state.ids) + 1)), both[:, 1]
