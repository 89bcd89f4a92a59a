"""What a joint's description needs to know of its bodies."""

import math
from collections.abc import Iterable

import numpy as np

from newtonia.components.drives import Driven
from newtonia.components.frames import End
from newtonia.components.matter import Inertia, Mass, Radius
from newtonia.components.motion import Fixed
from newtonia.core.ecs.entity import Entity
from newtonia.core.jit import Ints
from newtonia.core.plan.plan import Plan
from newtonia.systems.joints.joint import Attachment
from newtonia.systems.joints.tolerances import LEAST_MOMENT


def can_turn(end: End | None) -> bool:
    """Whether a torque turns it."""
    return isinstance(end, Entity) and Inertia in end and not (Fixed in end or Driven in end)


def owner_among(plan: Plan, ends: Iterable[End | None]) -> int:
    """A body that their link can move, if there is one. The link goes with that body's island."""
    bodies = [end for end in ends if isinstance(end, Entity)]
    return plan.row(max(bodies, key=lambda end: (plan.state.moves[plan.row(end)], can_turn(end))))


def is_point_mass(plan: Plan, end: End | None) -> bool:
    return isinstance(end, Entity) and Inertia not in end and bool(plan.state.moves[plan.row(end)])


def lever_of(attachments: list[Attachment]) -> float:
    """A length to go with an angle: the least that a body reaches from the joint."""
    reaches = [math.hypot(*a.offset) + gyration_radius(a.end) for a in attachments]
    return min((reach for reach in reaches if reach > 0), default=1.0)


def gyration_radius(end: End) -> float:
    if not isinstance(end, Entity) or Inertia not in end:
        return 0.0
    if Mass not in end:
        return end[Radius].value if Radius in end else 0.0
    inertia = end[Inertia]
    return math.sqrt((inertia.xx + inertia.yy + inertia.zz) / 2 / end[Mass].value)


def thicken_rods(plan: Plan, rows: Ints) -> None:
    """A thin rod has no moment about its length, and so never turns about it. A joint may have to
    turn it so, and it gets a very small one."""
    inertia = plan.state.inertia
    plan.matter.thickened[rows] = True
    moments, axes = np.linalg.eigh(inertia[rows])
    lacking = np.maximum(LEAST_MOMENT * moments[:, 2] - moments[:, 0], 0.0)
    along = axes[:, :, 0] * (np.abs(axes[:, :, 0]) > LEAST_MOMENT**2)  # a flat scene stays flat
    inertia[rows] += lacking[:, None, None] * along[:, :, None] * along[:, None, :]
