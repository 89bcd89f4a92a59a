"""`Breakable` links. One has no rows and no force from the instant that it breaks, and its entity
is destroyed at the end of that step."""

import math
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from newtonia.components.drives import Breakable
from newtonia.core.jit import Floats, Ints, Record, Vec, kernel, structs
from newtonia.core.numerics.vectors import as_vec, assign, norm
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.state import State
from newtonia.core.run.events import Broken
from newtonia.core.world.access import simulation_of
from newtonia.systems.constraints.direct.breaking import IMPULSE
from newtonia.systems.constraints.rows import Row
from newtonia.systems.joints.coordinates import measure_joint
from newtonia.systems.joints.joint import (
    GEAR,
    LENGTH,
    NO_ROWS,
    NONE,
    Joint,
    Mechanism,
    is_broken,
)
from newtonia.systems.joints.tolerances import EQUAL_LOAD

GAUGE = structs(
    force="f8", impulse="f8", load="3f8", tension="f8", load_ratio="f8", first="f8", halfway="f8"
)


class Gauges(Record):
    mechanism: Mechanism
    gauges: Annotated[NDArray[Any], GAUGE]  # for each link
    spring_tension: Floats = Record.blank()
    worst: float = 0.0


def build_gauges(plan: Plan, mechanism: Mechanism, link_rows: Ints) -> Gauges:
    gauges = np.zeros(len(link_rows), GAUGE.dtype)
    strengths = plan.values(Breakable)[link_rows]
    gauges["force"], gauges["impulse"] = np.where(strengths > 0, strengths, math.inf).T
    return Gauges(mechanism=mechanism, gauges=gauges)


def track_breaks(plan: Plan, rows: Ints, owners: Ints) -> Ints:
    """Where in `State.memory` the time is kept at which each of these entities' links broke."""
    places = plan.track(Breakable, "_broken_at", rows, owners)
    state = plan.state
    entities = [plan.entity(row) for row in rows]

    def remove_broken() -> None:
        times = state.memory[places]
        for k in sorted(np.flatnonzero(times >= 0), key=times.__getitem__):
            entities[k].destroy()
            simulation_of(plan.store.world).events.waiting.append(
                Broken(entities[k], float(times[k]))
            )

    plan.after_step.insert(0, remove_broken)
    plan.interruptions.append(lambda: bool((state.memory[places] >= 0).any()))
    return places


@kernel
def find_load_ratio(data: Gauges, state: State, judged: float) -> float:
    mechanism = data.mechanism
    data.worst = 0.0
    joints = mechanism.members.joints[: mechanism.members.joint_count]
    for j in joints:
        if mechanism.joints[j].breaks_with[0] != NONE:
            gauge = data.gauges[mechanism.joints[j].link]
            gauge.tension = 0.0
            assign(gauge.load, Vec(0.0, 0.0, 0.0))
    if judged != IMPULSE:
        for j in joints:
            if mechanism.joints[j].form == NO_ROWS and mechanism.joints[j].breaks_with[0] != NONE:
                add_effort(data, state, mechanism.joints[j])
    for this in mechanism.rows.table[: mechanism.rows.joint_rows]:
        if mechanism.joints[this.source].breaks_with[0] != NONE:
            add_row_load(data, mechanism.joints[this.source], this)
    for j in joints:
        if mechanism.joints[j].breaks_with[0] != NONE:
            gauge = data.gauges[mechanism.joints[j].link]
            load = max(gauge.tension, norm(as_vec(gauge.load)))
            gauge.load_ratio = load / (gauge.impulse if judged == IMPULSE else gauge.force)
            data.worst = max(data.worst, gauge.load_ratio)
    return data.worst


@kernel
def note_load_ratio(data: Gauges, state: State, share: float) -> float:
    mechanism = data.mechanism
    for j in mechanism.members.joints[: mechanism.members.joint_count]:
        gauge = data.gauges[mechanism.joints[j].link]
        if share:
            gauge.halfway = gauge.load_ratio
        else:
            gauge.first = gauge.load_ratio
    return data.worst


@kernel
def highest_peak(data: Gauges, state: State) -> float:
    """A parabola passes its three samples by an eighth of their second difference at most."""
    mechanism = data.mechanism
    highest = 0.0
    for j in mechanism.members.joints[: mechanism.members.joint_count]:
        gauge = data.gauges[mechanism.joints[j].link]
        if gauge.load_ratio <= 1.0:
            bend = max(0.0, 2.0 * gauge.halfway - gauge.first - gauge.load_ratio)
            highest = max(highest, max(gauge.first, gauge.halfway, gauge.load_ratio) + bend / 4)
    return highest if data.worst <= 1.0 else 0.0


@kernel(inline=True)
def add_effort(data: Gauges, state: State, joint: Joint) -> None:
    gauge = data.gauges[joint.link]
    if is_broken(joint, state):
        return
    if joint.coordinate == NONE:
        gauge.tension = abs(data.spring_tension[joint.second])
    elif joint.coordinate == LENGTH:
        gauge.tension = abs(joint.effort)
    else:
        measure_joint(data.mechanism, state, joint)
        along = as_vec(data.mechanism.attachments[joint.start].linear)
        assign(gauge.load, as_vec(gauge.load) + joint.effort * along)


@kernel(inline=True)
def add_row_load(data: Gauges, joint: Joint, this: Row) -> None:
    """A rope counts by its greatest tension, and a gear by its torque or force on b."""
    gauge = data.gauges[joint.link]
    end = data.mechanism.rows.ends[this.start]
    if joint.form == GEAR or joint.coordinate == LENGTH:
        mean = data.mechanism.rows.table[this.normal].step if this.normal >= 0 else 0.0  # capstan
        gauge.tension = max(gauge.tension, abs(mean) + abs(this.step * joint.factor))
    else:
        force = as_vec(end.linear) * (-this.step if end.side else this.step)
        assign(gauge.load, as_vec(gauge.load) + force)


@kernel
def break_worst(data: Gauges, state: State) -> None:
    """Links that are loaded alike break together, which keeps a symmetric scene symmetric."""
    mechanism = data.mechanism
    least = (1.0 - EQUAL_LOAD) * data.worst
    for j in mechanism.members.joints[: mechanism.members.joint_count]:
        joint = mechanism.joints[j]
        if joint.breaks_with[0] != NONE and data.gauges[joint.link].load_ratio >= least:
            state.memory[joint.breaks_with[0]] = state.time
