"""Mending the lag of the sub-steps.

A sub-step of length h kicks and then moves. So it lands too far along the mean acceleration ā, and
it applies ā half a sub-step before the bodies reach the place where ā holds. Left alone, that
would wind down an orbit, a spin or a swing. Over a slice of length T, the remedies for an island
that stands on nothing are

    δx = −½ h T ⟨ā⟩        δv = −h (g − ⟨g⟩)        with g = ā − a(0)

where ⟨ ⟩ is the island's mean by mass. Neither changes its momentum or, at rest, its shape.

On the ground, if an island only glides or rolls along its contacts, each body gets δx = −½ h Δv,
and likewise for its turn. Any other is left alone, since that move would open or close a contact.
"""

from newtonia.core.jit import Flags, Floats, Ints, Record, Vec, Vectors, kernel
from newtonia.core.numerics.vectors import add_to, dot, put, row
from newtonia.systems.contacts.bodies import extent
from newtonia.systems.contacts.crowd.contacts import Listing
from newtonia.systems.contacts.crowd.sweeps import normal_of, swing_of
from newtonia.systems.contacts.tolerances import GLIDING


class Totals(Record):
    # For each island, over the bodies that were pushed:
    grounded: Flags
    glides: Flags
    mass: Floats
    force: Vectors  # Σ m ā
    growth: Vectors  # Σ m g
    # For each row, and last for the walls:
    gain: Vectors  # Δv
    spin_gain: Vectors  # Δω


@kernel
def add_up(totals: Totals, listing: Listing, rows: Ints, pressed: Flags) -> None:
    queue, contacts, inverse_mass = listing.queue, listing.contacts, listing.motion.inverse_mass
    for i in rows:
        if queue.island[i] == i:
            totals.grounded[i], totals.mass[i] = False, 0.0
            put(totals.force, i, Vec(0.0, 0.0, 0.0))
            put(totals.growth, i, Vec(0.0, 0.0, 0.0))
    for c in contacts.rows[contacts.yielding : contacts.count]:
        totals.grounded[queue.island[c.a]] |= c.total > 0.0
    for i in rows:
        island = queue.island[i]
        if pressed[i] and not totals.grounded[island]:
            totals.grounded[island] = inverse_mass[i] == 0.0  # it turns on a fixed axle
            totals.mass[island] += 1.0 / inverse_mass[i]
            add_to(totals.force, island, row(queue.paths.acceleration, i) / inverse_mass[i])
            add_to(totals.growth, island, row(queue.growth, i) / inverse_mass[i])


@kernel
def find_gliders(totals: Totals, listing: Listing, rows: Ints) -> None:
    motion, contacts, start = listing.motion, listing.contacts, listing.queue.start
    island, noise = listing.queue.island, listing.queue.near.bodies.noise
    glides, gain, spin_gain = totals.glides, totals.gain, totals.spin_gain
    for i in rows:
        glides[i] = True
        put(gain, i, row(motion.velocity, i) - row(start.velocity, i))
        if motion.inverse_inertia[i]:
            put(spin_gain, i, row(motion.spin, i) - row(start.angular_velocity, i))
    for c in contacts.rows[: contacts.count]:
        if glides[island[c.a]] and c.total > 0.0:
            a, b = row(gain, c.a), row(gain, c.b)
            swing = swing_of(c, spin_gain)
            allowed = GLIDING * max(extent(a), extent(b)) + noise
            glides[island[c.a]] = abs(dot(a - b, normal_of(c)) + swing) <= allowed


@kernel
def mend_lag(
    totals: Totals, listing: Listing, rows: Ints, pressed: Flags, h: float, span: float
) -> None:
    queue, motion = listing.queue, listing.motion
    add_up(totals, listing, rows, pressed)
    find_gliders(totals, listing, rows)
    for i in rows:
        island = queue.island[i]
        if pressed[i] and not totals.grounded[island]:
            mass = totals.mass[island]
            add_to(motion.moved, i, row(totals.force, island) * (-0.5 * h * span / mass))
            own_growth = row(queue.growth, i) - row(totals.growth, island) / mass
            add_to(motion.velocity, i, -h * own_growth)
        elif pressed[i] and totals.glides[island]:
            add_to(motion.moved, i, -0.5 * h * row(totals.gain, i))
            add_to(motion.turned, i, -0.5 * h * row(totals.spin_gain, i))
