"""The system that holds rods, ropes and pivots."""

import functools
from typing import ClassVar

import numpy as np

from newtonia.components.links import Pivot, Rod, Rope
from newtonia.components.matter import Inertia
from newtonia.components.motion import Velocity
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.stages import Stage
from newtonia.core.world.system import System, settings
from newtonia.systems.joints.mechanism import Mechanism
from newtonia.systems.link_ends import FIXED_POINT, find_ends, links_of

KINDS = (Rod, Rope, Pivot)


def is_stuck(pivot: Pivot) -> bool:
    body = pivot.a
    return pivot.b is None and any(pivot._on_a) and Velocity in body and Inertia not in body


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
        bodies = ends.body[ends.body != FIXED_POINT]
        plan.jointed[bodies] = plan.state.moves[bodies] | plan.torqued[bodies]
        for pivot in links:
            if isinstance(pivot, Pivot) and is_stuck(pivot):
                plan.warnings.append(
                    f"{pivot.a} has no Inertia, so it cannot swing about its Pivot. "
                    "Give it one, or hang it from a Rod."
                )
        # Made once it is known which bodies spin, but before the integrator chooses its method.
        mechanism = functools.cache(lambda: Mechanism(plan, links, ends))
        plan.later(Stage.FORCES, lambda: mechanism().add_forces())
        plan.later(Stage.JOINTS, lambda: mechanism().wrap_advance())
