"""A weld is a pivot whose bodies cannot turn against each other. A point mass is only carried."""

from newtonia.components.joints import Weld
from newtonia.core.plan.plan import Plan
from newtonia.systems.joints.alignment import alignment, attachments_of
from newtonia.systems.joints.bodies import is_point_mass
from newtonia.systems.joints.joint import Description
from newtonia.systems.joints.pivot import BALL_JOINT


def describe_weld(plan: Plan, weld: Weld) -> Description:
    attachments = attachments_of(weld)
    carried = is_point_mass(plan, weld.a) or is_point_mass(plan, weld.b)
    return Description(attachments, [BALL_JOINT, *([] if carried else alignment(attachments, 3))])
