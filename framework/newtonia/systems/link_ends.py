"""Where links are attached, as kernels see it."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np

from newtonia.components.frames import End, Point
from newtonia.components.joints import Weld
from newtonia.components.links import LINKS, lets_overlap
from newtonia.core.ecs.entity import Entity
from newtonia.core.jit import Flags, Floats, Ints, Record, Vec, Vectors, kernel
from newtonia.core.numerics.quaternions import to_world
from newtonia.core.numerics.union_find import connected_components
from newtonia.core.numerics.vectors import add_to, cross, dot, row
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.rigid_body import is_spinning, spin_of
from newtonia.core.plan.state import State, is_driven

FIXED_POINT = -1


class Ends(Record):
    body: Ints  # a row of the state, or FIXED_POINT
    offset: Vectors  # in the body's frame; for a fixed point, its place
    turns: Flags  # off-centre on a body that has an orientation


def links_of(plan: Plan, kind: type) -> list[Any]:
    """In the order of their rows."""
    return [link for _, link in plan.store.query((kind,))] if plan.has(kind).any() else []


def may_overlap(plan: Plan) -> set[tuple[int, int]]:
    """The rows that do not collide: the two of a joint, and all that are welded together."""
    pairs = {
        kind: [(plan.row(j.a), plan.row(j.b)) for j in links_of(plan, kind) if j.b is not None]
        for kind in LINKS
        if lets_overlap(kind)
    }
    for kind, joined in pairs.items():
        plan.upkeep.pin([*plan.rows(kind), *(row for pair in joined for row in pair)])
    welded = (
        pair for whole in connected_components(pairs[Weld]) for pair in combinations(whole, 2)
    )
    return {*welded, *(pair for joined in pairs.values() for pair in joined)}


def listed_by_owner(owner: Ints, bodies: int) -> tuple[Ints, Ints]:
    """So that a force can go through the selected bodies: i owns listed[first[i]:first[i + 1]]."""
    listed = np.argsort(owner, kind="stable")
    return owner[listed].searchsorted(np.arange(bodies + 1)), listed


def find_ends(plan: Plan, system: object, attached: Sequence[tuple[End, Point]]) -> Ends:
    """Also checks the bodies."""
    body = np.array(
        [plan.row(e) if isinstance(e, Entity) else FIXED_POINT for e, _ in attached], np.int64
    )
    offset = np.array([at if isinstance(e, Entity) else e for e, at in attached], float).reshape(
        -1, 3
    )
    if system is not None:
        plan.require_mass(system, body[body != FIXED_POINT])
    turns = (body != FIXED_POINT) & offset.any(axis=1)
    if turns.any():
        plan.orient()
    return Ends(body=body, offset=offset, turns=turns)


def turning_mobility(ends: Ends, state: State) -> Floats:
    """For each end, the most acceleration that a unit force on it gives by turning its body."""
    mobility = np.zeros(len(ends.body))
    if ends.turns.any():
        easiest = np.linalg.eigvalsh(state.inverse_inertia[ends.body[ends.turns]])[:, -1]
        mobility[ends.turns] = easiest * (ends.offset[ends.turns] ** 2).sum(axis=1)
    return mobility


@kernel(inline=True)
def locate(ends: Ends, state: State, e: int) -> tuple[Vec, Vec]:
    """An end's place in the world, and its arm from the centre of its body."""
    i = ends.body[e]
    offset = row(ends.offset, e)
    if i == FIXED_POINT:
        return offset, Vec(0.0, 0.0, 0.0)
    arm = to_world(state.orientation, i, offset) if ends.turns[e] else offset
    return row(state.position, i) + arm, arm


@kernel(inline=True)
def end_motion(ends: Ends, state: State, e: int) -> tuple[Vec, Vec, Vec, Vec]:
    """An end's place, its arm r, its velocity and its centripetal acceleration ω × (ω × r)."""
    place, arm = locate(ends, state, e)
    inward = Vec(0.0, 0.0, 0.0)
    if ends.turns[e]:
        omega = spin_of(state, ends.body[e])
        inward = cross(omega, cross(omega, arm))
    return place, arm, end_velocity(ends, state, e, arm), inward


@kernel(inline=True)
def end_velocity(ends: Ends, state: State, e: int, arm: Vec) -> Vec:
    i = ends.body[e]
    if i == FIXED_POINT:
        return Vec(0.0, 0.0, 0.0)
    if ends.turns[e]:
        return row(state.velocity, i) + cross(spin_of(state, i), arm)
    return row(state.velocity, i)


@kernel(inline=True)
def apply_load(state: State, i: int, force: Vec, torque: Vec) -> None:
    """A link's force on a body, and its torque about the centre. A driven one works against it."""
    if is_driven(state, i):
        state.supply -= dot(force, row(state.velocity, i)) + dot(torque, spin_of(state, i))
    elif i != FIXED_POINT:
        add_to(state.acceleration, i, force * state.inverse_mass[i])
        if is_spinning(state, i):
            add_to(state.torque, i, torque)
