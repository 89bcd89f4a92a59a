"""The packed islands' slice: sub-steps of impulses, then the rebounds, then the accounts.

Each sub-step applies the forces and the last sub-step's impulses, corrects the impulses, moves the
bodies, and corrects them again with no push against overlap, so that this adds no speed.
"""

import math

from newtonia.core.checkpoint import Checkpoint, remember
from newtonia.core.jit import Flags, Hook, Ints, Record, Vec, Vectors, call, kernel
from newtonia.core.rigid import is_spinning, turn, update_angular_velocity
from newtonia.core.state import State
from newtonia.core.vectors import add_to, dot, norm, put, row
from newtonia.systems.contacts.bodies import extent, restitution, time_to_close
from newtonia.systems.contacts.crowd.contacts import (
    Listing,
    find_features,
    make_contacts,
    memorise,
    warm_start,
)
from newtonia.systems.contacts.crowd.sweeps import apply, slip_at, sweep, sweep_rolling, update_gaps
from newtonia.systems.contacts.crowd.walls import way_back_in
from newtonia.systems.contacts.geometry.candidates import strays
from newtonia.systems.contacts.geometry.features import report_struck
from newtonia.systems.contacts.tolerances import (
    DAMPING,
    FALL_PER_SUBSTEP,
    LEAST_SUBSTEPS,
    MOST_SAG,
    MOST_SUBSTEPS,
    REBOUND_PASSES,
    RIGID_PUSH,
    SHORTEST_SLICE,
    SOFTEN,
    STIFFEN,
    STIFFNESS,
)


class Pile(Record):
    listing: Listing
    proposed: Checkpoint  # where the integrator would have the bodies
    size: float  # a typical body's
    hold: Hook

    rows: Ints  # the first `count` are the bodies in packed islands
    count: int = 0
    pressed: Flags  # for each row: some contact pushed it
    twist: Vectors  # its angular acceleration
    # Its velocity and spin before the contacts' impulses, and then the change that they made:
    kick: Vectors
    spin_kick: Vectors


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
    load = 0.0
    for k in range(pile.count):
        i = pile.rows[k]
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
        load += extent(row(queue.paths.acceleration, i)) / pile.count
    usual = state.dt / math.floor(max(LEAST_SUBSTEPS, pile.listing.memory.substeps))
    if load * usual * usual > FALL_PER_SUBSTEP * pile.size:
        usual = max(math.sqrt(FALL_PER_SUBSTEP * pile.size / load), usual / MOST_SUBSTEPS**2)
    return usual


@kernel
def take_substeps(pile: Pile, state: State, count: int, h: float, usual: float) -> None:
    motion, contacts = pile.listing.motion, pile.listing.contacts
    acceleration, v, w = pile.listing.queue.paths.acceleration, motion.velocity, motion.spin
    # A spring of angular frequency ω and damping ratio ζ, stepped implicitly.
    omega = STIFFNESS / usual
    rate, spring = omega / (2.0 * DAMPING + h * omega), h * omega * (2.0 * DAMPING + h * omega)
    for k in range(pile.count):
        put(pile.kick, pile.rows[k], row(v, pile.rows[k]))
        put(pile.spin_kick, pile.rows[k], row(w, pile.rows[k]))
    warm_start(pile.listing, state, h)
    for substep in range(count):
        for k in range(pile.count):
            i = pile.rows[k]
            for now, before, gain in (
                (v, pile.kick, acceleration),
                (w, pile.spin_kick, pile.twist),
            ):
                free = (row(now, i) if substep else row(before, i)) + h * row(gain, i)
                put(now, i, free + (row(now, i) - row(before, i)))
                put(before, i, free)
        sweep(motion, contacts, 0, contacts.yielding, h, rate, spring / (1.0 + spring))
        sweep(motion, contacts, contacts.yielding, contacts.count, h, RIGID_PUSH / usual, 1.0)
        for k in range(pile.count):
            add_to(motion.moved, pile.rows[k], h * row(v, pile.rows[k]))
            add_to(motion.turned, pile.rows[k], h * row(w, pile.rows[k]))
        update_gaps(motion, contacts)
        if pile.listing.queue.near.bodies.rolling:
            sweep_rolling(motion, contacts)
        sweep(motion, contacts, 0, contacts.count, h, 0.0, 1.0)


@kernel
def place_bodies(pile: Pile, state: State, span: float) -> bool:
    """Move the bodies that were pushed. Gives False if one has strayed."""
    listing, motion, contacts = pile.listing, pile.listing.motion, pile.listing.contacts
    near, pressed = listing.queue.near, pile.pressed
    for c in range(contacts.count):
        if contacts.total[c] + contacts.press[c] > 0.0:
            pressed[contacts.ends[c, 0]] = pressed[contacts.ends[c, 1]] = True
    for k in range(pile.count):
        i = pile.rows[k]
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


@kernel(inline=True)
def masses_of(pile: Pile, state: State, i: int) -> tuple[float, float]:
    give = pile.listing.motion.inverse_inertia[i]
    return state.mass[i], 1.0 / give if give else 0.0


@kernel
def work_of_contacts(pile: Pile, state: State) -> float:
    """The kinetic energy that the pushed bodies gained, less the work of all other forces."""
    motion, queue, work = pile.listing.motion, pile.listing.queue, 0.0
    for k in range(pile.count):
        i = pile.rows[k]
        if pile.pressed[i]:
            mass, inertia = masses_of(pile, state, i)
            v, start = row(motion.velocity, i), row(queue.start.velocity, i)
            others = dot(row(queue.paths.acceleration, i), row(motion.moved, i))
            work += mass * (0.5 * dot(v - start, v + start) - others)
            if inertia:
                w, start = row(motion.spin, i), row(queue.start.angular_velocity, i)
                others = dot(row(pile.twist, i), row(motion.turned, i))
                work += inertia * (0.5 * dot(w - start, w + start) - others)
    return work


@kernel
def rebound(pile: Pile, state: State, lost: float) -> float:
    """Send struck bodies off at e times their approach, but give back no more than was lost.
    Gives the energy given back."""
    listing, motion, contacts = pile.listing, pile.listing.motion, pile.listing.contacts
    features, notes, bodies = listing.survey.features, listing.notes, listing.queue.near.bodies
    bounces = False
    for k in range(contacts.count):
        c, features.struck[k] = notes.contact[k], 0.0
        if notes.approach[k] > 0.0:
            features.struck[k] = contacts.total[c]
            notes.approach[k] *= (
                restitution(bodies, features.who[k, 0], features.who[k, 1])
                if contacts.total[c]
                else 0.0
            )
            bounces |= notes.approach[k] > 0.0
    if not bounces:
        return 0.0
    for k in range(pile.count):
        put(pile.kick, pile.rows[k], row(motion.velocity, pile.rows[k]))
        put(pile.spin_kick, pile.rows[k], row(motion.spin, pile.rows[k]))
    for _ in range(REBOUND_PASSES):
        for k in range(contacts.count):
            if notes.approach[k] > 0.0:
                c = notes.contact[k]
                n = row(contacts.normal, c)
                wanted = contacts.normal_mass[c] * (
                    notes.approach[k] - dot(slip_at(motion, contacts, c), n)
                )
                extra = max(wanted, contacts.total[c] - features.struck[k])
                features.struck[k] += extra
                apply(motion, contacts, c, extra * n)

    linear = square = 0.0  # a share s of these kicks adds the energy s · linear + ½ s² · square
    for k in range(pile.count):
        i = pile.rows[k]
        mass, inertia = masses_of(pile, state, i)
        dv, dw = (
            row(motion.velocity, i) - row(pile.kick, i),
            row(motion.spin, i) - row(pile.spin_kick, i),
        )
        linear += mass * dot(row(pile.kick, i), dv) + inertia * dot(row(pile.spin_kick, i), dw)
        square += mass * dot(dv, dv) + inertia * dot(dw, dw)
    share = min(1.0, time_to_close(max(lost, 0.0), -linear, -square))
    for k in range(pile.count):
        i = pile.rows[k]
        add_to(motion.velocity, i, (share - 1.0) * (row(motion.velocity, i) - row(pile.kick, i)))
        add_to(motion.spin, i, (share - 1.0) * (row(motion.spin, i) - row(pile.spin_kick, i)))
    return share * (linear + 0.5 * share * square)


@kernel
def set_velocities(pile: Pile, state: State) -> None:
    motion = pile.listing.motion
    for k in range(pile.count):
        i = pile.rows[k]
        if pile.pressed[i]:
            put(state.velocity, i, row(motion.velocity, i))
            if motion.inverse_inertia[i]:
                gained = row(motion.spin, i) - row(state.angular_velocity, i)
                add_to(state.angular_momentum, i, gained / motion.inverse_inertia[i])
                update_angular_velocity(state, i)
    state.fresh = False


@kernel
def adapt_substeps(pile: Pile, state: State, span: float, usual: float) -> None:
    """Stiffen the pile if its load squeezes it. An overlap that it started with does not count."""
    contacts, memory, size = (
        pile.listing.contacts,
        pile.listing.memory,
        pile.listing.queue.near.bodies.size,
    )
    sag = 0.0
    for c in range(contacts.yielding):
        limit = sag * min(size[contacts.ends[c, 0]], size[contacts.ends[c, 1]])
        if -contacts.gap[c] > limit and contacts.normal_mass[c]:
            squeeze = contacts.total[c] / span / contacts.normal_mass[c] * (usual / STIFFNESS) ** 2
            sag = max(
                sag,
                min(-contacts.gap[c], squeeze)
                / min(size[contacts.ends[c, 0]], size[contacts.ends[c, 1]]),
            )
    factor = STIFFEN if sag > MOST_SAG else SOFTEN if sag < MOST_SAG / 4 else 1.0
    memory.substeps = min(
        MOST_SUBSTEPS, max(LEAST_SUBSTEPS, memory.substeps * factor ** (span / state.dt))
    )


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
    make_contacts(listing, state, usual)
    count = max(1, math.ceil(span / usual - 1e-6))
    take_substeps(pile, state, count, span / count, usual)
    if not place_bodies(pile, state, span):
        return 0.0
    memorise(listing, state, span / count, usual)
    adapt_substeps(pile, state, span, usual)
    lost = -work_of_contacts(pile, state)
    lost -= rebound(pile, state, lost)
    set_velocities(pile, state)
    state.dissipated += lost + call(pile.hold, state)
    if state.reports_impacts:
        report_struck(near.bodies, state, listing.survey.features)
    return 1.0
