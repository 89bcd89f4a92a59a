"""What a hinge and a slider can both have: stops, dry friction, a spring and a damper."""

import math

from newtonia.components.joints import Guide, stops_of
from newtonia.systems.constraints.rows import FRICTION, ONE_SIDED
from newtonia.systems.joints.joint import NO_ROWS, Part


def fittings(guide: Guide, free: Part) -> list[Part]:
    stop = free._replace(kind=ONE_SIDED, restitution=guide.restitution)
    parts = [
        stop._replace(factor=sign * free.factor, target=limit)
        for sign, limit in zip((1, -1), stops_of(guide), strict=True)
        if math.isfinite(limit)
    ]
    if guide.friction:
        parts.append(free._replace(kind=FRICTION, holonomic=False, bound=guide.friction))
    if guide.stiffness or guide.damping:
        spring = {"stiffness": guide.stiffness, "damping": guide.damping, "target": guide.rest}
        parts.append(without_rows(free)._replace(**spring))  # type: ignore[arg-type]
    return parts


def without_rows(part: Part) -> Part:
    return part._replace(form=NO_ROWS, rows=0, planar_rows=0)
