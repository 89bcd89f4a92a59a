"""The normal force and the friction at each contact of a body, for its free-body diagram."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from newtonia.core.jit import Floats, as_python
from newtonia.core.plan.share import FRICTION_FORCE, NORMAL_FORCE, Share
from newtonia.systems.constraints.rows import ONE_SIDED
from newtonia.systems.contacts.rows import Contacts
from newtonia.systems.islands.assembly import Assembly
from newtonia.systems.islands.ledger import METHOD, SUBSTEPS
from newtonia.systems.substeps.table import last_table

SystemFor = Callable[[str, int], object]
"""Given the name of a force and what the body touches, the system that exerts it."""


def contact_shares(
    assembly: Assembly, contacts: Contacts, system_for: SystemFor, body: int
) -> Iterator[Share]:
    plan = assembly.plan
    mobile = contacts.colliders.mobile
    yield from stepped_shares(assembly, system_for, body)
    # What never moves is in no island, so ask each body near it.
    for near in [body] if mobile[body] else assembly.bodies_near(body):
        if assembly.solver.ledger.bodies[near, METHOD] == SUBSTEPS:
            continue
        rows = assembly.forces_around(near)[1]
        points = contacts.narrow.points.table[rows["source"]]
        touches = [(points["a"] == i) | (points["b"] == i) for i in (body, near)]
        rows = rows[touches[0] & touches[1]]
        points = points[touches[0] & touches[1]]
        forces, torques = assembly.exerted(rows, rows["force"], "body", body)
        for source in np.unique(rows["source"][rows["force"] != 0]):
            own = rows["source"] == source
            is_normal = rows["kind"] == ONE_SIDED
            point = points[own][0]
            other = int(point["a"] + point["b"]) - body
            for name, part in ((NORMAL_FORCE, own & is_normal), (FRICTION_FORCE, own & ~is_normal)):
                sources = (system_for(name, other), *([plan.entity(other)] if other >= 0 else []))
                force = forces[part].sum(axis=0)
                torque = torques[part].sum(axis=0)
                yield Share(name, force, torque, sources, point["place"].copy())


def stepped_shares(assembly: Assembly, system_for: SystemFor, body: int) -> Iterator[Share]:
    """Those that the last sub-step left in the table of manifolds."""
    plan = assembly.plan
    table = as_python(last_table)(assembly.solver.stepper.tables)
    pairs = table.pairs[: table.pair_count]
    ids = plan.state.ids
    places = plan.state.position
    for pair in pairs[(pairs["a_id"] == ids[body]) | (pairs["b_id"] == ids[body])]:
        is_first = pair["a_id"] == ids[body]
        name = int(pair["b_id" if is_first else "a_id"])
        if name not in plan.store.entities and (
            name >= 0 or not is_first
        ):  # it has gone, or was taken back
            continue
        other = name if name < 0 else int(ids.searchsorted(name))
        origin, sign = (places[body], 1.0) if is_first else (places[other], -1.0)
        partner = [plan.entity(other)] if other >= 0 else []
        for kind, arm, force, couple in pushes_of(table.points[pair["first"] :][: pair["count"]]):
            torque = np.cross(origin + arm - places[body], force) + couple
            sources = (system_for(kind, other), *partner)
            yield Share(kind, sign * force + 0.0, sign * torque + 0.0, sources, origin + arm)


def pushes_of(points: Any) -> Iterator[tuple[str, Floats, Floats, Floats]]:
    """On the first body of a pair: each one's name, arm, force and couple."""
    for point in points[points["force"] > 0]:
        yield NORMAL_FORCE, point["arm"], point["force"] * point["normal"], np.zeros(3)
    for point in points[points["friction"].any(axis=1) | points["torque"].any(axis=1)]:
        yield FRICTION_FORCE, point["centre"], point["friction"], point["torque"]
