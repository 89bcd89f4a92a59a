"""Carrying a pile's contacts along with its bodies, from one sub-step to the next.

Equal and opposite impulses keep angular momentum only if they act at one point. Left where the
slice began, the contacts of a spinning rubble pile would lag behind it, and brake it.
"""

from newtonia.core.jit import Vec, kernel
from newtonia.core.numerics.vectors import cross, dot, norm, row
from newtonia.core.plan.state import State
from newtonia.systems.contacts.bodies import Bodies, is_outline
from newtonia.systems.contacts.crowd.contacts import Listing
from newtonia.systems.contacts.crowd.sweeps import Contact, Motion, apply, normal_of, rub_of


@kernel
def carry_contacts(listing: Listing, state: State, free: Motion) -> None:
    """The next sub-step repeats the change from `free`, which so takes the old arms' share."""
    bodies, moved, x = listing.queue.near.bodies, listing.motion.moved, state.position
    for c in listing.contacts.rows[: listing.contacts.count]:
        if c.b < len(x):
            apply(free, c, c.press, rub_of(c))
            join_arms(bodies, c, row(x, c.a) - row(x, c.b) + (row(moved, c.a) - row(moved, c.b)))
            apply(free, c, -c.press, -rub_of(c))


@kernel(inline=True)
def join_arms(bodies: Bodies, c: Contact, apart: Vec) -> None:
    """Make both arms end at one point. Between balls the normal turns; else an outline gives."""
    n = normal_of(c)
    if is_outline(bodies, c.b):
        c.reach_b, c.lever_b = c.reach_a + dot(apart, n), c.lever_a + cross(apart, n).z
    elif is_outline(bodies, c.a):
        c.reach_a, c.lever_a = c.reach_b - dot(apart, n), c.lever_b - cross(apart, n).z
    elif dot(apart, n) > 0.0:
        distance = norm(apart)
        n = apart / distance
        rub = rub_of(c) - dot(rub_of(c), n) * n
        c.nx, c.ny, c.nz, c.rub_x, c.rub_y, c.rub_z = n.x, n.y, n.z, rub.x, rub.y, rub.z
        c.reach_b = c.reach_a + distance
        c.gap = distance - bodies.radius[c.a] - bodies.radius[c.b]
