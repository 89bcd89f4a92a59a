"""The shortest time in which joints change the motion, from which the default step is chosen."""

import math

import numpy as np

from newtonia.core.plan.state import accelerate
from newtonia.systems.islands.assembly import Assembly
from newtonia.systems.joints.joint import PIVOT
from newtonia.systems.joints.layout import Layout, outer_ends
from newtonia.systems.joints.tolerances import CONTROLLED_MARGIN
from newtonia.systems.link_ends import FIXED_POINT
from newtonia.systems.rotation.system import radian_time


def shortest_time(assembly: Assembly, layout: Layout) -> float:
    """1/ω of the quickest swing, from the speeds, the loads and the tensions."""
    plan, ends, joints = assembly.plan, layout.ends, layout.joints
    rows, state = assembly.forces_around(None)[0], plan.state
    accelerate(state)
    swings = (joints["length"] > 0) | (joints["form"] == PIVOT)
    rows, rate = rows[swings[rows["source"]]], 0.0
    if len(rows):
        of_row, on_body = joints[rows["source"]], (ends.body != FIXED_POINT)[:, None]
        a, b = (on_body * state.acceleration[ends.body])[outer_ends(joints)].swapaxes(0, 1)
        over_pulleys = (joints["stop"] - joints["start"] > 2)[:, None]
        loads = np.where(over_pulleys, np.abs(a) + np.abs(b), np.abs(a - b)).sum(axis=1)
        load = (loads[rows["source"]] + np.abs(rows["bias"])).max()
        vibrations = np.abs(rows["force"]) * of_row["curvature"] * (of_row["form"] != PIVOT)
        speeds = rows["passing"] / of_row["scale"]
        rate = max(speeds.max(), math.sqrt(max(load / of_row["scale"].min(), vibrations.max())))
    time = (1.0 if plan.fixed_step else CONTROLLED_MARGIN) / rate if rate else math.inf
    twisted = ends.body[ends.turns & (layout.attachments["node"] >= 0)]
    return min(time, radian_time(state, twisted)) if len(twisted) else time
