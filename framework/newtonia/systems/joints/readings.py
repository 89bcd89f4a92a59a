"""What can be read from the joints: tensions, forces on a body, and their time scale."""

import math
from collections.abc import Iterator

import numpy as np

from newtonia.components.links import Link, Pivot, Rope
from newtonia.core.jit import Floats
from newtonia.core.plan.state import accelerate
from newtonia.systems.islands.assembly import Assembly
from newtonia.systems.joints.joint import OVER_POINTS, PIVOT
from newtonia.systems.joints.layout import SEAM, Layout
from newtonia.systems.joints.tolerances import CONTROLLED_MARGIN
from newtonia.systems.link_ends import FIXED_POINT
from newtonia.systems.rotation.system import radian_time


class Readings:
    def __init__(self, assembly: Assembly, links: list[Link], layout: Layout) -> None:
        self.assembly, self.links, self.layout = assembly, links, layout
        self.joint_of = {id(links[k]): j for j, k in enumerate(layout.link.tolist()) if k != SEAM}

    def tension(self, link: Link) -> float:
        if (j := self.joint_of.get(id(link))) is None:
            return 0.0
        rows = self.assembly.forces_around(int(self.layout.bodies[j].max()))[0]
        found = rows["force"][rows["source"] == j]
        if isinstance(link, Pivot):
            return math.hypot(*found)
        # Within its tolerance a rope may be pushing, on the point of going slack.
        return max(0.0, float(found[0])) if isinstance(link, Rope) else float(found[0])

    def reactions(self, body: int) -> Iterator[tuple[str, Floats]]:
        if not (self.layout.bodies == body).any():
            return
        rows = self.assembly.forces_around(body)[0]
        forces, link = self.assembly.forces_on(body, rows), self.layout.link[rows["source"]]
        for index in np.unique(link[forces.any(axis=1) & (link != SEAM)]):
            yield type(self.links[index]).__name__, forces[link == index].sum(axis=0)

    def shortest_time(self) -> float:
        """1/ω of the quickest swing, from the speeds, the loads and the tensions."""
        plan, ends, joints = self.assembly.plan, self.layout.ends, self.layout.joints
        rows, state = self.assembly.forces_around(None)[0], plan.state
        accelerate(state)
        of_row, on_body = joints[rows["source"]], (ends.body != FIXED_POINT)[:, None]
        a, b = (on_body * state.acceleration[ends.body]).reshape(-1, 2, 3).swapaxes(0, 1)
        over_points = (joints["form"] == OVER_POINTS)[:, None]
        loads = np.where(over_points, np.abs(a) + np.abs(b), np.abs(a - b)).sum(axis=1)
        load = (loads[rows["source"]] + np.abs(rows["bias"])).max()
        vibrations = np.abs(rows["force"]) * of_row["curvature"] * (of_row["form"] != PIVOT)
        speeds = np.hypot(rows["passing"], rows["rate"]) / of_row["scale"]
        rate = max(speeds.max(), math.sqrt(max(load / joints["scale"].min(), vibrations.max())))
        time = (1.0 if plan.fixed_step else CONTROLLED_MARGIN) / rate if rate else math.inf
        twisted = ends.body[ends.turns & (joints["node"].ravel() >= 0)]
        return min(time, radian_time(state, twisted)) if len(twisted) else time
