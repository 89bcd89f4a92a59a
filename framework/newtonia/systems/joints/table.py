"""From a world's links to the table of constraints that the kernels work on."""

from typing import NamedTuple

import numpy as np

from newtonia.components.links import CENTRE, Link, Pivot, Point, Rope
from newtonia.core.base.errors import SceneError
from newtonia.core.jit import Flags, Floats, Ints
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.state import State
from newtonia.systems.joints.constraints import ALONG_AXIS, OVER_PULLEYS, STRAIGHT, Constraints
from newtonia.systems.joints.ordering import NOTHING, ends_by_body, find_pattern, has_loop
from newtonia.systems.joints.sparse import Matrix
from newtonia.systems.joints.tolerances import ENDS_PER_PART, MOST_ENDS_ON_A_SPINNING_BODY
from newtonia.systems.link_ends import FIXED_POINT, Ends

AXES = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))
SEAM = -1  # in place of a link, for a constraint that joins two parts of one body


class Row(NamedTuple):
    link: int
    ends: tuple[int, int]  # among the links' ends
    form: int
    length: float = 0.0
    is_rope: bool = False
    axis: Point = CENTRE
    pulleys: tuple[Point, Point] = (CENTRE, CENTRE)


class Layout(NamedTuple):
    constraints: Constraints
    matrix: Matrix
    link: Ints  # for each constraint
    parts: Floats  # for each end, into how many parts its body is split
    has_loop: bool


def rows_of(index: int, link: Link) -> list[Row]:
    ends = 2 * index, 2 * index + 1
    if isinstance(link, Pivot):
        return [Row(index, ends, ALONG_AXIS, axis=axis) for axis in AXES]
    length: float = link.length  # type: ignore[attr-defined]
    if isinstance(link, Rope) and link.over:
        free = length - link._between_pulleys()
        return [Row(index, ends, OVER_PULLEYS, free, True, pulleys=(link.over[0], link.over[-1]))]
    return [Row(index, ends, STRAIGHT, length, isinstance(link, Rope))]


def build_state(plan: Plan, links: list[Link], ends: Ends) -> Layout:
    state = plan.state
    moves = (ends.body != FIXED_POINT) & state.moves[ends.body]
    twists = ends.turns & state.spins[ends.body] if ends.turns.any() else ends.turns
    rows = [row for index, link in enumerate(links) for row in rows_of(index, link)]
    # Bodies go by the first end on them, which does not change when other entities come and go.
    _, first, body = np.unique(ends.body, return_index=True, return_inverse=True)
    node = np.where(moves | twists, first[body], NOTHING)[[e for row in rows for e in row.ends]]
    nodes, parts = split_hubs(plan, rows, node.tolist(), ends, set(ends.body[twists].tolist()))
    pattern = find_pattern(tuple(nodes))
    rows = [rows[k] for k in pattern.order]
    source = np.array([e for row in rows for e in row.ends])
    own_ends = Ends(body=ends.body[source], offset=ends.offset[source], turns=ends.turns[source])
    constraints = tabulate(state, rows, own_ends, moves[source], twists[source])
    constraints.pairs = pattern.pairs
    return Layout(
        constraints=constraints,
        matrix=Matrix.with_pattern(pattern.start, pattern.column),
        link=np.array([row.link for row in rows]),
        parts=np.array([parts.get(i, 1.0) for i in own_ends.body.tolist()]),
        has_loop=has_loop(np.where(moves, ends.body, NOTHING).reshape(-1, 2).tolist()),
    )


def split_hubs(
    plan: Plan, rows: list[Row], nodes: list[int], ends: Ends, twisted: set[int]
) -> tuple[list[int], dict[int, float]]:
    """All constraints on one body are neighbours, so a hub would make A dense. Treat it as a
    chain of equal parts with a few constraints each, and add the rows that pin them together."""
    parts = {}
    for group in ends_by_body(nodes):
        source = rows[group[0] // 2].ends[group[0] % 2]
        body = int(ends.body[source])
        if body in twisted and len(group) > MOST_ENDS_ON_A_SPINNING_BODY:
            raise SceneError(
                f"{plan.entity(body)} spins, so it can carry {MOST_ENDS_ON_A_SPINNING_BODY} rods "
                "and ropes at most, where a pivot counts as three. Spread them over more bodies."
            )
        if body in twisted or len(group) <= 2 * ENDS_PER_PART:
            continue
        previous, starts = nodes[group[0]], range(ENDS_PER_PART, len(group), ENDS_PER_PART)
        parts[body] = len(starts) + 1.0
        for start in starts:
            part = len(nodes)
            for e in group[start : start + ENDS_PER_PART]:
                nodes[e] = part
            rows += [Row(SEAM, (source, source), ALONG_AXIS, axis=axis) for axis in AXES]
            nodes += [previous, part] * len(AXES)
            previous = part
    return nodes, parts


def tabulate(state: State, rows: list[Row], ends: Ends, moves: Flags, twists: Flags) -> Constraints:
    _, _, form, length, is_rope, axis, pulleys = (np.array(c) for c in zip(*rows, strict=True))
    on_body = ends.body != FIXED_POINT
    bodies, twisted = np.unique(ends.body[on_body]), np.unique(ends.body[twists])
    arm, lever, response = np.zeros((3, len(moves), 3))
    sway, twist = np.zeros((2, len(bodies) + 1, 3))
    return Constraints(
        form=form,
        length=length,
        size=np.where(form == ALONG_AXIS, pivot_sizes(state, ends, twists), length),
        is_rope=is_rope,
        error=np.zeros(len(rows)),
        blur=np.zeros(len(rows)),
        ends=ends,
        pulley=pulleys.reshape(-1, 3),
        moves=moves,
        twists=twists,
        inverse_mass=moves * state.inverse_mass[ends.body],
        direction=np.stack([axis, -axis], axis=1).reshape(-1, 3),
        leg=np.zeros(len(moves)),
        arm=arm,
        lever=lever,
        response=response,
        bodies=bodies,
        position=np.full((len(bodies), 3), np.nan),
        twisted=twisted,
        orientation=np.full((len(twisted), 4), np.nan),
        place=np.where(on_body, bodies.searchsorted(ends.body), len(bodies)),
        sway=sway,
        twist=twist,
    )


def pivot_sizes(state: State, ends: Ends, twists: Flags) -> Floats:
    """The shorter of the two bodies' lengths as simple pendulums, r + I / m r."""
    sizes = np.full(len(twists), np.inf)
    if twists.any():
        bodies, arms = ends.body[twists], np.linalg.norm(ends.offset[twists], axis=1)
        moments = np.trace(state.inertia[bodies], axis1=1, axis2=2) / 2
        sizes[twists] = arms + moments * state.inverse_mass[bodies] / arms
    shorter: Floats = sizes.reshape(-1, 2).min(axis=1)
    return shorter
