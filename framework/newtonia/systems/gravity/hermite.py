"""Following the near pulls by the Hermite scheme of Makino and Aarseth, with block steps.

Each body has its own step, a power of two, so bodies with like steps move together. With a its
acceleration and j = da/dt, the others are predicted by Taylor's series, and it is then corrected:

    v' = v + (a + a') h/2 + (j − j') h²/12
    x' = x + (v + v') h/2 + (a − a') h²/12
"""

import math
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from newtonia.core.base.errors import Fault
from newtonia.core.jit import Ints, Record, Vec, check_interrupt, kernel, structs
from newtonia.core.numerics.union_find import root_of, unite
from newtonia.core.numerics.vectors import as_vec, assign, cross, dot, norm, put, row, unsigned
from newtonia.core.plan.state import State
from newtonia.systems.gravity.encounters import Near, near_share, partners_of
from newtonia.systems.gravity.tolerances import DEEP, MOST_BLOCKS, PARABOLIC, SHORTEST_BLOCK

TWO_MEET = (
    "Gravity cannot follow {a} any further: it meets another point, where the attraction has no "
    "bound. Give the bodies a Radius and add Collision or Merge, or give Gravity a softening."
)
TOO_TIGHT = "Gravity: {a} circles a neighbour too many times in one step. Use a shorter dt."

STAR = structs(
    position="3f8",
    velocity="3f8",
    acceleration="3f8",
    jerk="3f8",
    mass="f8",  # times G
    time="f8",  # as a share of the common step, and so is the next
    step="f8",
    next_acceleration="3f8",
    next_jerk="3f8",
    time_scale="f8",
    nearest="i8",  # the partner that sets it
)


class Hermite(Record):
    near: Near
    accuracy: float  # a step is at most this share of the body's quickest encounter
    stars: Annotated[NDArray[Any], STAR]
    group: Ints  # bodies that pull on each other, however indirectly, are named by the first
    following: Ints  # the next of the group, or -1
    members: Ints  # of the current group
    active: Ints
    span: float = 0.0

    @staticmethod
    def of(near: Near, accuracy: float) -> "Hermite":
        count = len(near.reach)
        group, following, members, active = np.zeros((4, count), np.int64)
        return Hermite(
            near=near,
            accuracy=accuracy,
            stars=np.zeros(count, STAR.dtype),
            group=group,
            following=following,
            members=members,
            active=active,
        )


@kernel
def follow(hermite: Hermite, state: State, span: float) -> None:
    """The hook `Encounters.follow`."""
    near = hermite.near
    hermite.span = span
    load_stars(hermite, state)
    find_groups(hermite)
    for first in range(len(hermite.stars)):
        if hermite.group[first] == first and len(partners_of(near, first)):
            members = list_group(hermite, first)
            follow_group(hermite, state, members)
            if near.bodies.moving_count == near.bodies.mass_count:
                keep_momentum(hermite, state, members)
    for k, i in enumerate(near.bodies.rows):
        if len(partners_of(near, k)):
            velocity = as_vec(hermite.stars[k].velocity)
            put(state.velocity, i, velocity)
            put(state.position, i, as_vec(hermite.stars[k].position) - span * velocity)


@kernel(inline=True)
def load_stars(hermite: Hermite, state: State) -> None:
    bodies = hermite.near.bodies
    for k, i in enumerate(bodies.rows):
        star = hermite.stars[k]
        assign(star.position, row(state.position, i))
        assign(star.velocity, row(state.velocity, i))
        assign(star.acceleration, Vec(0.0, 0.0, 0.0))
        assign(star.jerk, Vec(0.0, 0.0, 0.0))
        star.mass = bodies.G * state.mass[i]
        star.time = 0.0


@kernel(inline=True)
def find_groups(hermite: Hermite) -> None:
    """A partner that nothing pulls on moves in a straight line, and joins no group."""
    near = hermite.near
    group = hermite.group
    for k in range(len(group)):
        group[k] = k
        hermite.following[k] = -1
    for k in range(len(group)):
        for partner in partners_of(near, k):
            if len(partners_of(near, partner)):
                unite(group, k, partner)
    for k in range(len(group)):
        first = group[k] = root_of(group, k)
        if first != k:
            hermite.following[k] = hermite.following[first]
            hermite.following[first] = k


@kernel(inline=True)
def list_group(hermite: Hermite, first: int) -> Ints:
    count = 0
    k = first
    while k >= 0:
        hermite.members[count] = k
        count += 1
        k = hermite.following[k]
    return hermite.members[:count]


@kernel
def follow_group(hermite: Hermite, state: State, members: Ints) -> None:
    stars = hermite.stars
    for k in members:
        find_pull(hermite, k, 0.0)
    for k in members:
        stars[k].step = 1.0
        begin_step(hermite, state, k)
    for block in range(MOST_BLOCKS):
        time, active = next_block(hermite, members)
        for k in active:
            find_pull(hermite, k, time)
        for k in active:
            correct(stars[unsigned(k)], hermite.span)
        for k in active:
            if is_plunging(hermite, k, time):
                swing_round(hermite, state, k, time)
        for k in active:
            begin_step(hermite, state, k)
        if time == 1.0:
            return
        if block % 1024 == 0:
            check_interrupt()
    state.culprit = hermite.near.bodies.rows[hermite.active[0]]
    raise Fault(TOO_TIGHT)


@kernel(inline=True)
def keep_momentum(hermite: Hermite, state: State, members: Ints) -> None:
    """Partners with unlike steps feel their pull at unlike times, so it cancels only nearly."""
    gained = Vec(0.0, 0.0, 0.0)
    mass = 0.0
    for k in members:
        star = hermite.stars[k]
        before = row(state.velocity, hermite.near.bodies.rows[k])
        gained += star.mass * (as_vec(star.velocity) - before)
        mass += star.mass
    if mass > 0.0:
        for k in members:
            assign(hermite.stars[k].velocity, as_vec(hermite.stars[k].velocity) - gained / mass)


@kernel(inline=True)
def next_block(hermite: Hermite, members: Ints) -> tuple[float, Ints]:
    """The soonest time at which steps end, and whose they are."""
    soonest = math.inf
    count = 0
    for k in members:
        end = hermite.stars[unsigned(k)].time + hermite.stars[unsigned(k)].step
        if end < soonest:
            soonest = end
            count = 0
        if end == soonest:
            hermite.active[count] = k
            count += 1
    return soonest, hermite.active[:count]


@kernel(inline=True)
def predict(star: Any, time: float, span: float) -> tuple[Vec, Vec]:
    h = (time - star.time) * span
    a = as_vec(star.acceleration)
    j = as_vec(star.jerk)
    v = as_vec(star.velocity)
    return as_vec(star.position) + h * (v + h / 2 * (a + h / 3 * j)), v + h * (a + h / 2 * j)


@kernel(fastmath={"contract"})
def find_pull(hermite: Hermite, k: int, time: float) -> None:
    """And its rate of change, and the time in which the body passes or falls onto a partner."""
    near = hermite.near
    star = hermite.stars[unsigned(k)]
    x, v = predict(star, time, hermite.span)
    acceleration = jerk = Vec(0.0, 0.0, 0.0)
    quickest = height = 0.0
    for partner in partners_of(near, k):
        other = hermite.stars[unsigned(partner)]
        there, velocity = predict(other, time, hermite.span)
        apart = there - x
        passing = velocity - v
        nearness = 1.0 / math.sqrt(dot(apart, apart) + near.bodies.softening_squared)
        parting = dot(apart, passing) * nearness
        share, slope = near_share(1.0 / nearness, near.reach[k] + near.reach[unsigned(partner)])
        strength = other.mass * nearness * nearness * nearness
        acceleration += strength * share * apart
        jerk += strength * (share * passing + (slope - 3.0 * share * nearness) * parting * apart)
        depth = (star.mass + other.mass) * nearness
        squared_speed = dot(passing, passing) + depth
        if squared_speed * nearness * nearness > quickest:
            quickest = squared_speed * nearness * nearness
            height = abs(3.0 - squared_speed / depth)  # r / a, by the vis-viva equation
            star.nearest = partner
    assign(star.next_acceleration, acceleration)
    assign(star.next_jerk, jerk)
    # Deep in a plunge, the energy is a small difference of large terms, and needs shorter steps.
    care = math.sqrt(math.sqrt(math.sqrt(min(1.0, height + DEEP))))
    star.time_scale = care / math.sqrt(quickest)


@kernel(inline=True)
def correct(star: Any, span: float) -> None:
    h = star.step * span
    first = as_vec(star.acceleration)
    last = as_vec(star.next_acceleration)
    v = as_vec(star.velocity)
    velocity = v + h / 2 * (first + last + h / 6 * (as_vec(star.jerk) - as_vec(star.next_jerk)))
    assign(star.position, as_vec(star.position) + h / 2 * (v + velocity + h / 6 * (first - last)))
    assign(star.velocity, velocity)
    star.time += star.step


@kernel(inline=True)
def is_plunging(hermite: Hermite, k: int, time: float) -> bool:
    """Onto its nearest partner, on all but a parabola, and already so deep that digits run out."""
    near = hermite.near
    star = hermite.stars[unsigned(k)]
    other = hermite.stars[unsigned(star.nearest)]
    x, v = predict(other, time, hermite.span)
    distance = norm(x - as_vec(star.position))
    if distance > DEEP * near.reach[star.nearest] or near.bodies.softening_squared:
        return False
    passing = v - as_vec(star.velocity)
    is_pulled = len(partners_of(near, star.nearest)) > 0
    escape = 2.0 * (other.mass + is_pulled * star.mass) / distance
    is_parabolic = abs(dot(passing, passing) - escape) < PARABOLIC * escape
    is_in_step = other.time == time or not (is_pulled and star.mass)
    return bool(is_parabolic and is_in_step and dot(x - as_vec(star.position), passing) < 0.0)


@kernel
def swing_round(hermite: Hermite, state: State, k: int, time: float) -> None:
    """The way out is the mirror image of the way in, about the orbit's axis. The instant that lies
    between the two is left out."""
    star = hermite.stars[k]
    other = hermite.stars[star.nearest]
    recoil = star.mass if len(partners_of(hermite.near, star.nearest)) else 0.0
    there, velocity = predict(other, time, hermite.span)
    r = as_vec(star.position) - there
    v = as_vec(star.velocity) - velocity
    axis = cross(v, cross(r, v)) / (other.mass + recoil) - r / norm(r)  # the eccentricity vector
    axis /= norm(axis)
    shift = 2.0 * (dot(r, axis) * axis - r) / (other.mass + recoil)
    kick = -2.0 * dot(v, axis) * axis / (other.mass + recoil)
    for body, share in ((star, other.mass), (other, -recoil)):
        assign(body.position, as_vec(body.position) + share * shift)
        assign(body.velocity, as_vec(body.velocity) + share * kick)
    find_pull(hermite, k, time)
    if recoil:
        find_pull(hermite, star.nearest, time)


@kernel(inline=True)
def begin_step(hermite: Hermite, state: State, k: int) -> None:
    """A step may double only at a time that the doubled one divides."""
    star = hermite.stars[unsigned(k)]
    assign(star.acceleration, as_vec(star.next_acceleration))
    assign(star.jerk, as_vec(star.next_jerk))
    wanted = hermite.accuracy * star.time_scale / hermite.span
    if not wanted >= SHORTEST_BLOCK:
        state.culprit = hermite.near.bodies.rows[k]
        raise Fault(TWO_MEET)
    doubled = 2.0 * star.step
    if doubled <= min(wanted, 1.0) and math.floor(star.time / doubled) * doubled == star.time:
        star.step = doubled
    while star.step > wanted:
        star.step /= 2.0
