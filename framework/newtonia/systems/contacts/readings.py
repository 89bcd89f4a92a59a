"""The normal force and the friction at each contact of a body, for its free-body diagram."""

from collections.abc import Callable, Iterator

import numpy as np

from newtonia.core.plan.share import FRICTION_FORCE, NORMAL_FORCE, Share
from newtonia.systems.constraints.rows import ONE_SIDED
from newtonia.systems.contacts.rows import Contacts
from newtonia.systems.islands.assembly import Assembly

SystemFor = Callable[[str, int], object]
"""Given the name of a force and what the body touches, the system that exerts it."""


def contact_shares(
    assembly: Assembly, contacts: Contacts, system_for: SystemFor, body: int
) -> Iterator[Share]:
    plan, mobile = assembly.plan, contacts.colliders.mobile
    # What never moves is in no island, so ask each body near it.
    for near in [body] if mobile[body] else assembly.bodies_near(body):
        rows = assembly.forces_around(near)[1]
        points = contacts.narrow.points.table[rows["source"]]
        touches = [(points["a"] == i) | (points["b"] == i) for i in (body, near)]
        rows, points = rows[touches[0] & touches[1]], points[touches[0] & touches[1]]
        forces, torques = assembly.exerted(rows, rows["force"], "body", body)
        for source in np.unique(rows["source"][rows["force"] != 0]):
            own, is_normal = rows["source"] == source, rows["kind"] == ONE_SIDED
            point = points[own][0]
            other = int(point["a"] + point["b"]) - body
            for name, part in ((NORMAL_FORCE, own & is_normal), (FRICTION_FORCE, own & ~is_normal)):
                sources = (system_for(name, other), *([plan.entity(other)] if other >= 0 else []))
                force, torque = forces[part].sum(axis=0), torques[part].sum(axis=0)
                yield Share(name, force, torque, sources, point["place"].copy())
