"""The system that holds rods, ropes and pivots."""

from typing import ClassVar

import numpy as np

from newtonia.components.links import Link, Pivot, ends_of
from newtonia.components.matter import Inertia
from newtonia.components.motion import Velocity
from newtonia.core.jit import Ints, bind_lazily
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.stages import Stage
from newtonia.core.world.system import System, settings
from newtonia.systems.constraints.rows import Sources
from newtonia.systems.islands.assembly import Assembly
from newtonia.systems.joints.joint import Mechanism
from newtonia.systems.joints.layout import KINDS, lay_out
from newtonia.systems.joints.readings import Readings
from newtonia.systems.joints.rows import inspect_joints, list_joints, update_joints
from newtonia.systems.link_ends import FIXED_POINT, Ends, find_ends, links_of


def is_stuck(pivot: Pivot) -> bool:
    body, off_centre = pivot.a, any(ends_of(pivot)[0][1])
    return pivot.b is None and off_centre and Velocity in body and Inertia not in body


@settings
class Joints(System):
    """Makes every `Rod`, `Rope` and `Pivot` hold."""

    _stage: ClassVar[Stage] = Stage.JOINTS
    _single: ClassVar[bool] = True

    def _prepare(self, plan: Plan) -> None:
        rows = np.concatenate([plan.rows(kind) for kind in KINDS])
        plan.acts_on(self, np.unique(rows), *KINDS)
        if not len(rows):
            return
        links = [link for kind in KINDS for link in links_of(plan, kind)]
        ends = find_ends(plan, self, links)
        plan.state.twisted[ends.body[ends.turns]] = True
        bodies = ends.body[ends.body != FIXED_POINT]
        plan.jointed[bodies] = plan.state.moves[bodies] | plan.state.twisted[bodies]
        for pivot in links:
            if isinstance(pivot, Pivot) and is_stuck(pivot):
                plan.warnings.append(
                    f"{pivot.a} has no Inertia, so it cannot swing about its Pivot. "
                    "Give it one, or hang it from a Rod."
                )
        # Once it is known which bodies spin, but before the integrator chooses its method.
        plan.later(Stage.FORCES, lambda: add_joints(plan, links, rows, ends))
        plan.shared(Assembly)


def add_joints(plan: Plan, links: list[Link], link_rows: Ints, ends: Ends) -> None:
    assembly, layout = plan.shared(Assembly), lay_out(plan, links, link_rows, ends)
    readings = Readings(assembly, links, layout)
    for kind in KINDS:
        plan.readouts[kind] = lambda row, kind=kind: readings.tension(plan.entity(row)[kind])  # type: ignore[misc]
    if not len(layout.joints):
        return
    mechanism = Mechanism(
        rows=assembly.rows, members=assembly.members, joints=layout.joints, ends=layout.ends
    )
    sources = Sources(
        list_joints=plan.bind(list_joints, mechanism),
        update=plan.bind(update_joints, mechanism),
        inspect=bind_lazily(inspect_joints, mechanism, plan.state),
    )
    assembly.add_joints(
        sources, layout.bodies, layout.joints["scale"], layout.parts, layout.has_loop
    )
    plan.add_time_scale("Joints", readings.shortest_time, can_lengthen=True)
    plan.reactions.append(readings.reactions)
