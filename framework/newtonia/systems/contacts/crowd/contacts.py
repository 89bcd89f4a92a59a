"""Listing a pile's contacts for one slice, and remembering their forces afterwards."""

import math

from newtonia.core.jit import Floats, Ints, Record, Vec, Vectors, kernel, reserve
from newtonia.core.state import State
from newtonia.core.vectors import cross, dot, norm, put, row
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
from newtonia.systems.contacts.crowd.sweeps import Contacts, Motion, apply, apply_torque, slip_at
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
            speed = norm(row(v, a)) + norm(row(v, b)) + spin * bounds
            if bodies.radius[a] and bodies.radius[b] and distance > 0.0:
                speed = (abs(dot(row(v, a), apart)) + abs(dot(row(v, b), apart))) / distance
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


@kernel
def make_contacts(listing: Listing, state: State, usual: float) -> None:
    """`usual` is the length of a sub-step in a whole step."""
    features, contacts, notes, motion = (
        listing.survey.features,
        listing.contacts,
        listing.notes,
        listing.motion,
    )
    bodies, x = listing.queue.near.bodies, state.position
    reserve(contacts, "gap", features.count)
    reserve(notes, "contact", features.count)
    put_in_order(listing)
    for k in range(features.count):
        a, b, _ = identify(listing, state, k)
        c, point, gap = notes.contact[k], row(features.point, k), features.gap[k]
        n = row(features.normal, k) * (1.0 if features.who[k, 0] == a else -1.0)
        arm_a = (
            -bodies.radius[a] * n
            if bodies.radius[a] and features.who[k, 0] == a
            else point - row(x, a)
        )
        arm_b = point - row(x, b) if bodies.mobile[b] else Vec(0.0, 0.0, 0.0)
        contacts.ends[c, 0], contacts.ends[c, 1] = a, b if b >= 0 else len(x)
        put(contacts.normal, c, n)
        put(contacts.arm_a, c, arm_a)
        put(contacts.arm_b, c, arm_b)
        contacts.start_gap[c], contacts.gap[c], contacts.total[c] = gap, gap, 0.0
        size = min(bodies.size[a], bodies.size[b]) or bodies.size[b]
        contacts.most_push[c] = MOST_PUSH * size / usual

        normal_give = tangent_give = motion.inverse_mass[a] + motion.inverse_mass[max(b, -1)]
        skew = 0.0
        for i, arm in ((a, arm_a), (max(b, -1), arm_b)):
            lever, reach = cross(arm, n).z, dot(arm, n)
            normal_give += motion.inverse_inertia[i] * lever * lever
            tangent_give += motion.inverse_inertia[i] * reach * reach
            skew += motion.inverse_inertia[i] * lever * reach
        contacts.normal_mass[c] = 1.0 / normal_give if normal_give > 1e-20 * tangent_give else 0.0
        contacts.tangent_mass[c], contacts.skew[c] = (
            1.0 / tangent_give if tangent_give else 0.0,
            skew,
        )

        slip, resting = slip_at(motion, contacts, c), resting_rate(listing.queue, state, a, b)
        kinetic, static = friction(bodies, a, b)
        contacts.friction[c] = static if extent(slip) <= STICKING * resting else kinetic
        contacts.rolling[c] = bodies.rolling and bodies.rolling * rolling_radius(bodies, a, b)
        notes.approach[k] = -dot(slip, n) if -dot(slip, n) > resting else 0.0


@kernel
def warm_start(listing: Listing, state: State, h: float) -> None:
    """Apply the remembered forces for one sub-step."""
    contacts, notes, memory = listing.contacts, listing.notes, listing.memory
    index(memory)
    for k in range(contacts.count):
        c, old = notes.contact[k], recall(memory, identify(listing, state, k)[2])
        press, rub, roll = 0.0, Vec(0.0, 0.0, 0.0), Vec(0.0, 0.0, 0.0)
        n = row(contacts.normal, c)
        if old >= 0:
            press, rub, roll = (
                memory.forces[old, PRESS],
                read(memory.forces, old, RUB),
                read(memory.forces, old, ROLL),
            )
            rub, roll = rub - dot(rub, n) * n, roll - dot(roll, n) * n
        if not contacts.rolling[c]:
            roll = Vec(0.0, 0.0, 0.0)
        notes.press[k], contacts.press[c] = press, press * h
        put(notes.rub, k, rub)
        put(notes.roll, k, roll)
        put(contacts.rub, c, rub * h)
        put(contacts.roll, c, roll * h)
        apply(listing.motion, contacts, c, (press * n + rub) * h)
        apply_torque(listing.motion, contacts, c, roll * h)


@kernel
def memorise(listing: Listing, state: State, h: float, usual: float) -> None:
    """A sub-step shorter than usual changes the remembered force only in proportion."""
    contacts, notes, memory = listing.contacts, listing.notes, listing.memory
    reserve(memory, "forces", contacts.count)
    forces, count, new, old = memory.forces, 0, 1.0 / usual, max(0.0, 1.0 - h / usual)
    for k in range(contacts.count):
        c = notes.contact[k]
        press = old * notes.press[k] + new * contacts.press[c]
        if press > 0.0:
            forces[count, FIRST], forces[count, SECOND] = identify(listing, state, k)[2]
            forces[count, PRESS] = press
            write(forces, count, NORMAL, row(contacts.normal, c))
            write(forces, count, RUB, old * row(notes.rub, k) + new * row(contacts.rub, c))
            write(forces, count, ROLL, old * row(notes.roll, k) + new * row(contacts.roll, c))
            count += 1
    memory.count = count
