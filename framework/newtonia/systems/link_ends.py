"""Where links are attached, as kernels see it. Link k has the ends 2k and 2k + 1."""

from collections.abc import Sequence

import numpy as np

from newtonia.components.links import Link, ends_of
from newtonia.core.ecs.entity import Entity
from newtonia.core.jit import Flags, Floats, Ints, Record, Vec, Vectors, kernel
from newtonia.core.numerics.quaternions import to_world
from newtonia.core.numerics.vectors import cross, row
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.state import State

FIXED_POINT = -1


class Ends(Record):
    body: Ints  # a row of the state, or FIXED_POINT
    offset: Vectors  # in the body's frame; for a fixed point, its place
    turns: Flags  # off-centre on a body that has an orientation


def links_of(plan: Plan, kind: type) -> list[Link]:
    """In the order of their rows."""
    return [link for _, link in plan.store.query((kind,))] if plan.has(kind).any() else []


def find_ends(plan: Plan, system: object, links: Sequence[Link]) -> Ends:
    """Also checks the bodies."""
    attached = [end for link in links for end in ends_of(link)]
    body = np.array([plan.row(e) if isinstance(e, Entity) else FIXED_POINT for e, _ in attached])
    offset = np.array([at if isinstance(e, Entity) else e for e, at in attached], float)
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
    i, offset = ends.body[e], row(ends.offset, e)
    if i == FIXED_POINT:
        return offset, Vec(0.0, 0.0, 0.0)
    arm = to_world(state.orientation, i, offset) if ends.turns[e] else offset
    return row(state.position, i) + arm, arm


@kernel(inline=True)
def end_motion(ends: Ends, state: State, e: int) -> tuple[Vec, Vec, Vec, Vec]:
    """An end's place, its arm r, its velocity and its centripetal acceleration ω × (ω × r)."""
    (place, arm), inward = locate(ends, state, e), Vec(0.0, 0.0, 0.0)
    if ends.turns[e] and state.spins[ends.body[e]]:
        omega = row(state.angular_velocity, ends.body[e])
        inward = cross(omega, cross(omega, arm))
    return place, arm, end_velocity(ends, state, e, arm), inward


@kernel(inline=True)
def end_velocity(ends: Ends, state: State, e: int, arm: Vec) -> Vec:
    i = ends.body[e]
    if i == FIXED_POINT:
        return Vec(0.0, 0.0, 0.0)
    if ends.turns[e] and state.spins[i]:
        return row(state.velocity, i) + cross(row(state.angular_velocity, i), arm)
    return row(state.velocity, i)
