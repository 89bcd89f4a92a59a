"""The broad phase: which pairs might touch during the next slice of a step.

Each body gets a margin: a distance that it should not move beyond. Bodies whose margins meet are
candidates. If one does stray further, the slice is done again with wider margins.
"""

import math

from newtonia.core.base.tolerances import LAST_DIGITS, SLIGHT
from newtonia.core.jit import Flags, Floats, Hook, Ints, Record, Vec, Vectors, call, kernel, reserve
from newtonia.core.numerics.neighbours import Pairs
from newtonia.core.numerics.neighbours_kept import KeptNeighbours, find_kept_pairs
from newtonia.core.numerics.vectors import dot, extent, norm, put, row, unsigned
from newtonia.core.plan.state import State, offset_from
from newtonia.systems.collision.colliders import Colliders, half_depth_of
from newtonia.systems.collision.layers import Layers, pass_through
from newtonia.systems.collision.pieces import is_thin
from newtonia.systems.collision.tolerances import (
    LEAST_MARGIN,
    LEAST_STRETCH,
    MOST_PAIRS_PER_BODY,
    ROUNDING,
    ROUNDINGS_IN_SKIN,
    SKIN,
    SPARE_PAIRS,
    SPEED_ALLOWANCE,
)
from newtonia.systems.laws.wall_bounce import clearance, height_above, room_of

# A list of neighbours has a skin of so much of a body's bound and of its margin. Once the margins
# reach the last share of the bounds, the bodies move too far in a step for a list to last.
SKIN_OF_BOUND = 0.2
SKIN_OF_MARGIN = 1.5
MOST_KEPT_MARGIN = 0.4


class Candidates(Record):
    colliders: Colliders = Record.blank()
    pairs: Pairs = Record.blank()  # the first of each is mobile; the second may be a wall
    count: int = 0
    driven: Ints = Record.blank()  # the obstacles that move
    margin: Floats = Record.blank()
    least_margin: Floats = Record.blank()  # of a body that has strayed in this slice
    in_pile: Flags = Record.blank()  # these allow for the speeds of piles, and the rest for theirs
    lag: Floats = Record.blank()  # how far each body is behind the slice: see `islands/waiting.py`
    is_slow: Flags = Record.blank()  # it could take the rest of the step in one slice
    horizon: Floats = Record.blank()  # the time for which its margin allows for its own speed
    size: float = 0.0  # a typical body's
    stretch: float = 0.0  # how many such sizes a body may move in one slice
    least_speed: float = 0.0  # that every margin allows for, since some body has strayed
    longest_way: float = 0.0  # in a periodic box, so that no other image can be reached in a slice
    sift: Hook = Record.blank()  # takes out the pairs that a user's law refuses
    pair_up: Hook = Record.blank()  # adds the pairs of bodies, if they collide


class Pairing(Record):
    near: Candidates
    shapes: Ints = Record.blank()
    obstacles: Ints = Record.blank()  # the shapes that no contact can move
    points: Ints = Record.blank()
    solid_to_points: Ints = Record.blank()  # obstacles and tracks
    non_spherical: Ints = Record.blank()
    centre: Vectors  # of each of the shapes
    reach: Floats
    # Some joints let their bodies overlap. Body i's partners are partner[first[i]:first[i + 1]].
    first: Ints
    partner: Ints
    layers: Layers
    skin: Floats
    found: KeptNeighbours = Record.blank()


@kernel(inline=True)
def add_pair(near: Candidates, a: int, b: int) -> None:
    k = near.count
    reserve(near, "pairs", k + 1)
    near.pairs[k, 0] = a
    near.pairs[k, 1] = b
    near.count = k + 1


@kernel(inline=True)
def top_speed(state: State, i: int, span: float) -> float:
    return norm(row(state.velocity, i)) + extent(row(state.acceleration, i)) * span


@kernel
def find_candidates(near: Candidates, state: State, left: float) -> float:
    """List them for as much of the time left as is cheap, and say how long that is.

    The state's accelerations must be fresh.
    """
    loose, piled = typical_speeds(near, state, left)
    crossing = near.size / max(loose, piled) if max(loose, piled) else math.inf
    within_box = time_within_box(near, state, left) if state.cell.wraps else math.inf
    for _ in range(1100):  # each turn halves the span
        longest = min(near.stretch * crossing, within_box)
        span = left / math.ceil(left / longest) if longest < left else left
        set_horizons(near, state, span, left)
        set_margins(near, state, span, loose, piled)
        may_cut = span > LEAST_STRETCH * crossing and near.stretch > LEAST_STRETCH
        if not call(near.pair_up, state, 1.0 if may_cut else 0.0):
            break
        near.stretch = max(LEAST_STRETCH, span / crossing / 2)
    if span < left and near.count < len(near.colliders.movers):
        near.stretch *= 2.0
    call(near.sift, state, span)
    return span


@kernel(inline=True)
def time_within_box(near: Candidates, state: State, left: float) -> float:
    fastest = near.least_speed
    for i in near.colliders.movers:
        fastest = max(fastest, top_speed(state, i, left))
    return near.longest_way / fastest if fastest and near.longest_way else math.inf


@kernel(inline=True)
def typical_speeds(near: Candidates, state: State, left: float) -> tuple[float, float]:
    """What to allow for an impact: among loose bodies, and in piles."""
    loose = piled = piled_count = 0.0
    for i in near.colliders.movers:
        speed = top_speed(state, i, left)
        if near.in_pile[i]:
            piled = piled + speed * speed
            piled_count = piled_count + 1.0
        else:
            loose += speed * speed
    loose = SPEED_ALLOWANCE * math.sqrt(loose / max(1.0, len(near.colliders.movers) - piled_count))
    piled = SPEED_ALLOWANCE * math.sqrt(piled / max(1.0, piled_count))
    return max(loose, near.least_speed), max(piled, near.least_speed)


@kernel(inline=True)
def set_horizons(near: Candidates, state: State, span: float, left: float) -> None:
    """A slow body looks to the end of the step, so that its island is that of an uncut step."""
    for i in near.colliders.movers:
        whole = near.lag[i] + left
        size = near.colliders.size[i] or near.size
        is_cut = span < left or near.lag[i] > 0.0
        near.is_slow[i] = is_cut and whole * top_speed(state, i, whole) <= LEAST_STRETCH * size
        near.horizon[i] = whole if near.is_slow[i] else near.lag[i] + span


@kernel(inline=True)
def set_margins(near: Candidates, state: State, span: float, loose: float, piled: float) -> None:
    colliders = near.colliders
    near.count = 0
    room = room_of(near.colliders.walls)
    for i in colliders.movers:
        if_struck = span * (piled if near.in_pile[i] else loose)
        unstruck = 1.25 * near.horizon[i] * top_speed(state, i, near.horizon[i])
        way = max(max(if_struck, unstruck), near.least_margin[i])
        near.margin[i] = way + LEAST_MARGIN * colliders.size[i]
        if clearance(room, row(state.position, i)) <= colliders.bound[i] + near.margin[i]:
            add_walls(near, i, row(state.position, i))
    for i in near.driven:
        near.least_margin[i] = span * state.drive.top_speed[i]


@kernel
def add_walls(near: Candidates, i: int, here: Vec) -> None:
    colliders = near.colliders
    for wall in range(-len(colliders.walls.offset), 0):
        if height_above(colliders.walls, wall, here) <= colliders.bound[i] + near.margin[i]:
            add_pair(near, i, wall)


@kernel(inline=True)
def strays(near: Candidates, state: State, i: int, distance: float, span: float) -> bool:
    """Whether this distance is beyond a body's margin. If so, the next search allows for it."""
    # Adding a tiny move to a large coordinate may round it up to twice its length.
    if not near.margin[i] < distance - LAST_DIGITS * extent(row(state.position, i)) < math.inf:
        return False
    near.least_speed = max(near.least_speed, 2.0 * distance / (near.lag[i] + span))
    near.least_margin[i] = 2.0 * distance  # undoing an overlap moves it as far in any span
    return True


@kernel(inline=True)
def relax_margins(near: Candidates) -> None:
    """After a slice in which no body strayed."""
    if near.least_speed:
        near.least_speed /= 2.0
        for i in near.colliders.movers:
            near.least_margin[i] = 0.0


@kernel
def pair_up(pairing: Pairing, state: State, may_cut: float) -> float:
    """Gives 1, and no pairs, if there are so many that the slice had better be cut."""
    near = pairing.near
    found = pairing.found
    colliders = near.colliders
    shapes = pairing.shapes
    measure_obstacles(pairing, state)
    measure_spheres(pairing, state)
    most = MOST_PAIRS_PER_BODY * len(shapes) + SPARE_PAIRS if may_cut else 0
    spheres = len(shapes)
    if not find_kept_pairs(
        found, pairing.centre[:spheres], pairing.reach[:spheres], pairing.skin, most
    ):
        return 1.0
    reserve(near, "pairs", near.count + found.count)
    pairs = near.pairs
    count = unsigned(near.count)
    has_exclusions = len(pairing.partner) + len(pairing.layers.number) > 0
    for k in range(unsigned(found.count)):
        a = shapes[unsigned(found.pairs[k, 0])]
        b = shapes[unsigned(found.pairs[k, 1])]
        if not colliders.mobile[unsigned(a)]:
            a, b = b, a
        if colliders.mobile[unsigned(a)] and not (has_exclusions and is_excluded(pairing, a, b)):
            pairs[count, 0] = a
            pairs[count, 1] = b
            count = count + unsigned(1)
    near.count = count
    for b in pairing.solid_to_points:
        for a in pairing.points:
            apart = offset_from(state, a, b)
            reach = near.margin[a] + near.margin[b] + colliders.bound[b]
            if dot(apart, apart) <= reach * reach and not is_excluded(pairing, a, b):
                add_pair(near, a, b)
    return 0.0


@kernel(inline=True)
def measure_spheres(pairing: Pairing, state: State) -> None:
    near = pairing.near
    bound = pairing.near.colliders.bound
    shapes = pairing.shapes
    restless = 0
    for k in range(unsigned(len(shapes))):
        i = unsigned(shapes[k])
        put(pairing.centre, k, row(state.position, i))
        pairing.reach[k] = bound[i] + near.margin[i]
        pairing.skin[k] = SKIN_OF_BOUND * bound[i] + SKIN_OF_MARGIN * near.margin[i]
        restless += near.margin[i] > MOST_KEPT_MARGIN * bound[i]
    if 4 * restless > len(shapes):
        for k in range(len(shapes)):
            pairing.skin[k] = SLIGHT * pairing.reach[k]


@kernel(inline=True)
def measure_obstacles(pairing: Pairing, state: State) -> None:
    near = pairing.near
    colliders = pairing.near.colliders
    x = state.position
    q = state.orientation
    smallest = math.inf
    largest_thin = 0.0
    farthest = 0.0
    flat = True
    for i in pairing.non_spherical:
        smallest = min(smallest, colliders.size[i])
        if not colliders.mobile[i]:
            farthest = max(farthest, extent(row(x, i)) + colliders.bound[i])
        elif is_thin(colliders.pieces.table[colliders.first[i]]):
            largest_thin = max(largest_thin, colliders.size[i])
    colliders.skin = max(
        SKIN * max(smallest, largest_thin), ROUNDINGS_IN_SKIN * ROUNDING * farthest
    )
    if len(pairing.obstacles):
        for i in colliders.movers:
            flat &= x[i, 2] == 0.0
    for i in pairing.obstacles:
        near.margin[i] = near.least_margin[i]
        if half_depth_of(colliders, i) == math.inf:
            tilted = q[i, 1] != 0.0 or q[i, 2] != 0.0
            if tilted or not flat or x[i, 2] != 0.0:
                # With no depth it goes on along its z, and reaches whatever has left its plane.
                for j in colliders.movers:
                    apart = row(x, j) - row(x, i)
                    near.margin[i] = max(near.margin[i], norm(apart) if tilted else abs(apart.z))


@kernel(inline=True)
def is_excluded(pairing: Pairing, a: int, b: int) -> bool:
    found = pass_through(pairing.layers, a, b)
    for k in range(pairing.first[a], pairing.first[a + 1]):
        found |= pairing.partner[k] == b
    return found
