"""Hooke's law with a damper: T = k (length − rest length) + c d(length)/dt.

A one-sided spring is slack on one side of its rest length, and where T would have the wrong sign.
"""

import math
from collections.abc import Collection, Iterator
from functools import partial
from typing import Any, ClassVar

import numpy as np

from newtonia.components.drives import Breakable
from newtonia.components.frames import world_point
from newtonia.components.links import Spring, ends_of
from newtonia.components.matter import Inertia
from newtonia.core.jit import Flags, Floats, Ints, Record, Table, Vec, Vectors, call, kernel
from newtonia.core.numerics.images import lengths_of, nearest_image, nearest_images
from newtonia.core.numerics.vectors import cross, dot, norm, put
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.share import Share
from newtonia.core.plan.stages import Stage
from newtonia.core.plan.state import State, selected_rows
from newtonia.core.plan.state_arrays import is_held
from newtonia.core.plan.time_scales import Change
from newtonia.core.world.system import System, settings
from newtonia.systems.integrator.thresholds import Thresholds, watch_thresholds
from newtonia.systems.joints.joint import NO_ROWS, NONE, Attachment, Description, Part
from newtonia.systems.joints.linkage import Linkage
from newtonia.systems.joints.readings import Described
from newtonia.systems.link_ends import (
    FIXED_POINT,
    Ends,
    apply_load,
    end_motion,
    end_velocity,
    find_ends,
    links_of,
    listed_by_owner,
    locate,
    turning_mobility,
)
from newtonia.systems.rotation.system import RigidRotation

# SIGN is 0 for an ordinary spring, 1 for one that only pulls, and −1 for one that only pushes.
STIFFNESS, REST_LENGTH, DAMPING, SIGN = range(4)
AT_REST_LENGTH = 1e-13  # of it: a smaller stretch is rounding


class SpringTable(Record):
    settings: Table = Record.blank()  # the components' own column, which a `Rate` may change
    ends: Ends = Record.blank()  # spring k has the ends 2k and 2k + 1
    rows: Ints = Record.blank()
    tension: Floats = Record.blank()  # as last found
    along: Vectors = Record.blank()  # from a to b
    broken: Ints = Record.blank()  # where in `State.memory` a breakable one says when it broke
    # Each spring is listed under one of its bodies. Row i has listed[first[i]:first[i + 1]].
    first: Ints = Record.blank()
    listed: Ints = Record.blank()


@kernel
def pull(springs: SpringTable, state: State) -> None:
    for i in selected_rows(state):
        for entry in range(springs.first[i], springs.first[i + 1]):
            if holds(springs, state, springs.listed[entry]):
                pull_spring(springs, state, springs.listed[entry])


@kernel(inline=True)
def holds(springs: SpringTable, state: State, k: int) -> bool:
    return bool(springs.broken[k] == NONE or state.memory[springs.broken[k]] < 0.0)


@kernel(inline=True)
def pull_spring(springs: SpringTable, state: State, k: int) -> None:
    ends = springs.ends
    spring = springs.settings[springs.rows[k]]
    a, arm_a = locate(ends, state, 2 * k)
    b, arm_b = locate(ends, state, 2 * k + 1)
    apart = nearest_image(state.cell, b - a)
    length = norm(apart)
    damping = spring[DAMPING]
    along = apart * (1.0 / length) if length > 0.0 else Vec(0.0, 0.0, 0.0)
    is_slack = spring[SIGN] != 0.0 and spring[SIGN] * (length - spring[REST_LENGTH]) <= 0.0
    tension = 0.0 if is_slack else spring[STIFFNESS] * (length - spring[REST_LENGTH])
    if damping > 0.0 and not is_slack:
        u = end_velocity(ends, state, 2 * k + 1, arm_b)
        u -= end_velocity(ends, state, 2 * k, arm_a)
        if length == 0.0 and norm(u) > 0.0:  # ends that coincide are about to lie along u
            along = u / norm(u)
        drag = damping * dot(u, along)
        if spring[SIGN] * (tension + drag) < 0.0:  # the end outruns it, as it springs back
            drag = -tension
        tension += drag
        state.dissipation += drag * dot(u, along)
    springs.tension[k] = tension
    put(springs.along, k, along)
    pull_end(ends, state, 2 * k, tension * along, arm_a)
    pull_end(ends, state, 2 * k + 1, -tension * along, arm_b)


@kernel(inline=True)
def pull_end(ends: Ends, state: State, e: int, force: Vec, arm: Vec) -> None:
    apply_load(state, ends.body[e], force, cross(arm, force))


@kernel
def spring_energy(springs: SpringTable, state: State, which: float) -> float:
    k = int(which)
    a = locate(springs.ends, state, 2 * k)[0]
    b = locate(springs.ends, state, 2 * k + 1)[0]
    spring = springs.settings[springs.rows[k]]
    stretch = norm(nearest_image(state.cell, b - a)) - spring[REST_LENGTH]
    acts = holds(springs, state, k) and spring[SIGN] * stretch >= 0.0
    return float(0.5 * spring[STIFFNESS] * stretch**2) if acts else 0.0


@kernel
def stored_energy(springs: SpringTable, state: State) -> float:
    total = 0.0
    for k in range(len(springs.rows)):
        total += spring_energy(springs, state, float(k))
    return total


class Slackness(Record):
    springs: SpringTable
    thresholds: Thresholds


@kernel
def survey(slackness: Slackness, state: State) -> float:
    """How near the one-sided springs are to their rest lengths. Gives a checksum of the taut."""
    springs = slackness.springs
    gap = math.inf
    speed = checksum = 0.0
    for i in selected_rows(state):
        for k in springs.listed[springs.first[i] : springs.first[i + 1]]:
            spring = springs.settings[springs.rows[k]]
            if spring[SIGN] != 0.0:
                a, _, velocity_a, _ = end_motion(springs.ends, state, 2 * k)
                b, _, velocity_b, _ = end_motion(springs.ends, state, 2 * k + 1)
                length = norm(nearest_image(state.cell, b - a))
                stretch = spring[SIGN] * (length - spring[REST_LENGTH])
                gap = min(gap, abs(stretch))
                speed = max(speed, norm(velocity_b - velocity_a))
                if stretch > AT_REST_LENGTH * spring[REST_LENGTH]:
                    checksum += math.sqrt(k + math.pi)
    slackness.thresholds.gap = gap
    slackness.thresholds.speed = speed
    return checksum


def watch_slackness(plan: Plan, springs: SpringTable) -> None:
    """So that no stride passes over a brief touch of a bumper."""
    signs = springs.settings[:, SIGN]
    if is_watched := bool(signs.any()):
        slackness = Slackness(springs=springs, thresholds=Thresholds())
        watch_thresholds(plan, slackness.thresholds, plan.bind(survey, slackness))
    plan.upkeep.follow_wholly([Spring], lambda _: is_watched == bool(signs.any()))


def swing_times(springs: SpringTable, state: State) -> Floats:
    """1/ω of each body's quickest vibration."""
    times: Floats = np.sqrt(response_times(springs, state, STIFFNESS))
    return times


def response_times(springs: SpringTable, state: State, setting: int) -> Floats:
    """For each body m/k, or m/c: a bound for the springs on it, which is exact for one mass."""
    ends = springs.ends
    on_body = ends.body != FIXED_POINT
    mobility = on_body * state.inverse_mass[ends.body] + turning_mobility(ends, state)
    strength = springs.settings[springs.rows, setting].repeat(2)
    load = np.bincount(ends.body[on_body], strength[on_body], len(state.ids))
    of_spring = (mobility * load[ends.body]).reshape(-1, 2).sum(axis=1).repeat(2)
    rates = np.zeros(len(state.ids))
    np.maximum.at(rates, ends.body[mobility > 0], of_spring[mobility > 0])
    times: Floats = np.divide(1.0, rates, out=np.full(len(rates), math.inf), where=rates > 0)
    return times


@settings
class Springs(System):
    """Makes every `Spring` pull."""

    _stage: ClassVar[Stage] = Stage.FORCES
    _single: ClassVar[bool] = True

    def _prepare(self, plan: Plan) -> None:
        plan.acts_on_any(self, plan.has(Spring), Spring)
        if not plan.has(Spring).any():
            return
        springs = SpringTable(settings=plan.store.column(Spring))
        loader = Loader(plan, self, springs, Spring)
        add_gauges(plan, springs, Spring)
        watch_slackness(plan, springs)
        push = plan.bind(pull, springs)
        potential = plan.bind(stored_energy, springs)
        damped = bool(springs.settings[:, DAMPING].any())
        plan.add_force("Springs", push, potential, local=True, uses_velocity=damped, itemised=True)
        plan.add_time_scale("Springs", lambda: swing_times(springs, plan.state))
        if damped:
            damping_times = partial(response_times, springs, plan.state, DAMPING)
            plan.add_time_scale("Springs", damping_times, change=Change.DECAY)
        plan.upkeep.reload([Spring], loader.reload)
        plan.upkeep.follow_wholly(
            [Spring], lambda _: damped == bool(springs.settings[:, DAMPING].any())
        )
        offer_readings(plan, springs, Spring)
        plan.reactions.append(lambda body: shares(plan, springs, self, body, springs.tension))
        plan.potentials.append(lambda marked: energy_on(plan, springs, marked))


class Loader:
    """Fills the table, and again when springs come or go. Those off a body's centre are pinned."""

    def __init__(self, plan: Plan, system: object, springs: SpringTable, kind: type) -> None:
        self.plan = plan
        self.kind = kind
        self.system = system
        self.springs = springs
        self.coupling = len(plan.couplings)
        plan.couplings.append(np.zeros((0, 2), np.int64))
        springs.rows = plan.rows(kind)
        springs.ends = ends = self.ends_in(springs.rows)
        plan.torqued[ends.body[ends.turns]] = True
        plan.upkeep.pin([*ends.body[ends.turns], *springs.rows.repeat(2)[ends.turns]])
        self.list_springs()

    def ends_in(self, rows: Ints) -> Ends:
        links: list[Any] = [self.plan.entity(row)[self.kind] for row in rows.tolist()]
        return find_ends(self.plan, self.system, [end for link in links for end in ends_of(link)])

    def reload(self, changed: Collection[int]) -> bool:
        plan = self.plan
        springs = self.springs
        is_changed = np.zeros(len(plan.state.ids), np.bool_)
        is_changed[list(changed)] = True
        rows = plan.rows(self.kind)
        is_new = is_changed[rows].repeat(2)
        is_kept = ~is_changed[springs.rows].repeat(2)
        added = self.ends_in(rows[is_changed[rows]])
        if added.turns.any() or plan.upkeep.pinned[is_changed].any():
            return False
        for name in ("body", "offset", "turns"):
            old = getattr(springs.ends, name)
            new = np.zeros((len(is_new), *old.shape[1:]), old.dtype)
            new[~is_new] = old[is_kept]
            new[is_new] = getattr(added, name)
            setattr(springs.ends, name, new)
        springs.rows = rows
        self.list_springs()
        for update in plan.on_couplings:
            update()
        return True

    def list_springs(self) -> None:
        plan = self.plan
        springs = self.springs
        pairs = springs.ends.body.reshape(-1, 2)
        plan.couplings[self.coupling] = pairs[(pairs != FIXED_POINT).all(axis=1)]
        spins = any(isinstance(system, RigidRotation) for system in plan.systems)
        free = plan.state.moves | (spins & plan.has(Inertia) & ~is_held(plan.store))
        owner = np.where((pairs != FIXED_POINT) & free[pairs], pairs, FIXED_POINT).max(axis=1)
        owner = np.where(owner < 0, pairs.max(axis=1), owner)
        springs.first, springs.listed = listed_by_owner(owner, len(free))
        springs.tension = np.zeros(len(pairs))
        springs.along = np.zeros((len(pairs), 3))
        springs.broken = np.full(len(pairs), NONE)


def add_gauges(plan: Plan, springs: SpringTable, kind: type) -> None:
    """A spring that can break is a joint with no rows, so that the solver finds the instant."""
    if len(breakable := np.flatnonzero(plan.has(Breakable)[springs.rows])):
        plan.upkeep.pin(springs.rows)
        links = links_of(plan, kind)
        linkage = plan.shared(Linkage)
        gauges = []
        first = linkage.watch_tensions(springs)
        for k in breakable.tolist():
            attachments = [Attachment(*end) for end in ends_of(links[k])]
            found = Description(
                attachments, [Part(NO_ROWS, rows=0, planar_rows=0, second=first + k)]
            )
            gauges.append(Described(plan.entity(springs.rows[k]), links[k], found, plan.preparing))
        linkage.add(gauges)
        springs.broken[breakable] = [
            linkage.breaks[row] for row in springs.rows[breakable].tolist()
        ]


def load_on(
    plan: Plan, springs: SpringTable, e: int, tensions: Floats
) -> tuple[Floats, Floats, Floats]:
    """The force on an end, its torque about that body's centre, and the end's place."""
    force = (-1) ** e * tensions[e // 2] * springs.along[e // 2] + 0.0
    body = springs.ends.body[e]
    offset = tuple(springs.ends.offset[e])
    place = np.array(offset if body == FIXED_POINT else world_point(plan.entity(body), offset))
    arm = place - plan.state.position[body] if springs.ends.turns[e] else np.zeros(3)
    return force, np.cross(arm, force), place


def offer_readings(plan: Plan, springs: SpringTable, kind: type) -> None:
    def read(row: int, name: str) -> Any:
        k = int(springs.rows.searchsorted(row))
        if name == "tension":
            return springs.tension[k]
        return load_on(plan, springs, 2 * k, springs.tension)[name == "torque"]

    def virial() -> float:
        ends = np.array(
            [load_on(plan, springs, e, springs.tension)[2] for e in range(2 * len(springs.rows))]
        )
        offsets = nearest_images(lengths_of(plan.state.cell), ends[1::2] - ends[::2])
        return -float(springs.tension @ np.linalg.norm(offsets, axis=1))

    plan.add_readout(kind, read)
    plan.virials.append(virial)


def shares(
    plan: Plan, springs: SpringTable, system: object, body: int, tensions: Floats
) -> Iterator[Share]:
    for e in np.flatnonzero(springs.ends.body == body).tolist():
        force, torque, place = load_on(plan, springs, e, tensions)
        sources = system, plan.entity(springs.rows[e // 2])
        yield Share(type(system).__name__, force, torque, sources, place)


def energy_on(plan: Plan, springs: SpringTable, marked: Flags) -> float:
    held = (
        (marked[springs.ends.body] & (springs.ends.body != FIXED_POINT)).reshape(-1, 2).any(axis=1)
    )
    energy = plan.bind(spring_energy, springs)
    return math.fsum(call(energy, plan.state, k) for k in np.flatnonzero(held).tolist())
