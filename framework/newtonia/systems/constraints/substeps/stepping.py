"""An island's span as slices, in each of which its contacts are found once and swept many times.

The sub-steps are leapfrog's: half a kick, then drifts and kicks in turn, and half a kick. Each kick
applies the forces and the last impulses, and a sweep on each side of a drift corrects those.
"""

import math

from newtonia.core.jit import call, check_interrupt, kernel, reserve
from newtonia.core.numerics.vectors import extent, row
from newtonia.core.plan.state import State, tick
from newtonia.systems.constraints.direct.breaking import BLOW, FORCE, fracture, share_load
from newtonia.systems.constraints.linear_system import used_rows
from newtonia.systems.constraints.motion import along, moves_in_plane
from newtonia.systems.constraints.rows import EQUALITY, ONE_SIDED, bodies_of
from newtonia.systems.constraints.sparse import LEFT_OUT
from newtonia.systems.constraints.substeps.account import close_accounts
from newtonia.systems.constraints.substeps.bodies import (
    drift,
    kick,
    load_bodies,
    load_packed,
    store_bodies,
)
from newtonia.systems.constraints.substeps.jointed_blows import select_block
from newtonia.systems.constraints.substeps.listing import begin_joints, list_joints, most_push
from newtonia.systems.constraints.substeps.moving_surfaces import kick_surfaces, require_uncrushed
from newtonia.systems.constraints.substeps.planar import book_planar
from newtonia.systems.constraints.substeps.rebounds import close_gaps
from newtonia.systems.constraints.substeps.solver import Substeps, block_at, lane_at, outcome_of
from newtonia.systems.constraints.substeps.spatial import pack, unpack
from newtonia.systems.constraints.substeps.sweeps import (
    book_work,
    correct_impulses,
    stiffness_of,
    warm_start,
)
from newtonia.systems.constraints.tolerances import (
    DEAD_PIVOT,
    FALL_PER_STEP,
    FALL_PER_SUBSTEP,
    FEWEST_IN_HEAP,
    FINE_BODIES,
    LEAST_SUBSTEPS,
    MOST_FINENESS,
    MOST_SAG,
    MOST_SLICES,
    MOST_STIFFENING,
    MOST_SUBSTEPS,
    PHASE_PER_SUBSTEP,
    SOFTEN,
    STIFFEN,
)


@kernel
def advance(sub: Substeps, state: State, span: float) -> None:
    rows, left = sub.rows, span
    rows.work, sub.problem.most_work = 0.0, math.inf
    while left > 0.0:
        piece = left
        longest = max(call(rows.sources.find_contacts, state, left), state.dt / MOST_SLICES)
        if longest < left:
            piece = left / math.ceil(left / longest)
            call(rows.sources.find_contacts, state, piece)
        count, start = begin_slice(sub, state, piece), state.time
        listed = pack_heap(sub, state)
        take_substeps(sub, state, count, 1.0 - 2.0 * left / span, 2.0 * sub.h / span)
        rows.count = listed
        unpack(rows, sub.heap)
        state.time = start
        tick(state, piece)
        end_slice(sub, state, piece)
        left -= piece
        check_interrupt()


@kernel(inline=True)
def begin_slice(sub: Substeps, state: State, span: float) -> int:
    """List the rows, and give the number of sub-steps."""
    rows = sub.rows
    rows.planar, sub.has_jointed_blow = moves_in_plane(rows, state), False
    load_bodies(sub, state)
    for _ in range(2):  # again if the contacts turn out not to fit the plane or the packed form
        # A clump that stands on nothing can go on turning. Its rows must then turn with it, or
        # they would lag behind and brake it.
        sub.is_packed = rows.planar and rows.two_rows_a_contact and sub.grounded
        sub.is_packed &= not sub.has_jointed_blow
        sub.usual = usual_substep(sub, state, list_joints(sub, state))
        count = max(1, math.ceil(span / sub.usual - 1e-6))
        sub.h = span / count
        begin_joints(sub, state, span)
        sub.note_count = sub.order_count = sub.packed.count = sub.surface_count = 0
        call(sub.pack_contacts if sub.is_packed else sub.list_contacts, state, span)
        if rows.planar and rows.leaves_plane:
            rows.planar = False
            call(rows.sources.find_contacts, state, span)
        elif not (sub.is_packed and sub.has_jointed_blow):
            break
    if sub.is_packed:
        load_packed(sub, state)
    elif sub.has_jointed_blow:
        select_block(sub, state, True)
    return int(count)


@kernel(inline=True)
def pack_heap(sub: Substeps, state: State) -> int:
    """Take the contacts of a heap of solids out of the table. Gives how many rows that had."""
    rows, count, sub.heap.count = sub.rows, sub.rows.count, 0
    plain = rows.two_rows_a_contact and sub.grounded and not (rows.planar or rows.has_drives)
    plain &= not sub.has_jointed_blow
    if plain and sub.has_outlines and (rows.body_count >= FEWEST_IN_HEAP or not sub.has_round):
        for r in sub.order[: sub.order_count]:
            this = rows.table[r]
            if this.kind == ONE_SIDED:
                most = most_push(sub, state, this.length, this.stop - this.start == 1)
                pack(rows, r, sub.heap, most)
        rows.count = rows.joint_rows
    return count


@kernel(inline=True)
def usual_substep(sub: Substeps, state: State, quickest: float) -> float:
    rows, load = sub.rows, 0.0
    for i in bodies_of(rows):
        load += extent(row(state.acceleration, i))
    load /= rows.body_count
    fineness = max(2 if sub.has_outlines else 1, min(MOST_FINENESS, FINE_BODIES // rows.body_count))
    shortness = (
        state.dt * math.sqrt(load / (FALL_PER_STEP * sub.size)) if sub.grounded and load else 1.0
    )
    count = LEAST_SUBSTEPS * max(1.0, fineness * min(1.0, shortness)) * sub.stiffening
    needed = max(load / (FALL_PER_SUBSTEP * sub.size), quickest / PHASE_PER_SUBSTEP**2)
    return state.dt / math.floor(max(count, min(state.dt * math.sqrt(needed), MOST_SUBSTEPS)))


@kernel
def take_substeps(sub: Substeps, state: State, count: int, phase: float, phase_step: float) -> None:
    rows, h, sub.supplied, sub.unbooked = sub.rows, sub.h, 0.0, 0.0
    factorise_joints(sub, state)
    for k in range(count + 1):
        share = 0.5 if k == 0 or k == count else 1.0
        inward = (int(k == 0) - int(k == count)) / 3  # then a force linear in time is exact
        kick(sub, state, share, phase + (k + inward) * phase_step)
        kick_surfaces(sub, state, share * h)
        sub.lag = h / 2 if k < count else 0.0
        warm_start(sub, share)
        if k < count:
            correct_impulses(sub, state, 1.0)
            book_work(sub, share * h, h)
            drift(sub, state, h)
            tick(state, h)
            if rows.count:
                call(rows.sources.update, state, 0.0)
                for this in rows.table[: rows.count]:
                    if this.kind != EQUALITY:
                        this.start_rate = along(rows, this) + this.known_rate
                factorise_joints(sub, state)
        if k != count - 1:  # the last such sweep waits for the closing half kick
            correct_impulses(sub, state, 0.0)
    if close_gaps(sub):
        correct_impulses(sub, state, 0.0)
    book_work(sub, h / 2, 0.0)
    book_planar(rows.motion, sub.packed)


@kernel(inline=True)
def factorise_joints(sub: Substeps, state: State) -> None:
    if sub.rows.joint_rows and not sub.has_bounds:
        call(sub.problem.factorise, state, 0.0)


@kernel
def end_slice(sub: Substeps, state: State, span: float) -> None:
    rows = sub.rows
    adapt_stiffening(sub, span, span / state.dt)
    if rows.has_drives:
        require_uncrushed(sub, state)
    breaks = rows.can_break and is_overloaded(sub, state, span)
    lost, absorbed, bounces = close_accounts(sub, state)
    if state.reports_impacts:
        reserve(rows, "blows", sub.note_count)
        for note in sub.notes[: sub.note_count]:
            rows.blows[note.source] = (
                (1.0 + note.restitution) * note.blow * outcome_of(sub, note)[0]
            )
        call(rows.sources.report, state)
    if bounces:
        if rows.can_break:  # sharing the load out has overwritten the factors
            factorise_joints(sub, state)
        lost -= call(sub.rebound, state, absorbed)
    if sub.has_jointed_blow:
        select_block(sub, state, False)
    hold_taut_ropes(sub)
    state.dissipated += lost
    store_bodies(sub, state)
    call(rows.sources.confine, state)
    if rows.joint_rows:
        rows.count = rows.joint_rows
        call(sub.direct.remove_drift, state)
        call(rows.sources.commit, state)
    if breaks:
        fracture(sub.direct, state)


@kernel(inline=True)
def is_overloaded(sub: Substeps, state: State, span: float) -> bool:
    """A link's force is that of the last sub-step, and the rest of its impulse was a blow."""
    rows = sub.rows
    for judged in (FORCE, BLOW):
        for this in rows.table[: rows.joint_rows]:
            force = this.force / sub.h
            this.step = force if judged == FORCE else this.impulse - force * span
        share_load(sub.problem, state)
        if call(rows.sources.strain, state, judged) > 1.0:
            return True
    return False


@kernel(inline=True)
def hold_taut_ropes(sub: Substeps) -> None:
    """Leave only the rows that bear a force to the closing projection."""
    for r in used_rows(sub.problem):
        this = sub.rows.table[r]
        if this.kind != EQUALITY:
            taut = this.force > 0.0 and this.kind == ONE_SIDED
            this.least_pivot = DEAD_PIVOT * sub.problem.mass_ratio if taut else LEFT_OUT


@kernel(inline=True)
def adapt_stiffening(sub: Substeps, span: float, steps: float) -> None:
    """Stiffen the island if its load squeezes it. An overlap that it began with does not count."""
    sag, scale = 0.0, 1.0 / (span * stiffness_of(sub) ** 2)
    for note in sub.notes[: sub.note_count]:
        if not note.rigid:
            if sub.is_packed:
                c, lane = block_at(sub, note.place), lane_at(note.place)
                if -c.gap[lane] <= sag * note.length:
                    continue
                gap, impulse = c.gap[lane], c.impulse[lane]
                weight = 1.0 / max(c.normal_mass[lane], 1e-300)
            else:
                this = sub.rows.table[note.place]
                gap, impulse, weight = this.error, this.impulse, this.weight
            if -gap > sag * note.length:
                sag = max(sag, min(-gap, impulse * weight * scale) / note.length)
    factor = STIFFEN if sag > MOST_SAG else SOFTEN if sag < MOST_SAG / 2 else 1.0
    sub.stiffening = min(MOST_STIFFENING, max(1.0, sub.stiffening * factor**steps))
