"""Mending the lag of the sub-steps, for islands that stand on nothing.

A sub-step of length h kicks and then moves. So it lands too far along the mean acceleration ā, and
it applies ā half a sub-step before the bodies reach the place where ā holds. Left alone, that
would wind down a clump's orbit and its spin. Over a slice of length T, the remedies are

    δx = −½ h T ⟨ā⟩        δv = −h (g − ⟨g⟩)        with g = ā − a(0)

where ⟨ ⟩ is the island's mean by mass. Neither changes its momentum or, at rest, its shape.
"""

from newtonia.core.jit import Flags, Floats, Ints, Record, Vec, Vectors, kernel
from newtonia.core.vectors import add_to, put, row
from newtonia.systems.contacts.crowd.contacts import Listing


class Totals(Record):
    """For each island, over the bodies that were pushed."""

    grounded: Flags
    mass: Floats
    force: Vectors  # Σ m ā
    growth: Vectors  # Σ m g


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
def mend_lag(
    totals: Totals, listing: Listing, rows: Ints, pressed: Flags, h: float, span: float
) -> None:
    queue, motion = listing.queue, listing.motion
    add_up(totals, listing, rows, pressed)
    for i in rows:
        island = queue.island[i]
        if pressed[i] and not totals.grounded[island]:
            mass = totals.mass[island]
            add_to(motion.moved, i, row(totals.force, island) * (-0.5 * h * span / mass))
            own_growth = row(queue.growth, i) - row(totals.growth, island) / mass
            add_to(motion.velocity, i, -h * own_growth)
