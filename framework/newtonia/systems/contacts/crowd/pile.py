"""The packed islands' slice: sub-steps of impulses, then the rebounds, then the accounts.

Each sub-step applies the forces and the last sub-step's impulses, corrects the impulses, moves the
bodies, and corrects them again with no push against overlap, so that this adds no speed.
"""

import math

from newtonia.core.jit import Vec, Vectors, call, check_interrupt, kernel
from newtonia.core.numerics.quaternions import turn
from newtonia.core.numerics.vectors import add_to, norm, put, row
from newtonia.core.plan.checkpoint import Checkpoint, remember
from newtonia.core.plan.rigid_body import is_spinning, update_angular_velocity
from newtonia.core.plan.state import State
from newtonia.systems.contacts.bodies import extent
from newtonia.systems.contacts.crowd.accounts import Pile, rebound, work_of_contacts
from newtonia.systems.contacts.crowd.arms import carry_contacts
from newtonia.systems.contacts.crowd.contacts import (
    find_features,
    load_contacts,
    make_contacts,
    memorise,
    warm_start,
)
from newtonia.systems.contacts.crowd.lag import mend_lag
from newtonia.systems.contacts.crowd.sweeps import sweep, sweep_rolling, update_gaps
from newtonia.systems.contacts.crowd.walls import way_back_in
from newtonia.systems.contacts.geometry.candidates import strays
from newtonia.systems.contacts.geometry.features import report_struck
from newtonia.systems.contacts.tolerances import (
    DAMPING,
    FALL_PER_SUBSTEP,
    LEAST_SUBSTEPS,
    MOST_PUSH,
    MOST_SAG,
    MOST_SUBSTEPS,
    RIGID_PUSH,
    SHORTEST_SLICE,
    SOFTEN,
    STIFFEN,
)


@kernel(inline=True)
def show(pile: Pile, state: State, source: Checkpoint, i: int) -> None:
    """Give a body the motion that it has in a checkpoint."""
    put(state.position, i, row(source.position, i))
    put(state.velocity, i, row(source.velocity, i))
    if is_spinning(state, i):
        put(state.angular_velocity, i, row(source.angular_velocity, i))
        put(state.angular_momentum, i, row(source.angular_momentum, i))
        for part in range(4):
            state.orientation[i, part] = source.orientation[i, part]


@kernel
def take_back(pile: Pile, state: State, span: float) -> float:
    """Return the packed bodies to the slice's start. Gives the usual length of a sub-step."""
    queue, motion, zero = pile.listing.queue, pile.listing.motion, Vec(0.0, 0.0, 0.0)
    remember(pile.proposed, state)
    load = depth = 0.0
    for i in pile.rows[: pile.count]:
        show(pile, state, queue.start, i)
        spin = twist = zero
        if is_spinning(state, i):
            spin = row(state.angular_velocity, i)
            gained = row(pile.proposed.angular_momentum, i) - row(state.angular_momentum, i)
            twist = gained * (motion.inverse_inertia[i] / span)
        put(motion.velocity, i, row(state.velocity, i))
        put(motion.spin, i, spin)
        put(motion.moved, i, zero)
        put(motion.turned, i, zero)
        put(pile.twist, i, twist)
        pile.pressed[i] = False
        depth += abs(state.velocity[i, 2]) + abs(queue.paths.acceleration[i, 2])
        depth += abs(spin.x) + abs(spin.y) + abs(twist.x) + abs(twist.y)
        load += extent(row(queue.paths.acceleration, i)) / pile.count
    pile.listing.contacts.flat = depth == 0.0
    usual = state.dt / math.floor(pile.fineness * max(LEAST_SUBSTEPS, pile.listing.memory.substeps))
    if load * usual * usual > FALL_PER_SUBSTEP * pile.size:
        usual = max(math.sqrt(FALL_PER_SUBSTEP * pile.size / load), usual / MOST_SUBSTEPS**2)
    return usual


@kernel(inline=True)
def repeat_kick(now: Vectors, free: Vectors, i: int, gain: Vec, first: bool) -> None:
    """Add the forces' gain, and the change that the contacts made in the last sub-step."""
    change, base = row(now, i) - row(free, i), row(free, i) if first else row(now, i)
    put(free, i, base + gain)
    put(now, i, base + gain + change)


@kernel
def take_substeps(pile: Pile, state: State, count: int, h: float, usual: float) -> None:
    motion, contacts, rows = pile.listing.motion, pile.listing.contacts, pile.rows[: pile.count]
    acceleration, v, w = pile.listing.queue.paths.acceleration, motion.velocity, motion.spin
    kick, spin_kick, twist = pile.free.velocity, pile.free.spin, pile.twist
    moved, turned = motion.moved, motion.turned
    # A heap that stands on something in a uniform field cannot go on turning, and is spared this.
    may_turn = not pile.uniform or contacts.yielding == contacts.count
    # A spring of angular frequency ω and damping ratio ζ, stepped implicitly.
    omega = pile.stiffness / usual
    rate, spring = omega / (2.0 * DAMPING + h * omega), h * omega * (2.0 * DAMPING + h * omega)
    for i in rows:
        put(kick, i, row(v, i))
        put(spin_kick, i, row(w, i))
    warm_start(pile.listing)
    for substep in range(count):
        for i in rows:
            repeat_kick(v, kick, i, h * row(acceleration, i), substep == 0)
            repeat_kick(w, spin_kick, i, h * row(twist, i), substep == 0)
        sweep(motion, contacts, (0, contacts.yielding), h, rate, spring / (1.0 + spring))
        sweep(motion, contacts, (contacts.yielding, contacts.count), h, RIGID_PUSH / usual, 1.0)
        for i in rows:
            add_to(moved, i, h * row(v, i))
            add_to(turned, i, h * row(w, i))
        update_gaps(motion, contacts)
        if may_turn:
            carry_contacts(pile.listing, state, pile.free)
        if pile.listing.queue.near.bodies.rolling:
            sweep_rolling(motion, contacts)
        sweep(motion, contacts, (0, contacts.count), h, 0.0, 1.0)
        if substep > LEAST_SUBSTEPS:
            check_interrupt()


@kernel(inline=True)
def mark_pressed(pile: Pile) -> None:
    contacts, pressed = pile.listing.contacts, pile.pressed
    for c in contacts.rows[: contacts.count]:
        pressed[c.a] |= c.total > 0.0
        pressed[c.b] |= c.total > 0.0


@kernel
def place_bodies(pile: Pile, state: State, span: float) -> bool:
    """Move the bodies that were pushed. Gives False if one has strayed."""
    listing, motion = pile.listing, pile.listing.motion
    near, pressed = listing.queue.near, pile.pressed
    for i in pile.rows[: pile.count]:
        if not pressed[i]:
            show(pile, state, pile.proposed, i)
            pressed[i] = extent(way_back_in(near.bodies, state, i)) > 0.0
            if not pressed[i]:
                continue
            show(pile, state, listing.queue.start, i)
        if strays(near, i, norm(row(motion.moved, i)), span):
            return False
        add_to(state.position, i, row(motion.moved, i))
        if is_spinning(state, i):
            turn(state.orientation, i, row(motion.turned, i))
        inwards = way_back_in(near.bodies, state, i)
        add_to(state.position, i, inwards)
        add_to(motion.moved, i, inwards)
    return True


@kernel
def set_velocities(pile: Pile, state: State) -> None:
    motion = pile.listing.motion
    for i in pile.rows[: pile.count]:
        if pile.pressed[i]:
            put(state.velocity, i, row(motion.velocity, i))
            if motion.inverse_inertia[i]:
                gained = row(motion.spin, i) - row(state.angular_velocity, i)
                add_to(state.angular_momentum, i, gained / motion.inverse_inertia[i])
                update_angular_velocity(state, i)
    state.fresh = False


@kernel
def adapt_substeps(pile: Pile, steps: float, span: float, usual: float) -> None:
    """Stiffen the pile if its load squeezes it. An overlap that it started with does not count."""
    contacts, memory, sag = pile.listing.contacts, pile.listing.memory, 0.0
    for c in contacts.rows[: contacts.yielding]:
        size = c.most_push * (usual / MOST_PUSH)
        if -c.gap > sag * size and c.normal_mass:
            squeeze = c.total / span / c.normal_mass * (usual / pile.stiffness) ** 2
            sag = max(sag, min(-c.gap, squeeze) / size)
    factor = STIFFEN if sag > MOST_SAG else SOFTEN if sag < MOST_SAG / 2 else 1.0
    memory.substeps = min(MOST_SUBSTEPS, max(LEAST_SUBSTEPS, memory.substeps * factor**steps))


@kernel
def settle(pile: Pile, state: State, span: float) -> float:
    """Redo the slice for the packed islands. Gives 1, or 0 if the slice must be cut shorter."""
    listing, queue, near = pile.listing, pile.listing.queue, pile.listing.queue.near
    pile.count = 0
    for i in near.bodies.movers:
        if queue.packed[queue.island[i]]:
            pile.rows[pile.count], pile.count = i, pile.count + 1
    if pile.count == 0:
        listing.memory.count = 0
        return 1.0
    usual = take_back(pile, state, span)
    longest = max(find_features(listing, state, span), SHORTEST_SLICE * state.dt)
    if longest < span * (1.0 - 1e-9):
        near.longest = max(0.9 * longest, SHORTEST_SLICE * state.dt)
        return 0.0
    count = max(1, math.ceil(span / usual - 1e-6))
    make_contacts(listing, state, usual)
    load_contacts(listing, state, span / count)
    take_substeps(pile, state, count, span / count, usual)
    mark_pressed(pile)
    mend_lag(pile.totals, listing, pile.rows[: pile.count], pile.pressed, span / count, span)
    if not place_bodies(pile, state, span):
        return 0.0
    memorise(listing, state, span / count, usual)
    adapt_substeps(pile, span / state.dt, span, usual)
    lost = -work_of_contacts(pile, state)
    lost -= rebound(pile, state, lost)
    set_velocities(pile, state)
    lost -= call(pile.rejoin, state)
    state.dissipated += lost
    if state.reports_impacts:
        report_struck(near.bodies, state, listing.survey.features)
    return 1.0
