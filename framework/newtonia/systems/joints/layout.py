"""From a world's links to the table of joints that the kernels work on."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from newtonia.components.links import Link, Pivot, Rod, Rope
from newtonia.core.base.errors import SceneError
from newtonia.core.jit import Flags, Floats, Ints, IntTable
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.state import State
from newtonia.systems.joints.joint import JOINT, PIVOT, Description
from newtonia.systems.joints.ordering import NOTHING, ends_by_body, has_loop, minimum_degree_order
from newtonia.systems.joints.pivot import BALL_JOINT, describe_pivot
from newtonia.systems.joints.rod import describe_rod
from newtonia.systems.joints.rope import describe_rope
from newtonia.systems.joints.tolerances import ENDS_PER_PART, MOST_ROWS_ON_A_SPINNING_BODY
from newtonia.systems.link_ends import FIXED_POINT, Ends, turning_mobility

KINDS: dict[type, Callable[[Any], Description]] = {
    Rod: describe_rod,
    Rope: describe_rope,
    Pivot: describe_pivot,
}
SEAM = -1  # in place of a link, for a joint that pins two parts of one body together
FIRST_KEY = -16  # keys count down from here, since those of contacts count up from -12


class Layout(NamedTuple):
    joints: Any
    ends: Ends
    link: Ints  # for each joint, its index among the links
    bodies: IntTable  # for each joint, the two that it can move, or NOTHING
    parts: dict[int, int]  # into how many each hub is split
    has_loop: bool


def lay_out(plan: Plan, links: list[Link], link_rows: Ints, ends: Ends) -> Layout:
    state = plan.state
    moves = (ends.body != FIXED_POINT) & state.moves[ends.body]
    twists = ends.turns & state.spins[ends.body] if ends.turns.any() else ends.turns
    descriptions = [
        next(f for kind, f in KINDS.items() if isinstance(link, kind))(link) for link in links
    ]
    nodes, source = np.where(moves | twists, ends.body, NOTHING).tolist(), list(range(len(moves)))
    parts = split_hubs(plan, descriptions, nodes, source, set(ends.body[twists].tolist()))
    # Nodes go by the first end on them, which does not change when other entities come and go.
    first = {node: group[0] for node, group in ends_by_body(nodes).items()}
    order = minimum_degree_order(tuple(first.get(node, NOTHING) for node in nodes))
    order = [j for j in order if max(nodes[2 * j], nodes[2 * j + 1]) != NOTHING]
    own = np.reshape(source, (-1, 2))[order].ravel()
    own_ends = Ends(body=ends.body[own], offset=ends.offset[own], turns=ends.turns[own])
    link = np.array([j if j < len(links) else SEAM for j in order], np.int64)

    joints = np.zeros(len(order), JOINT.dtype)
    for field, column in zip(
        Description._fields, zip(*(descriptions[j] for j in order), strict=True), strict=False
    ):
        joints[field] = column
    joints["node"] = np.reshape(nodes, (-1, 2))[order]
    joints["key"] = FIRST_KEY - np.where(
        link == SEAM, 0, 4 * state.ids[link_rows[link]] + joints["form"] + 1
    )
    joints["scale"] = np.where(
        joints["form"] == PIVOT, pivot_sizes(state, own_ends, twists[own]), joints["length"]
    )
    joints["curvature"] = curvatures(state, own_ends, twists[own], joints)
    bodies = np.where(joints["node"] == NOTHING, NOTHING, own_ends.body.reshape(-1, 2))
    loop = has_loop(np.where(moves, ends.body, NOTHING).reshape(-1, 2).tolist())
    return Layout(joints, own_ends, link, bodies, parts, loop)


def split_hubs(
    plan: Plan,
    descriptions: list[Description],
    nodes: list[int],
    source: list[int],
    twisted: set[int],
) -> dict[int, int]:
    """All joints on one body are neighbours, so a hub would make the matrix dense. Treat it as a
    chain of equal parts with a few joints each, and add the pivots that pin those together."""
    parts, spare = {}, len(plan.state.ids)
    for body, group in ends_by_body(nodes).items():
        if (
            body in twisted
            and sum(descriptions[e // 2].rows for e in group) > MOST_ROWS_ON_A_SPINNING_BODY
        ):
            raise SceneError(
                f"{plan.entity(body)} spins, so it can carry {MOST_ROWS_ON_A_SPINNING_BODY} rods "
                "and ropes at most, where a pivot counts as three. Spread them over more bodies."
            )
        if body in twisted or len(group) <= 2 * ENDS_PER_PART:
            continue
        previous, starts = body, range(ENDS_PER_PART, len(group), ENDS_PER_PART)
        parts[body] = len(starts) + 1
        for start in starts:
            for e in group[start : start + ENDS_PER_PART]:
                nodes[e] = spare
            descriptions.append(BALL_JOINT)
            nodes += [previous, spare]
            source += [group[0], group[0]]
            previous, spare = spare, spare + 1
    return parts


def pivot_sizes(state: State, ends: Ends, twists: Flags) -> Floats:
    """The shorter of the two bodies' lengths as simple pendulums, r + I / m r."""
    sizes = np.full(len(twists), np.inf)
    if twists.any():
        bodies, arms = ends.body[twists], np.linalg.norm(ends.offset[twists], axis=1)
        moments = np.trace(state.inertia[bodies], axis1=1, axis2=2) / 2
        sizes[twists] = arms + moments * state.inverse_mass[bodies] / arms
    shorter: Floats = sizes.reshape(-1, 2).min(axis=1)
    return shorter


def curvatures(state: State, ends: Ends, twists: Flags, joints: Any) -> Floats:
    """A tension T gives a link the sideways stiffness T / length, and an arm r a torsional T r."""
    inverse_mass = (ends.body != FIXED_POINT) * state.inverse_mass[ends.body]
    found = inverse_mass * np.repeat((joints["form"] != PIVOT) / joints["scale"], 2)
    found[twists] += turning_mobility(ends, state)[twists] / np.linalg.norm(
        ends.offset[twists], axis=1
    )
    total: Floats = found.reshape(-1, 2).sum(axis=1)
    return total
