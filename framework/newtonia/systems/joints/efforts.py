"""Torques and forces along a joint's coordinate q, which need no row:

effort = that of a motor − stiffness × (q − rest) − damping × q̇
"""

import math
from functools import partial
from typing import Any

import numpy as np

from newtonia.components.motion import rotation_matrices
from newtonia.core.base.tolerances import CONTROLLED_SLACK
from newtonia.core.jit import Flags, Ints, Record, call, kernel
from newtonia.core.numerics.vectors import as_vec
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.state import State, selected_rows
from newtonia.core.plan.time_scales import Change
from newtonia.systems.constraints.rows import ONE_SIDED
from newtonia.systems.driving.polynomials import evaluate
from newtonia.systems.joints.coordinates import measure_joint
from newtonia.systems.joints.joint import EFFORT, Joint, Mechanism, is_broken
from newtonia.systems.link_ends import apply_load, listed_by_owner


class Efforts(Record):
    mechanism: Mechanism
    # Each joint is listed under one of its bodies. Row i has joints[first[i]:first[i + 1]].
    first: Ints
    joints: Ints


@kernel
def apply_efforts(efforts: Efforts, state: State) -> None:
    mechanism = efforts.mechanism
    for i in selected_rows(state):
        for j in efforts.joints[efforts.first[i] : efforts.first[i + 1]]:
            joint = mechanism.joints[j]
            joint.effort = 0.0 if is_broken(joint, state) else find_effort(mechanism, state, joint)
            if joint.effort:
                for e in range(joint.start, joint.stop):
                    gradient = mechanism.attachments[e]
                    force = as_vec(gradient.linear)
                    torque = as_vec(gradient.angular)
                    apply_load(
                        state, mechanism.ends.body[e], joint.effort * force, joint.effort * torque
                    )


@kernel(inline=True)
def find_effort(mechanism: Mechanism, state: State, joint: Joint) -> float:
    q, rate, _ = measure_joint(mechanism, state, joint)
    if joint.drive != EFFORT:
        state.dissipation += joint.damping * rate * rate
        return float(-joint.stiffness * (q - joint.target) - joint.damping * rate)
    effort = evaluate(mechanism.polynomials, joint.polynomial, state.time)[0]
    if joint.bound:
        effort = min(joint.bound, max(-joint.bound, effort))
    if joint.kind == ONE_SIDED:  # a rope can only pull
        effort = -abs(effort)
    state.supply += effort * rate
    return effort


@kernel
def spring_energy(mechanism: Mechanism, state: State, j: float) -> float:
    joint = mechanism.joints[int(j)]
    if is_broken(joint, state):
        return 0.0
    return float(
        0.5 * joint.stiffness * (measure_joint(mechanism, state, joint)[0] - joint.target) ** 2
    )


@kernel
def stored_energy(efforts: Efforts, state: State) -> float:
    total = 0.0
    for j in efforts.joints:
        if efforts.mechanism.joints[j].stiffness:
            total += spring_energy(efforts.mechanism, state, float(j))
    return total


@kernel
def find_speed(mechanism: Mechanism, state: State, j: float) -> float:
    """q̇. It also leaves the coordinate's gradient in the attachments."""
    return measure_joint(mechanism, state, mechanism.joints[int(j)])[1]


def add_efforts(plan: Plan, mechanism: Mechanism, joints: Ints, owner: Ints) -> None:
    first, listed = listed_by_owner(owner, len(plan.state.ids))
    efforts = Efforts(mechanism=mechanism, first=first, joints=joints[listed])
    table = mechanism.joints
    potential = plan.bind(stored_energy, efforts) if table["stiffness"].any() else None
    damped = bool(table["damping"].any() or (table["drive"] == EFFORT).any())
    push = plan.bind(apply_efforts, efforts)
    plan.add_force("Joints", push, potential, local=True, uses_velocity=damped, itemised=True)
    held = np.unique(np.concatenate([bodies_of(mechanism, j)[1] for j in joints]))
    times = partial(shortest_times, plan, mechanism, joints)
    plan.add_time_scale("Joints", lambda: times()[0], held)
    plan.add_time_scale("Joints", lambda: times()[1], held, Change.DECAY)
    plan.potentials.append(lambda marked: energy_on(plan, mechanism, joints, marked))


def bodies_of(mechanism: Mechanism, j: int) -> tuple[Any, Ints]:
    """The attachments of a joint that are on bodies, and those bodies."""
    span = slice(mechanism.joints[j].start, mechanism.joints[j].stop)
    bodies = mechanism.ends.body[span]
    return mechanism.attachments[span][bodies >= 0], bodies[bodies >= 0]


def energy_on(plan: Plan, mechanism: Mechanism, joints: Ints, marked: Flags) -> float:
    energy = plan.bind(spring_energy, mechanism)
    held = [j for j in joints if marked[bodies_of(mechanism, j)[1]].any()]
    return math.fsum(call(energy, plan.state, j) for j in held)


def shortest_times(plan: Plan, mechanism: Mechanism, joints: Ints) -> tuple[float, float]:
    """1/ω of the stiffest spring, and the quickest damping time, if nothing else held the
    bodies."""
    state = plan.state
    speed = plan.bind(find_speed, mechanism)
    omega = damping = 0.0
    for j in joints:
        call(speed, state, j)
        noted, bodies = bodies_of(mechanism, j)
        joint = mechanism.joints[j]
        turning = np.einsum(
            "nji,nj->ni", rotation_matrices(state.orientation[bodies, :4]), noted["angular"]
        )
        mobility = state.inverse_mass[bodies] @ (noted["linear"] ** 2).sum(axis=1)
        mobility += np.einsum("ni,nij,nj", turning, state.inverse_inertia[bodies], turning)
        omega = max(omega, math.sqrt(joint.stiffness * mobility))
        damping = max(damping, joint.damping * mobility)
    slack = 1.0 if plan.fixed_step else CONTROLLED_SLACK
    return slack / omega if omega else math.inf, slack / damping if damping else math.inf
