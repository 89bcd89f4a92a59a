"""The shortest time in which joints change the motion, from which the default step is chosen."""

import functools
import math

import numpy as np

from newtonia.core.base.tolerances import CONTROLLED_SLACK
from newtonia.core.plan.state import accelerate
from newtonia.core.plan.time_scales import Change
from newtonia.systems.islands.assembly import Assembly
from newtonia.systems.joints.joint import PIVOT
from newtonia.systems.joints.layout import Layout, outer_ends
from newtonia.systems.link_ends import FIXED_POINT
from newtonia.systems.rotation.system import radian_time


def report_time_scales(assembly: Assembly, layout: Layout) -> None:
    plan = assembly.plan
    rows = np.flatnonzero(assembly.rows.jointed[: len(plan.state.ids)])
    measure = functools.lru_cache(1)(lambda _: shortest_times(assembly, layout))
    plan.add_time_scale("Joints", lambda: measure(plan.scales_chosen)[0], rows)
    plan.add_time_scale("Joints", lambda: measure(plan.scales_chosen)[1], rows, Change.SPIN)


def shortest_times(assembly: Assembly, layout: Layout) -> tuple[float, float]:
    """1/ω of the quickest swing under the loads and the tensions; and the same from the speeds."""
    plan = assembly.plan
    ends = layout.ends
    joints = layout.joints
    rows = assembly.forces_around(None)[0]
    state = plan.state
    accelerate(state)
    swings = (joints["length"] > 0) | (joints["form"] == PIVOT)
    rows = rows[swings[rows["source"]]]
    margin = 1.0 if plan.fixed_step else CONTROLLED_SLACK
    swing = spin = 0.0
    if len(rows):
        of_row = joints[rows["source"]]
        on_body = (ends.body != FIXED_POINT)[:, None]
        a, b = (on_body * state.acceleration[ends.body])[outer_ends(joints)].swapaxes(0, 1)
        over_pulleys = (joints["stop"] - joints["start"] > 2)[:, None]
        loads = np.where(over_pulleys, np.abs(a) + np.abs(b), np.abs(a - b)).sum(axis=1)
        swing = math.sqrt(loads[rows["source"]].max() / of_row["scale"].min())
        load = (loads[rows["source"]] + np.abs(rows["bias"])).max()
        vibrations = np.abs(rows["force"]) * of_row["curvature"] * (of_row["form"] != PIVOT)
        speeds = rows["passing"] / of_row["scale"]
        spin = max(speeds.max(), math.sqrt(load / of_row["scale"].min()))
        swing = max(swing, math.sqrt(vibrations.max()))
    twisted = ends.body[ends.turns & (layout.attachments["node"] >= 0)]
    turning = radian_time(state, twisted) if len(twisted) else math.inf
    return margin / swing if swing else math.inf, min(margin / spin if spin else math.inf, turning)
