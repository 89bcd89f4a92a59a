"""Finding the islands, by union–find; and the groups of islands that forces tie together.

Each is named by its first body, and keeps its members in linked lists that end in -1.
"""

import math
from typing import Annotated, Any

from numpy.typing import NDArray

from newtonia.core.jit import Floats, Ints, Record, kernel, reserve, structs
from newtonia.core.numerics.neighbours import Pairs
from newtonia.core.numerics.union_find import root_of, unite, unite_pairs
from newtonia.core.numerics.vectors import extent, norm, row, unsigned
from newtonia.core.plan.rigid_body import angular_acceleration, is_spinning, spin_of
from newtonia.core.plan.state import State, offset_from
from newtonia.systems.collision.broad_phase import Candidates
from newtonia.systems.collision.colliders import is_non_spherical
from newtonia.systems.collision.narrow_phase import NarrowPhase, least_gap
from newtonia.systems.collision.tolerances import LEAST_MARGIN, SKIN
from newtonia.systems.constraints.members import Members
from newtonia.systems.constraints.rows import Rows, bodies_of
from newtonia.systems.constraints.tolerances import SPEED_NOISE
from newtonia.systems.islands.tolerances import REACH

NODE = structs(
    # For every body:
    next_body="i4",
    next_in_group="i4",
    # For the first body of an island:
    first_body="i4",
    first_pair="i4",
    first_joint="i4",
    next_island="i4",  # in its group, among those that have a joint or can touch something
    bodies="i4",
    touches="?",
    approximated="?",
    was_kicked="?",  # at the end of an interval
    first_manifold="i4",  # its pairs in the stepper's table, or -1 until they are opened
    stop_manifold="i4",
    # For the first body of a group:
    first_in_group="i4",
    first_island="i4",
)


class Graph(Record):
    mobile: Ints = Record.blank()  # the bodies that move or spin
    near: Candidates = Record.blank()
    narrow: NarrowPhase = Record.blank()
    joined: Pairs = Record.blank()  # for each joint, two bodies that it moves, or -1
    ties: Pairs = Record.blank()  # any others that it moves, each beside one of those
    joint_size: Floats = Record.blank()
    couplings: Pairs = Record.blank()  # bodies that a force joins
    separable: bool = False  # if not, all are one group
    is_catching_up: bool = False  # so bodies that stand at different times cannot touch

    island: Ints
    group: Ints
    nodes: Annotated[NDArray[Any], NODE]
    reach: Floats  # how far each body's surface is expected to move
    free: int = 0  # the group of all that have no island to speak of, or -1
    gap: Floats = Record.blank()  # of each candidate pair; but for balls, NaN until it is needed
    next_pair: Ints = Record.blank()
    next_joint: Ints = Record.blank()


@kernel
def expect_reach(graph: Graph, state: State, span: float) -> None:
    near = graph.near
    colliders = graph.near.colliders
    may_be_damped = state.uses_velocity and len(graph.joined) == 0  # so no acceleration need last
    for i in colliders.movers:
        time = near.horizon[i]
        gain = 0.0 if may_be_damped else time * extent(row(state.acceleration, i))
        way = time * (norm(row(state.velocity, i)) + gain / 2)
        if is_non_spherical(colliders, i):
            way += colliders.bound[i] * min(2.0, time * norm(spin_of(state, i)))
        graph.reach[i] = (
            REACH * way + (LEAST_MARGIN if near.in_pile[i] else SKIN) * colliders.size[i]
        )
    for i in near.driven:
        graph.reach[i] = span * state.drive.top_speed[i]
        if is_non_spherical(colliders, i):
            graph.reach[i] += min(2.0, span * state.drive.top_spin[i]) * colliders.bound[i]
    reserve(graph, "gap", near.count)
    reserve(graph, "next_pair", near.count)
    for k in range(unsigned(near.count)):
        a = unsigned(near.pairs[k, 0])
        b = near.pairs[k, 1]
        graph.gap[k] = math.nan
        are_balls = colliders.radius[a] > 0.0 and colliders.radius[b] > 0.0
        if are_balls or (colliders.mobile[b] and near.in_pile[a] and near.in_pile[b]):
            apart = norm(offset_from(state, a, b))
            graph.gap[k] = apart - colliders.bound[a] - colliders.bound[b]


@kernel(inline=True)
def lag_of(graph: Graph, i: int) -> float:
    return float(graph.near.lag[i]) if len(graph.near.lag) else 0.0


@kernel(inline=True)
def are_out_of_step(graph: Graph, a: int, b: int) -> bool:
    near = graph.near
    return bool(graph.is_catching_up and near.colliders.mobile[b] and near.lag[a] != near.lag[b])


@kernel(inline=True)
def can_touch(graph: Graph, state: State, k: int) -> bool:
    """For the candidate pair k, while its bodies stand where they began."""
    a = graph.near.pairs[k, 0]
    b = graph.near.pairs[k, 1]
    colliders = graph.near.colliders
    if are_out_of_step(graph, a, b):
        return False
    if math.isnan(graph.gap[k]):
        colliders.uncertainty = 0.0
        graph.gap[k] = least_gap(graph.narrow, state, a, b)
    return bool(graph.gap[k] <= graph.reach[a] + (graph.reach[b] if b >= 0 else 0.0))


@kernel
def find_islands(graph: Graph, state: State) -> None:
    near = graph.near
    island = graph.island
    nodes = graph.nodes
    for i in graph.mobile:
        node = nodes[i]
        island[i] = i
        node.first_body = node.first_pair = node.first_joint = -1
        node.first_in_group = node.first_island = -1
        node.bodies = 0
        node.touches = lag_of(graph, i) > 0.0  # so that it stays out of the free group
        node.approximated = False
    for j in range(len(graph.joined)):
        a = graph.joined[j, 0]
        b = graph.joined[j, 1]
        if min(a, b) >= 0:
            unite(island, a, b)
    unite_pairs(island, graph.ties)
    for k in range(near.count):
        a = near.pairs[k, 0]
        b = near.pairs[k, 1]
        if not near.colliders.mobile[b]:
            if can_touch(graph, state, k):
                nodes[a].touches = True
            continue
        a = root_of(island, a)
        b = root_of(island, b)
        if (a != b or not nodes[a].touches) and can_touch(graph, state, k):
            island[max(a, b)] = min(a, b)
            nodes[min(a, b)].touches = True
    for i in graph.mobile:
        island[i] = graph.group[i] = island[island[i]]
    list_members(graph)
    find_groups(graph)


@kernel(inline=True)
def list_members(graph: Graph) -> None:
    """Backwards, so that each list comes out in order."""
    near = graph.near
    island = graph.island
    nodes = graph.nodes
    for i in graph.mobile[::-1]:
        root = nodes[island[i]]
        nodes[i].next_body = root.first_body
        root.first_body = i
        root.bodies = root.bodies + 1
        root.touches |= nodes[i].touches
    for k in range(near.count - 1, -1, -1):
        a = unsigned(near.pairs[unsigned(k), 0])
        b = near.pairs[unsigned(k), 1]
        if not near.colliders.mobile[b] or island[a] == island[b]:
            root = nodes[unsigned(island[a])]
            graph.next_pair[unsigned(k)] = root.first_pair
            root.first_pair = k
    for j in range(len(graph.joined) - 1, -1, -1):
        root = nodes[island[max(graph.joined[j, 0], graph.joined[j, 1])]]
        graph.next_joint[j] = root.first_joint
        root.first_joint = j


@kernel(inline=True)
def has_rows(graph: Graph, island: int) -> bool:
    return bool(graph.nodes[island].touches or graph.nodes[island].first_joint >= 0)


@kernel(inline=True)
def find_groups(graph: Graph) -> None:
    group = graph.group
    nodes = graph.nodes
    graph.free = -1
    unite_pairs(group, graph.couplings)
    for i in graph.mobile:
        group[i] = group[group[i]] if graph.separable else graph.mobile[0]
    for i in graph.mobile[::-1]:
        if graph.island[i] == i and has_rows(graph, i):
            nodes[i].next_island = nodes[group[i]].first_island
            nodes[group[i]].first_island = i
    for i in graph.mobile:
        if nodes[group[i]].first_island < 0:
            graph.free = group[i] = i if graph.free < 0 else graph.free
    for i in graph.mobile[::-1]:
        nodes[i].next_in_group = nodes[group[i]].first_in_group
        nodes[group[i]].first_in_group = i


@kernel(inline=True)
def clear_members(rows: Rows, members: Members) -> None:
    rows.body_count = members.pair_count = members.joint_count = 0


@kernel(inline=True)
def add_bodies(graph: Graph, rows: Rows, island: int) -> None:
    i = graph.nodes[island].first_body
    count = rows.body_count
    while i >= 0:
        rows.bodies[unsigned(count)] = i
        count += 1
        i = graph.nodes[unsigned(i)].next_body
    rows.body_count = count


@kernel
def add_members(graph: Graph, rows: Rows, members: Members, island: int) -> None:
    """Make an island current, beside any that are already."""
    add_bodies(graph, rows, island)
    reserve(members, "pairs", graph.near.count)
    k = graph.nodes[island].first_pair
    j = graph.nodes[island].first_joint
    pairs = members.pairs
    count = members.pair_count
    near = graph.near.pairs
    while k >= 0:
        to = unsigned(count)
        source = unsigned(k)
        pairs[to, 0] = near[source, 0]
        pairs[to, 1] = near[source, 1]
        k = graph.next_pair[source]
        count += 1
    members.pair_count = count
    while j >= 0:
        members.joints[members.joint_count] = j
        members.joint_count = members.joint_count + 1
        j = graph.next_joint[j]


@kernel
def measure_noise(rows: Rows, state: State) -> None:
    """From the greatest speed that the current bodies have, or gain in a step."""
    fastest = 0.0
    for i in bodies_of(rows):
        speed = extent(row(state.velocity, i)) + extent(spin_of(state, i)) * rows.reach[i]
        if rows.jointed[i] and is_spinning(state, i):
            speed += extent(angular_acceleration(state, i)) * state.dt * rows.reach[i]
        fastest = max(fastest, speed + extent(row(state.acceleration, i)) * state.dt)
    rows.noise = SPEED_NOISE * fastest
