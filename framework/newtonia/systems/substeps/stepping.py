"""An island's sub-steps, under applied forces that are held as they are.

Each is a step of velocity Verlet, in which joints push with the forces that they last had. Two
solves then put it right:

    v += ½ h (a + reactions)            unless contacts support the body
    x += h v
    v += the rest of h (a + reactions)
    v += M⁻¹ Jᵀ λ                       so that nothing approaches, and friction obeys its law
    x += ½ h M⁻¹ Jᵀ λ + projection      so that nothing overlaps

A contact's J is the mean of its old and its new. A supported body ends where the mean of its two
velocities puts it, which is the trapezoid rule.

The contacts are rigid, so the length of a sub-step changes nothing but its error. That is measured
as the energy which no force accounts for.
"""

import math
from typing import NamedTuple

from newtonia.core.base.tolerances import FAINT, LEAST_SHARE, SLIGHT
from newtonia.core.jit import call, check_interrupt, kernel
from newtonia.core.numerics.vectors import as_vec, extent, norm, row, unsigned
from newtonia.core.plan.checkpoint import copy_body, copy_totals
from newtonia.core.plan.state import State, set_time, time_ahead
from newtonia.systems.collision.tolerances import NEAR
from newtonia.systems.constraints.motion import moves_in_plane
from newtonia.systems.constraints.rows import FRICTION, ONE_SIDED, bodies_of
from newtonia.systems.substeps.account import heat_of, open_account
from newtonia.systems.substeps.bodies import (
    applied_work,
    clear_reactions,
    closing_kick,
    drift,
    island_energy,
    load_shifts,
    measure_bodies,
    note_changes,
    opening_kick,
    store_velocities,
    work_of_motion,
)
from newtonia.systems.substeps.finishing import (
    is_adrift,
    keep_angular_momentum,
    keep_within_walls,
    shut_joints,
)
from newtonia.systems.substeps.impacts import pass_shock_on
from newtonia.systems.substeps.joints import (
    add_joint_reactions,
    break_links,
    cache_forces,
    find_reactions,
    is_overloaded,
    longest_for_joints,
    require_agreement_of_drives,
)
from newtonia.systems.substeps.manifolds import (
    clear_support,
    describe_pair,
    measure_rates,
    note_support,
    update_pair,
)
from newtonia.systems.substeps.midpoint import (
    keep_joint_directions,
    stop_joint_rates,
    turn_joints_to_end,
    turn_joints_to_middle,
)
from newtonia.systems.substeps.separation import has_new_overlap
from newtonia.systems.substeps.sleep import falls_asleep_now, note_stillness, touches_drive, wake
from newtonia.systems.substeps.stages import (
    book,
    follow_pairs,
    forget_runaway_forces,
    keep_to_plane,
    list_problem,
    locate_rows,
    project,
    read_impulses,
    require_way_out,
)
from newtonia.systems.substeps.stepper import (
    LONGEST,
    SPENT,
    Substeps,
    is_overworked,
    pairs_of,
    points_of,
    share_of_step,
)
from newtonia.systems.substeps.tolerances import (
    CONTROL_WORK,
    ENERGY_DRIFT,
    FEW_SUBSTEPS,
    FIRST_SHARE,
    HEAT_ERROR,
    JOINTED_DRIFT,
    LOSSY_DRIFT,
    MOST_SUBSTEPS,
    REJECTED,
    SAVED_EFFORT,
    SOLVED,
    VISITS_TO_PREPARE,
    care_for,
)


class Balance(NamedTuple):
    """The energy account of some sub-steps."""

    unexplained: float
    allowed: float  # of that
    heat: float


@kernel
def advance(sub: Substeps, state: State, span: float) -> None:
    """Advance the current island, whose pairs have been opened."""
    begin(sub, state)
    end = time_ahead(state, span)
    left = span
    count = 0
    total = Balance(0.0, 0.0, 0.0)
    held = sub.work.in_overlaps
    is_retry = False
    cautious = math.inf  # the longest sub-step, just after one that went wrong
    while left > 0.0:  # past the most work, sub-steps have a least length
        choose_length(sub, state, left, cautious)
        find_reactions(sub)
        pass_shock_on(sub, state, left)
        remember_island(sub, state)
        balance = take_substep(sub, state)
        sub.spent += VISITS_TO_PREPARE * (sub.extent + 16.0)
        unspent = max(0.0, total.allowed - abs(total.unexplained))
        error = error_of(balance, unspent / REJECTED)
        shorter = max(finest(sub, state), sub.h * factor_for(error))
        breaks = sub.rows.can_break and is_overloaded(sub, state)
        has_event = breaks or sub.ran_past_end
        if has_event and sub.timed and can_shorten(sub, state):  # find its instant, by halving
            cautious = sub.h / 2
            take_back(sub, state)
        elif error > REJECTED and can_shorten(sub, state):
            cautious = shorter
            take_back(sub, state)
        elif sub.broke_away and sub.timed and not is_retry:  # so that kinetic friction acts at once
            take_back(sub, state)
            is_retry = True
        else:
            is_retry = False
            cautious = math.inf if has_event else 2.0 * cautious
            left = 0.0 if sub.h >= left else left - sub.h
            total = added(total, balance)
            if error > 1.0 and error_of(total, 0.0) > 1.0:
                cautious = shorter
            count += 1
            accept(sub, state, breaks)
        check_interrupt()
    set_time(state, end)
    if count:
        adapt(sub, state, error_of(total, 0.0), span / count)
    open_account(sub.work)
    book(sub, state, max(total.heat, -held))
    finish(sub, state)


@kernel(inline=True)
def choose_length(sub: Substeps, state: State, left: float, cautious: float) -> None:
    """The usual one, which contacts and impacts may still shorten."""
    if is_overworked(sub):
        sub.shortest = max(sub.shortest, left / FEW_SUBSTEPS)
        sub.met_work_bound = True
    sub.longest = max(sub.longest, finest(sub, state))
    sub.usual = min(min(sub.longest, cautious), longest_for_joints(sub, state))
    if sub.edited:  # so the forces that it remembers may be far out
        sub.usual *= FIRST_SHARE


@kernel(inline=True)
def added(a: Balance, b: Balance) -> Balance:
    return Balance(a.unexplained + b.unexplained, a.allowed + b.allowed, a.heat + b.heat)


@kernel(inline=True)
def error_of(balance: Balance, further: float) -> float:
    """As a multiple of what is allowed, with this much further allowance."""
    allowed = balance.allowed + further
    return abs(balance.unexplained) / allowed if allowed > 0.0 else 0.0


@kernel
def take_substep(sub: Substeps, state: State) -> Balance:
    h = sub.h
    has_joints = sub.rows.joint_rows > 0
    before = island_energy(sub, state)
    held = sub.work.in_overlaps
    opening_kick(sub, state)
    drift(sub, state)
    if has_joints:
        keep_joint_directions(sub)
    locate_rows(sub, state)
    sub.ran_past_end = has_joints and call(sub.inspect_joints, state) > 1.0
    add_joint_reactions(sub)
    closing_kick(sub, state)
    if has_joints:
        turn_joints_to_middle(sub, state)
    sub.old_share = 0.5
    list_problem(sub, state, h)
    sub.old_share = 0.0
    open_account(sub.work)
    correct_velocities(sub, state, h)
    if has_joints:
        turn_joints_to_end(sub, state)
    load_shifts(sub, state)
    expected = work_of_motion(sub, state)
    lifted = expected - project(sub, state, h)
    lifted -= keep_within_walls(sub, state)
    if has_joints:
        stop_joint_rates(sub, state)
    elif is_adrift(sub, state):
        keep_angular_momentum(sub, state)
    follow_pairs(sub, state)
    after = island_energy(sub, state)
    applied = applied_work(sub, state)
    heat = heat_of(sub.work) - (lifted if sub.work.can_lose else 0.0)
    unexplained = after - before - applied - sub.work.supplied + max(heat, -held)
    if unexplained < 0.0 and is_jolt(sub, state):
        heat -= unexplained
        unexplained = 0.0
    in_play = max(before, after) + abs(applied) + resting_energy(sub, state)
    allowed = allowed_drift(sub, state) * in_play + HEAT_ERROR * abs(heat)
    return Balance(unexplained, allowed, heat)


@kernel(inline=True)
def allowed_drift(sub: Substeps, state: State) -> float:
    """In this sub-step, as a share of the energy in play."""
    care = care_for(sub.extent)
    if sub.work.can_lose:
        return care * (LOSSY_DRIFT * share_of_step(sub, state))
    if sub.rows.joint_rows and sub.stop_pair > sub.first_pair:
        return JOINTED_DRIFT * min(care / 3, share_of_step(sub, state))
    return care * ENERGY_DRIFT


@kernel(inline=True)
def is_jolt(sub: Substeps, state: State) -> bool:
    """A linkage that locks stops more suddenly than any sub-step can follow. That is an impact, and
    what it loses is heat, if the contacts can lose any."""
    return sub.work.can_lose and sub.h * MOST_SUBSTEPS <= state.dt * (1.0 + SLIGHT)


@kernel(inline=True)
def resting_energy(sub: Substeps, state: State) -> float:
    """That of a fall through the overlap that is allowed, so that rest has a scale too."""
    total = 0.0
    for i in bodies_of(sub.rows):
        total += state.mass[unsigned(i)] * extent(row(state.acceleration, unsigned(i)))
    return total * NEAR * sub.size


@kernel
def correct_velocities(sub: Substeps, state: State, h: float) -> None:
    if not call(sub.solve, state, SOLVED):
        require_way_out(sub, state)
    if sub.with_joints and sub.is_driven:
        require_agreement_of_drives(sub, state)
    sub.noise = 4.0 * sub.progress.largest + FAINT * (sub.speed + sub.load * sub.usual)
    sub.absorbed_impact = False
    sub.broke_away = False
    note_changes(sub, state)
    store_velocities(sub, state)
    read_impulses(sub, state, h)
    if not sub.progress.follows_load:  # the sweeps have had trouble
        forget_runaway_forces(sub, state)


@kernel(inline=True)
def can_shorten(sub: Substeps, state: State) -> bool:
    return sub.h > max(sub.shortest, finest(sub, state)) * 1.001


@kernel(inline=True)
def finest(sub: Substeps, state: State) -> float:
    """The shortest sub-step that error control may ask for."""
    return state.dt / (MOST_SUBSTEPS if sub.spent < CONTROL_WORK else FEW_SUBSTEPS)


@kernel(inline=True)
def factor_for(error: float) -> float:
    """By which to change the length of sub-steps with this error, which goes as its cube."""
    return float(min(max(0.8 / max(error, LEAST_SHARE) ** (1 / 3), 1 / 4), 4.0))


@kernel(inline=True)
def adapt(sub: Substeps, state: State, error: float, h: float) -> None:
    """To the error of a step's sub-steps, whose mean length was h."""
    factor = factor_for(error)
    if error > 1.0:
        sub.longest = max(finest(sub, state), h * factor)
    elif error < 1 / 4:
        sub.longest = min(max(sub.longest, h * factor), state.dt)


@kernel
def remember_island(sub: Substeps, state: State) -> None:
    copy_totals(sub.start, state)
    for i in bodies_of(sub.rows):
        copy_body(sub.start, state, unsigned(i))


@kernel
def take_back(sub: Substeps, state: State) -> None:
    """The forces of the failed sub-step stay, as a first guess."""
    copy_totals(state, sub.start)
    set_time(state, sub.start.time)
    for i in bodies_of(sub.rows):
        copy_body(state, sub.start, i)
    look_afresh(sub, state)


@kernel
def look_afresh(sub: Substeps, state: State) -> None:
    """The bodies have been put where they are. What approaches there bears no force yet."""
    locate_rows(sub, state)
    at_rest = sub.noise + sub.load * sub.usual + NEAR * sub.speed  # or grazing
    for pair in pairs_of(sub):
        describe_pair(sub, pair)
        measure_rates(sub, state, pair)
        pair.valid = -1.0
        for point in points_of(sub, pair):
            if point.rate < -at_rest:
                point.force = 0.0
                point.closed = False
    for r in range(sub.rows.joint_rows):
        this = sub.rows.table[r]
        sub.links[r].rate = this.rate
        sub.links[r].known_rate = this.known_rate
        if this.kind == ONE_SIDED and this.rate < -at_rest:
            sub.links[r].force = 0.0


@kernel
def accept(sub: Substeps, state: State, breaks: bool) -> None:
    book(sub, state, 0.0)
    sub.edited = False
    note_path(sub, state)
    note_stillness(sub, state)
    if sub.members.joint_count == 0:
        return
    if breaks:
        break_links(sub, state)
        return
    if sub.rows.has_loop:  # or a row that only repeats others would seem to lock it
        shut_joints(sub, state)
    for r in range(sub.rows.joint_rows):
        sub.rows.table[r].force = sub.links[r].force
    call(sub.rows.sources.commit, state)
    if len(state.memory):  # some link may have gone round a corner, or wound in
        cache_forces(sub, state)
        call(sub.list_joints, state)


@kernel
def note_path(sub: Substeps, state: State) -> None:
    """For the broad phase: how far each body has been from where its pairs were listed."""
    direct = sub.direct
    for i in bodies_of(sub.rows):
        away = norm(row(state.position, unsigned(i)) - row(direct.origin.position, unsigned(i)))
        direct.travel[unsigned(i)] = max(direct.travel[unsigned(i)], away)
        direct.rotation[unsigned(i)] += norm(as_vec(sub.bodies[unsigned(i)].turned))


@kernel
def take_up(sub: Substeps, state: State) -> None:
    """Read what is remembered of the island, and list its joints."""
    rows = sub.rows
    rows.planar = moves_in_plane(rows, state)
    rows.count = rows.joint_rows = sub.bounded_count = sub.one_sided_count = 0
    rows.can_break = False
    sub.is_driven = touches_drive(sub, state)
    sub.is_projection = False
    sub.is_correction = False
    sub.old_share = 0.0
    sub.longest = state.dt
    sub.savings = SAVED_EFFORT
    for i in bodies_of(rows):
        sub.longest = min(sub.longest, sub.memory[i, LONGEST] or math.inf)
        sub.savings = min(sub.savings, SAVED_EFFORT - sub.memory[i, SPENT])
    if sub.members.joint_count:
        call(sub.list_joints, state)
    sub.narrow.planar = sub.has_solids and rows.planar
    sub.extent = rows.body_count + rows.joint_rows
    clear_support(sub)
    for pair in pairs_of(sub):
        sub.extent += pair.count
        note_support(sub, pair)
    sub.shortest = 0.0
    sub.spent = 0.0
    sub.usual = sub.longest
    measure_bodies(sub, state)
    sub.noise = SOLVED * sub.load * sub.usual + FAINT * sub.speed
    sub.narrow.colliders.uncertainty = FAINT * sub.speed * state.dt
    keep_to_plane(sub, state)


@kernel(inline=True)
def begin(sub: Substeps, state: State) -> None:
    wake(sub)
    take_up(sub, state)
    sub.timing_work = 0.0
    if sub.edited or sub.was_taken_back:
        look_afresh(sub, state)
    if sub.edited:
        clear_reactions(sub)
        for k in range(sub.first_pair, sub.stop_pair):
            update_pair(sub, state, k)
        keep_to_plane(sub, state)
        if has_new_overlap(sub):
            call(sub.separate, state)
            note_path(sub, state)


@kernel(inline=True)
def finish(sub: Substeps, state: State) -> None:
    if sub.rows.joint_rows:
        shut_joints(sub, state)
        stop_joint_rates(sub, state)
    for i in bodies_of(sub.rows):
        sub.memory[i, LONGEST] = sub.longest
        sub.memory[i, SPENT] = SAVED_EFFORT - sub.savings
    cache_forces(sub, state)
    sub.asleep = falls_asleep_now(sub, state)
    state.fresh = False


@kernel
def correct(sub: Substeps, state: State, span: float) -> None:
    """The bodies have had a kick, for a change of the applied forces over this span. Let contacts
    and joints answer it. Their forces are then those of the span's end."""
    take_up(sub, state)
    for r in range(sub.rows.joint_rows):
        link = sub.links[r]
        link.awaited = link.force == 0.0 and link.rate < -sub.noise  # that is for an impact
        if link.force and sub.rows.table[r].kind != FRICTION:
            link.rate = 0.0
    sub.usual = span
    sub.h = span / 2
    sub.is_correction = True
    list_problem(sub, state, sub.h)
    open_account(sub.work)
    correct_velocities(sub, state, sub.h)
    for pair in pairs_of(sub):
        measure_rates(sub, state, pair)
    book(sub, state, heat_of(sub.work))
    cache_forces(sub, state)
