"""The energy of a pile's slice: the work that its contacts did, and what rebounds give back."""

from newtonia.core.jit import Flags, Hook, Ints, Record, Vec, Vectors, kernel
from newtonia.core.numerics.vectors import add_to, dot, put, row
from newtonia.core.plan.checkpoint import Checkpoint
from newtonia.core.plan.state import State
from newtonia.systems.contacts.bodies import restitution, time_to_close
from newtonia.systems.contacts.crowd.contacts import Listing
from newtonia.systems.contacts.crowd.lag import Totals
from newtonia.systems.contacts.crowd.sweeps import Motion, apply, rates_at
from newtonia.systems.contacts.tolerances import REBOUND_PASSES


class Pile(Record):
    listing: Listing
    proposed: Checkpoint  # where the integrator would have the bodies
    stiffness: float
    fineness: int  # how many times the usual sub-steps it takes
    uniform: bool  # every force is constant
    size: float  # a typical body's
    rejoin: Hook  # puts jointed bodies back on their joints, and gives the energy that this added

    rows: Ints  # the first `count` are the bodies in packed islands
    count: int = 0
    pressed: Flags  # for each row: some contact pushed it
    twist: Vectors  # its angular acceleration
    free: Motion  # its velocity and spin before the contacts' latest impulses
    totals: Totals


@kernel(inline=True)
def masses_of(pile: Pile, state: State, i: int) -> tuple[float, float]:
    give = pile.listing.motion.inverse_inertia[i]
    return state.mass[i], 1.0 / give if give else 0.0


@kernel
def work_of_contacts(pile: Pile, state: State) -> float:
    """The kinetic energy that the pushed bodies gained, less the work of all other forces."""
    motion, queue, work = pile.listing.motion, pile.listing.queue, 0.0
    for i in pile.rows[: pile.count]:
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
def find_struck(listing: Listing) -> bool:
    """Turn each impact's approach into its speed of rebound. Gives whether any has one."""
    features, notes, bodies = listing.survey.features, listing.notes, listing.queue.near.bodies
    bounces = False
    for k in range(features.count):
        features.struck[k] = 0.0
        if notes.approach[k] > 0.0:
            features.struck[k] = listing.contacts.rows[notes.contact[k]].total
            bounce = restitution(bodies, features.who[k, 0], features.who[k, 1])
            notes.approach[k] *= bounce if features.struck[k] else 0.0
            bounces |= notes.approach[k] > 0.0
    return bounces


@kernel
def rebound(pile: Pile, state: State, lost: float) -> float:
    """Send struck bodies off again, with no more energy than was lost. Gives what they got."""
    listing, motion, notes = pile.listing, pile.listing.motion, pile.listing.notes
    struck, rows, before = listing.survey.features.struck, pile.rows[: pile.count], pile.free
    if not find_struck(listing):
        return 0.0
    for i in rows:
        put(before.velocity, i, row(motion.velocity, i))
        put(before.spin, i, row(motion.spin, i))
    for _ in range(REBOUND_PASSES):
        for k in range(listing.contacts.count):
            if notes.approach[k] > 0.0:
                c = listing.contacts.rows[notes.contact[k]]
                wanted = c.normal_mass * (notes.approach[k] - rates_at(motion, c)[0])
                extra = max(wanted, c.total - struck[k])
                struck[k] += extra
                apply(motion, c, extra, Vec(0.0, 0.0, 0.0))

    linear = square = 0.0  # a share s of these kicks adds the energy s · linear + ½ s² · square
    for i in rows:
        mass, inertia = masses_of(pile, state, i)
        v, w = row(before.velocity, i), row(before.spin, i)
        dv, dw = row(motion.velocity, i) - v, row(motion.spin, i) - w
        linear += mass * dot(v, dv) + inertia * dot(w, dw)
        square += mass * dot(dv, dv) + inertia * dot(dw, dw)
    share = min(1.0, time_to_close(max(lost, 0.0), -linear, -square))
    for i in rows:
        for now, then in ((motion.velocity, before.velocity), (motion.spin, before.spin)):
            add_to(now, i, (share - 1.0) * (row(now, i) - row(then, i)))
    return share * (linear + 0.5 * share * square)
