"""From the descriptions of a world's links to the tables that the kernels work on."""

from collections.abc import Callable
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from newtonia.components.matter import Mass
from newtonia.core.base.errors import SceneError
from newtonia.core.jit import Flags, Floats, IntTable
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.state import State
from newtonia.systems.constraints.rows import EQUALITY
from newtonia.systems.joints.joint import (
    ALIGNMENT,
    ANGLE,
    ATTACHMENT,
    COORDINATE,
    DISTANCE,
    JOINT,
    LENGTH,
    LINE,
    NO_ROWS,
    NONE,
    PIVOT,
    STRAIGHT,
    UNDRIVEN,
    Attachment,
    Description,
    Part,
)
from newtonia.systems.joints.ordering import NOTHING, ends_by_body, has_loop, minimum_degree_order
from newtonia.systems.joints.pivot import BALL_JOINT
from newtonia.systems.joints.tolerances import ENDS_PER_PART, MOST_ROWS_ON_A_SPINNING_BODY
from newtonia.systems.link_ends import FIXED_POINT, Ends

SEAM = -1  # in place of a link, for a joint that pins two parts of one body together


class Placed(NamedTuple):
    part: Part
    link: int
    first: int  # the link's first attachment
    number: int = 0  # among the link's parts

    @property
    def span(self) -> slice:
        return slice(self.first + self.part.start, self.first + self.part.stop)


class Layout(NamedTuple):
    joints: Any
    attachments: Any
    ends: Ends
    bodies: IntTable  # for each joint, two that it can move, or NOTHING
    ties: IntTable  # any others, each beside one of those
    parts: dict[int, int]  # into how many each hub is split
    has_loop: bool
    weigh: Callable[[], None]  # after an edit of a length
    part: list[int]  # which of its link's each joint is


def lay_out(plan: Plan, descriptions: list[Description], ends: Ends) -> Layout:
    """`ends` has every attachment of these descriptions, in order."""
    state = plan.state
    attached = [a for found in descriptions for a in found.attachments]
    firsts = accumulate((len(found.attachments) for found in descriptions), initial=0)
    placed = [
        Placed(part, link, first, number)
        for link, (found, first) in enumerate(zip(descriptions, firsts, strict=False))
        for number, part in enumerate(found.parts)
    ]
    moves, twists = movable(state, ends, attached)
    nodes = np.where(moves | twists, ends.body, NOTHING).tolist()
    source = list(range(len(moves)))
    parts = split_hubs(plan, placed, nodes, source, set(ends.body[twists].tolist()))
    # Nodes go by the first end on them, which does not change when other entities come and go.
    first = {node: group[0] for node, group in ends_by_body(nodes).items()}
    names = [first.get(node, NOTHING) for node in nodes]
    order = minimum_degree_order(tuple(tuple(names[joint.span]) for joint in placed))
    ordered = [placed[j] for j in order if max(nodes[placed[j].span]) != NOTHING]

    own_ends = Ends(body=ends.body[source], offset=ends.offset[source], turns=ends.turns[source])
    attachments = as_table([attached[e] for e in source], ATTACHMENT.dtype)
    attachments["node"] = nodes
    joints = joint_table(ordered)
    weigh = add_scales(plan, joints, own_ends, twists[source] & own_ends.turns)
    mobile = np.where(attachments["node"] == NOTHING, NOTHING, own_ends.body).tolist()
    bodies, ties = pairs_of([mobile[joint.span] for joint in ordered])
    held = np.where(moves, ends.body, NOTHING).tolist()
    turned = np.where(twists, ends.body, NOTHING).tolist()
    own = [joint for joint in placed if joint.link != SEAM]
    loop = bool(attachments["rim"].any()) or may_repeat_rows(own, held, turned)
    return Layout(
        joints,
        attachments,
        own_ends,
        bodies,
        ties,
        parts,
        loop,
        weigh,
        [joint.number for joint in ordered],
    )


def movable(state: State, ends: Ends, attached: list[Attachment]) -> tuple[Flags, Flags]:
    """For each attachment, whether its link can move its body, and whether it can turn it."""
    on_body = ends.body != FIXED_POINT
    twists = ends.turns | [a.twists for a in attached]
    twists = twists & on_body
    return on_body & state.moves[ends.body], twists & state.spins[
        ends.body
    ] if twists.any() else twists


def may_repeat_rows(joints: list[Placed], held: list[int], turned: list[int]) -> bool:
    """Those that hold places can only in a closed loop, and likewise those that hold axes. `held`
    and `turned` have the body at each end, if the joint can move it, or turn it."""
    places = []
    axes = []
    for joint in joints:
        bodies = held[joint.span]
        if joint.part.form == ALIGNMENT:
            axes.append(turned[joint.span])
        elif holds_two_places(joint.part, bodies):
            places.append([bodies[0], bodies[-1]])
        elif not is_fitting(joint.part):
            return True
    return has_loop(places) or has_loop(axes)


def holds_two_places(part: Part, bodies: list[int]) -> bool:
    plain_rope = part.coordinate == LENGTH and max(bodies[1:-1], default=NOTHING) == NOTHING
    return (part.form in (STRAIGHT, PIVOT, LINE) or plain_rope) and part.drive == UNDRIVEN


def is_fitting(part: Part) -> bool:
    """A hinge's or a slider's stop, friction, spring or limited motor, which has no equality."""
    is_bounded = part.form == COORDINATE and part.kind != EQUALITY
    return part.coordinate in (ANGLE, DISTANCE) and (is_bounded or part.form == NO_ROWS)


def as_table(items: list[Any], dtype: Any) -> Any:
    """Named tuples as an array of structs, which takes the fields that both have."""
    table = np.zeros(len(items), dtype)
    for name, column in zip(
        items[0]._fields if items else (), zip(*items, strict=True), strict=True
    ):
        if name in dtype.names:
            table[name] = column
    return table


def joint_table(placed: list[Placed]) -> Any:
    joints = as_table([joint.part for joint in placed], JOINT.dtype)
    joints["link"] = [j.link for j in placed]
    joints["first"] = [j.first for j in placed]
    joints["start"] += joints["first"]
    joints["stop"] += joints["first"]
    joints["breaks_with"] = NONE
    return joints


def pairs_of(bodies: list[list[int]]) -> tuple[IntTable, IntTable]:
    """A joint with an end that it cannot move is paired with NOTHING, which grounds its island."""
    pairs = []
    ties = []
    for found in bodies:
        top, *others = sorted(found, reverse=True)
        pairs.append((top, others[-1] if others else NOTHING))
        ties += [(top, other) for other in others[:-1] if other != NOTHING]
    return np.reshape(pairs, (-1, 2)).astype(int), np.reshape(ties, (-1, 2)).astype(int)


def split_hubs(
    plan: Plan, placed: list[Placed], nodes: list[int], source: list[int], twisted: set[int]
) -> dict[int, int]:
    """All joints on one body are neighbours, so a hub would make the matrix dense. Treat it as a
    chain of equal parts with a few joints each, and add the pivots that pin those together."""
    parts = {}
    spare = len(plan.state.ids)
    rows = np.zeros(len(nodes), int)
    if twisted:
        for joint in placed:
            rows[joint.span] += joint.part.rows
    for body, group in ends_by_body(nodes).items():
        if body in twisted and rows[group].sum() > MOST_ROWS_ON_A_SPINNING_BODY:
            raise SceneError(
                f"{plan.entity(body)} spins, so it can carry {MOST_ROWS_ON_A_SPINNING_BODY} rods "
                "and ropes at most, where a pivot counts as three, and a hinge or slider as five. "
                "Spread them over more bodies."
            )
        if body in twisted or len(group) <= 2 * ENDS_PER_PART:
            continue
        previous = body
        starts = range(ENDS_PER_PART, len(group), ENDS_PER_PART)
        parts[body] = len(starts) + 1
        for start in starts:
            for e in group[start : start + ENDS_PER_PART]:
                nodes[e] = spare
            placed.append(Placed(BALL_JOINT, SEAM, len(nodes)))
            nodes += [previous, spare]
            source += [group[0], group[0]]
            previous = spare
            spare = spare + 1
    return parts


def outer_ends(joints: Any) -> IntTable:
    return np.column_stack([joints["start"], joints["stop"] - 1])


def add_scales(plan: Plan, joints: Any, ends: Ends, swings: Flags) -> Callable[[], None]:
    """`swings` marks the ends that are off the centre of a body that can turn. Gives the function
    that does so again."""
    state = plan.state
    outer = outer_ends(joints)
    is_pivot = joints["form"] == PIVOT
    # A tension T gives a link the sideways stiffness T / length, and an arm r a torsional T r.
    pulls = joints["length"] > 0
    bodies = ends.body[outer]
    pivots = np.flatnonzero(is_pivot)
    twisting = (pulls | is_pivot) * arm_curvatures(state, ends, swings)[outer].sum(axis=1)
    counted = pulls[:, None] & (bodies != FIXED_POINT)

    def weigh() -> None:
        if len(pivots):
            lengths = pendulum_lengths(state, ends, swings)
            joints["scale"][pivots] = lengths[outer[pivots]].min(axis=1)
        inverse_mass = (counted * state.inverse_mass[bodies]).sum(axis=1)
        joints["curvature"] = inverse_mass / joints["scale"] + twisting

    weigh()
    plan.upkeep.follow(Mass, lambda _: weigh())
    return weigh


def pendulum_lengths(state: State, ends: Ends, swings: Flags) -> Floats:
    """Each end's body as a simple pendulum: r + I / m r."""
    sizes = np.full(len(swings), np.inf)
    if swings.any():
        bodies = ends.body[swings]
        arms = np.linalg.norm(ends.offset[swings], axis=1)
        moments = np.trace(state.inertia[bodies], axis1=1, axis2=2) / 2
        sizes[swings] = arms + moments * state.inverse_mass[bodies] / arms
    return sizes


def arm_curvatures(state: State, ends: Ends, swings: Flags) -> Floats:
    found = np.zeros(len(swings))
    if swings.any():  # a pull turns the body about the axes across r
        arms = np.linalg.norm(ends.offset[swings], axis=1)
        along = ends.offset[swings] / arms[:, None]
        across = np.eye(3) - along[:, :, None] * along[:, None, :]
        inverse_inertia = across @ state.inverse_inertia[ends.body[swings]] @ across
        found[swings] = arms * np.linalg.eigvalsh(inverse_inertia)[:, -1]
    return found
