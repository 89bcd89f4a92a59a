"""Hooke's law with a damper: T = k (length − rest length) + c d(length)/dt."""

import math
from typing import ClassVar

import numpy as np

from newtonia.components.links import Spring
from newtonia.components.matter import Inertia
from newtonia.components.motion import Fixed
from newtonia.core.jit import Floats, Ints, Record, Vec, kernel
from newtonia.core.numerics.vectors import add_to, cross, dot, norm
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.stages import Stage
from newtonia.core.plan.state import State, selected_rows
from newtonia.core.world.system import System, settings
from newtonia.systems.link_ends import (
    FIXED_POINT,
    Ends,
    end_velocity,
    find_ends,
    links_of,
    locate,
    turning_mobility,
)
from newtonia.systems.rotation.system import RigidRotation


class Coils(Record):
    ends: Ends
    stiffness: Floats
    rest_length: Floats
    damping: Floats
    tension: Floats  # as last found
    # Each spring is listed under one of its bodies. Row i has listed[first[i]:first[i + 1]].
    first: Ints
    listed: Ints


@kernel
def pull(coils: Coils, state: State) -> None:
    for i in selected_rows(state):
        for entry in range(coils.first[i], coils.first[i + 1]):
            pull_spring(coils, state, coils.listed[entry])


@kernel(inline=True)
def pull_spring(coils: Coils, state: State, k: int) -> None:
    ends = coils.ends
    (a, arm_a), (b, arm_b) = locate(ends, state, 2 * k), locate(ends, state, 2 * k + 1)
    length, damping = norm(b - a), coils.damping[k]
    along = (b - a) * (1.0 / length) if length > 0.0 else Vec(0.0, 0.0, 0.0)
    tension = coils.stiffness[k] * (length - coils.rest_length[k])
    if damping > 0.0:
        u = end_velocity(ends, state, 2 * k + 1, arm_b)
        u -= end_velocity(ends, state, 2 * k, arm_a)
        if length == 0.0 and norm(u) > 0.0:  # ends that coincide are about to lie along u
            along = u / norm(u)
        tension += damping * dot(u, along)
        state.dissipation += damping * dot(u, along) ** 2
    coils.tension[k] = tension
    pull_end(ends, state, 2 * k, tension * along, arm_a)
    pull_end(ends, state, 2 * k + 1, -tension * along, arm_b)


@kernel(inline=True)
def pull_end(ends: Ends, state: State, e: int, force: Vec, arm: Vec) -> None:
    i = ends.body[e]
    if i != FIXED_POINT:
        add_to(state.acceleration, i, force * state.inverse_mass[i])
        if ends.turns[e] and state.spins[i]:
            add_to(state.torque, i, cross(arm, force))


@kernel
def stored_energy(coils: Coils, state: State) -> float:
    total = 0.0
    for k in range(len(coils.stiffness)):
        a, b = locate(coils.ends, state, 2 * k)[0], locate(coils.ends, state, 2 * k + 1)[0]
        total += 0.5 * coils.stiffness[k] * (norm(b - a) - coils.rest_length[k]) ** 2
    return total


def shortest_time(coils: Coils, state: State) -> float:
    """1/ω of the quickest vibration, or the quickest damping time: a bound, exact for one mass."""
    ends = coils.ends
    on_body = ends.body != FIXED_POINT
    mobility = on_body * state.inverse_mass[ends.body] + turning_mobility(ends, state)

    def quickest(strength: Floats) -> float:
        load = np.bincount(ends.body[on_body], strength.repeat(2)[on_body], len(state.ids))
        return float((mobility * load[ends.body]).reshape(-1, 2).sum(axis=1).max())

    rate = max(math.sqrt(quickest(coils.stiffness)), quickest(coils.damping))
    return 1 / rate if rate else math.inf


@settings
class Springs(System):
    """Makes every `Spring` pull."""

    _stage: ClassVar[Stage] = Stage.FORCES
    _single: ClassVar[bool] = True

    def _prepare(self, plan: Plan) -> None:
        rows = plan.rows(Spring)
        plan.acts_on(self, rows, Spring)
        if not len(rows):
            return
        stiffness, rest_length, damping = plan.values(Spring)[rows].T
        ends = find_ends(plan, self, links_of(plan, Spring))
        plan.torqued[ends.body[ends.turns]] = True
        pairs = ends.body.reshape(-1, 2)
        plan.couplings.append(pairs[(pairs != FIXED_POINT).all(axis=1)])
        spins = any(isinstance(system, RigidRotation) for system in plan.systems)
        free = plan.state.moves | (spins & plan.has(Inertia) & ~plan.has(Fixed))
        owner = np.where((pairs != FIXED_POINT) & free[pairs], pairs, FIXED_POINT).max(axis=1)
        owner = np.where(owner == FIXED_POINT, pairs.max(axis=1), owner)
        listed = np.argsort(owner, kind="stable")
        coils = Coils(
            ends=ends,
            first=owner[listed].searchsorted(np.arange(len(free) + 1)),
            listed=listed,
            stiffness=stiffness,
            rest_length=rest_length,
            damping=damping,
            tension=np.zeros(len(rows)),
        )
        push, potential = plan.bind(pull, coils), plan.bind(stored_energy, coils)
        plan.add_force("Springs", push, potential, local=True, uses_velocity=bool(damping.any()))
        plan.add_time_scale("Springs", lambda: shortest_time(coils, plan.state), can_lengthen=True)
        plan.readouts[Spring] = lambda row: float(coils.tension[rows.searchsorted(row)])
