"""Listing a pile's contacts for one slice, and remembering their forces afterwards."""

import math

from newtonia.core.jit import Floats, Ints, Record, Vec, Vectors, kernel, reserve
from newtonia.core.numerics.vectors import cross, dot, norm, put, row
from newtonia.core.plan.state import State
from newtonia.systems.contacts.bodies import extent, friction, is_outline, rolling_radius
from newtonia.systems.contacts.crowd.islands import resting_rate
from newtonia.systems.contacts.crowd.memory import (
    FIRST,
    NORMAL,
    PRESS,
    ROLL,
    RUB,
    SECOND,
    Memory,
    index,
    key_of,
    read,
    recall,
    write,
)
from newtonia.systems.contacts.crowd.sweeps import (
    Contact,
    Contacts,
    Motion,
    apply,
    apply_torque,
    normal_of,
    rates_at,
    rub_of,
)
from newtonia.systems.contacts.flights.queue import Queue
from newtonia.systems.contacts.geometry.survey import Survey, survey_pair
from newtonia.systems.contacts.plumbing import Growing
from newtonia.systems.contacts.tolerances import MOST_PUSH, MOST_SLIDE, MOST_SWING, NEAR, STICKING

COLOURS = 12  # a disc in a pile touches six others


class Notes(Growing):
    """About each feature."""

    contact: Ints = Record.blank()  # its place among the contacts
    approach: Floats = Record.blank()  # its speed if it is an impact, else zero
    press: Floats = Record.blank()  # the forces that it last bore
    rub: Vectors = Record.blank()
    roll: Vectors = Record.blank()


class Listing(Record):
    queue: Queue
    survey: Survey
    memory: Memory
    motion: Motion
    colours: Ints  # for each row, a bit for each colour that it has a contact of
    starts: Ints
    contacts: Contacts = Record.blank()
    notes: Notes = Record.blank()


@kernel
def find_features(listing: Listing, state: State, span: float) -> float:
    """Those of the packed islands that may close in this slice. Gives the longest safe slice."""
    queue, survey, near, motion = listing.queue, listing.survey, listing.queue.near, listing.motion
    bodies, x, v, longest = near.bodies, state.position, state.velocity, math.inf
    survey.features.count = 0
    for pair in range(near.count):
        a, b = near.pairs[pair, 0], near.pairs[pair, 1]
        if not queue.packed[queue.island[a]]:
            continue
        spin = abs(motion.spin[a, 2]) if is_outline(bodies, a) else 0.0
        spin += abs(motion.spin[b, 2]) if is_outline(bodies, b) else 0.0
        bounds = bodies.bound[a] + bodies.bound[b]
        reach = near.leeway[a] + spin * bounds * span  # nothing may get through an obstacle
        if bodies.mobile[b]:
            apart = row(x, a) - row(x, b)
            distance = norm(apart)
            if bodies.radius[a] and bodies.radius[b] and distance > 0.0:
                speed = (abs(dot(row(v, a), apart)) + abs(dot(row(v, b), apart))) / distance
            else:
                speed = norm(row(v, a)) + norm(row(v, b)) + spin * bounds
            reach = speed * span + NEAR * min(bodies.size[a], bodies.size[b])
            if distance - bounds > reach:
                continue
        survey.within, first = reach, survey.features.count
        survey_pair(survey, state, pair)
        if survey.features.count > first:
            if spin * longest > MOST_SWING:
                longest = MOST_SWING / spin
            if b >= 0:
                passing, room = extent(row(v, a) - row(v, b)), max(bodies.size[a], bodies.size[b])
                if passing * longest > MOST_SLIDE * room:
                    longest = MOST_SLIDE * room / passing
    return longest


@kernel
def put_in_order(listing: Listing) -> None:
    """Colour the contacts so that few neighbours in the list share a body, which lets the
    processor work on several at once. The rigid ones come last, and so have the last word."""
    features, colours, starts = listing.survey.features, listing.colours, listing.starts
    mobile, place = listing.queue.near.bodies.mobile, listing.notes.contact
    for i in range(len(colours)):
        colours[i] = 0
    for colour in range(COLOURS + 2):
        starts[colour] = 0
    for k in range(features.count):
        a, b, colour = features.who[k, 0], features.who[k, 1], COLOURS
        if mobile[a] and mobile[b]:
            taken, colour = colours[a] | colours[b], 0
            while taken >> colour & 1 and colour < COLOURS - 1:
                colour += 1
            colours[a] |= 1 << colour
            colours[b] |= 1 << colour
        place[k] = colour
        starts[colour + 1] += 1
    for colour in range(COLOURS):
        starts[colour + 1] += starts[colour]
    listing.contacts.count, listing.contacts.yielding = features.count, starts[COLOURS]
    for k in range(features.count):
        colour = place[k]
        place[k] = starts[colour]
        starts[colour] += 1


@kernel(inline=True)
def identify(listing: Listing, state: State, k: int) -> tuple[int, int, tuple[int, int]]:
    """A feature's bodies in the order of their pair, which never changes, and its key."""
    features, pairs = listing.survey.features, listing.queue.near.pairs
    a, b = pairs[features.pair[k], 0], pairs[features.pair[k], 1]
    which = 1 if k > 0 and features.pair[k - 1] == features.pair[k] else 0
    return a, b, key_of(state, a, b, which)


@kernel(inline=True)
def set_geometry(listing: Listing, state: State, k: int, a: int, b: int, c: Contact) -> None:
    features, motion, bodies = listing.survey.features, listing.motion, listing.queue.near.bodies
    n = row(features.normal, k) * (1.0 if features.who[k, 0] == a else -1.0)
    c.a, c.b = a, b if b >= 0 else len(state.position)
    c.nx, c.ny, c.nz, c.start_gap, c.gap = n.x, n.y, n.z, features.gap[k], features.gap[k]
    # Both bodies are pushed at one point, which keeps the angular momentum.
    arm_a = row(features.point, k) - row(state.position, a)
    arm_b = row(features.point, k) - row(state.position, b) if b >= 0 else Vec(0.0, 0.0, 0.0)
    c.reach_a, c.lever_a = dot(arm_a, n), 0.0 if bodies.radius[a] else cross(arm_a, n).z
    c.reach_b, c.lever_b = dot(arm_b, n), 0.0 if bodies.radius[b] else cross(arm_b, n).z

    give = motion.inverse_mass[c.a] + motion.inverse_mass[c.b]
    turn_a, turn_b = motion.inverse_inertia[c.a], motion.inverse_inertia[c.b]
    normal_give = give + turn_a * c.lever_a**2 + turn_b * c.lever_b**2
    tangent_give = give + turn_a * c.reach_a**2 + turn_b * c.reach_b**2
    c.normal_mass = 1.0 / normal_give if normal_give > 1e-20 * tangent_give else 0.0
    c.tangent_mass = 1.0 / tangent_give if tangent_give else 0.0
    c.skew = turn_a * c.lever_a * c.reach_a + turn_b * c.lever_b * c.reach_b


@kernel
def make_contacts(listing: Listing, state: State, usual: float) -> None:
    """`usual` is the length of a whole step's sub-step."""
    contacts, notes = listing.contacts, listing.notes
    bodies, count = listing.queue.near.bodies, listing.survey.features.count
    reserve(contacts, "rows", count)
    reserve(contacts, "rolling", count)
    reserve(contacts, "roll", count)
    reserve(notes, "contact", count)
    put_in_order(listing)
    for k in range(count):
        a, b, _ = identify(listing, state, k)
        c = contacts.rows[notes.contact[k]]
        set_geometry(listing, state, k, a, b, c)
        contacts.flat &= c.nz == 0.0
        c.most_push = MOST_PUSH / usual * (min(bodies.size[a], bodies.size[b]) or bodies.size[b])


@kernel(inline=True)
def classify(listing: Listing, state: State, k: int, a: int, b: int, c: Contact) -> None:
    """Is it an impact or at rest, and does it stick or slip?"""
    opening, slip = rates_at(listing.motion, c)
    resting = resting_rate(listing.queue, state, a, b)
    kinetic, static = friction(listing.queue.near.bodies, a, b)
    c.friction = static if extent(slip) <= STICKING * resting else kinetic
    listing.notes.approach[k] = 0.0
    if -opening > resting:  # it gains speed as it falls through the gap: u² = u₀² + 2 a s
        acceleration = listing.queue.paths.acceleration
        pull = dot(normal_of(c), row(acceleration, b) - row(acceleration, a))
        listing.notes.approach[k] = math.sqrt(max(0.0, opening**2 + 2.0 * pull * max(c.gap, 0.0)))


@kernel
def load_contacts(listing: Listing, state: State, h: float) -> None:
    """Each starts with the impulse that its remembered force gives in a sub-step."""
    contacts, notes, memory = listing.contacts, listing.notes, listing.memory
    bodies = listing.queue.near.bodies
    index(memory, len(state.position))
    for k in range(contacts.count):
        a, b, key = identify(listing, state, k)
        c, old = contacts.rows[notes.contact[k]], recall(memory, key)
        classify(listing, state, k, a, b, c)
        n, press, rub, roll = normal_of(c), 0.0, Vec(0.0, 0.0, 0.0), Vec(0.0, 0.0, 0.0)
        if old >= 0:
            press, rub = memory.forces[old, PRESS], read(memory.forces, old, RUB)
            rub, roll = rub - dot(rub, n) * n, read(memory.forces, old, ROLL)
        contacts.flat &= rub.z == 0.0
        notes.press[k], c.press, c.total = press, h * press, 0.0
        c.rub_x, c.rub_y, c.rub_z = h * rub.x, h * rub.y, h * rub.z
        put(notes.rub, k, rub)
        if bodies.rolling:
            contacts.rolling[notes.contact[k]] = bodies.rolling * rolling_radius(bodies, a, b)
            put(notes.roll, k, roll - dot(roll, n) * n)
            put(contacts.roll, notes.contact[k], h * row(notes.roll, k))


@kernel
def warm_start(listing: Listing) -> None:
    contacts, motion = listing.contacts, listing.motion
    for k in range(contacts.count):
        c = contacts.rows[k]
        apply(motion, c, c.press, rub_of(c))
        if listing.queue.near.bodies.rolling:
            apply_torque(motion, c, row(contacts.roll, k))


@kernel
def memorise(listing: Listing, state: State, h: float, usual: float) -> None:
    """A sub-step shorter than usual changes the remembered force only in proportion."""
    contacts, notes, memory = listing.contacts, listing.notes, listing.memory
    reserve(memory, "forces", contacts.count)
    forces, count, new, old = memory.forces, 0, 1.0 / usual, max(0.0, 1.0 - h / usual)
    for k in range(contacts.count):
        c, roll = contacts.rows[notes.contact[k]], Vec(0.0, 0.0, 0.0)
        press = old * notes.press[k] + new * c.press
        if press > 0.0:
            if listing.queue.near.bodies.rolling:
                roll = old * row(notes.roll, k) + new * row(contacts.roll, notes.contact[k])
            forces[count, FIRST], forces[count, SECOND] = identify(listing, state, k)[2]
            forces[count, PRESS] = press
            write(forces, count, NORMAL, normal_of(c))
            write(forces, count, RUB, old * row(notes.rub, k) + new * rub_of(c))
            write(forces, count, ROLL, roll)
            count += 1
    memory.count = count
