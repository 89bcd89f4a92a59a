"""Bringing the solver history of an older snapshot into the present format."""

import numpy as np

from newtonia.core.jit import Table
from newtonia.core.plan.history import History


def migrate(history: History, version: int) -> History:
    if version < 2:
        history = from_version_1(without_stride(history))
    if version < 3:
        history = from_version_2(history)
    return history


def from_version_2(old: History) -> History:
    """Version 2 had soft contacts. It kept their stiffening, their reactions, and in its cache the
    energy that each had absorbed. Rigid ones need none of those."""
    new = {name: value for name, value in old.items() if name != "islands.reactions"}
    absorbed = 2
    stiffening = 5
    if "constraints.entries" in old:
        new["constraints.entries"] = np.delete(old["constraints.entries"], absorbed, axis=1)
    if "islands.bodies" in old:
        new["islands.bodies"] = old["islands.bodies"].copy()
        new["islands.bodies"][:, stiffening] = 0.0
    return new


def without_stride(old: History) -> History:
    """Version 1 kept Gauss–Radau's stride in another form, so it starts afresh from the bodies."""
    return {name: value for name, value in old.items() if not name.startswith("radau.")}


def from_version_1(old: History) -> History:
    """Version 1 chose one method for the whole world, and cached a pile's forces as vectors."""
    if "contacts.forces" not in old:
        return old
    new = {name: old[name] for name in old if not name.startswith("contacts.")}
    forces = old["contacts.forces"][: old["contacts.count"]]
    new["constraints.entries"] = forces_along_rows(forces)
    new["constraints.count"] = len(forces)
    ids = np.unique([forces[:, 0], forces[:, 1] // 2])
    bodies = np.zeros((len(ids), 8))
    in_substeps = 3
    bodies[:, 0] = ids
    bodies[:, 1] = in_substeps
    new["islands.bodies"] = bodies[ids > 0]
    return new


def forces_along_rows(forces: Table) -> Table:
    """Each had its two keys, the normal force, the normal, and friction as a vector.

    The torque of rolling resistance followed. It was only a first guess, so it is found again.
    """
    normal = forces[:, 3:6]
    friction = forces[:, 6:9]
    tangent = np.cross(np.where(np.abs(normal[:, 2:]) <= 0.7, (0, 0, 1), (1, 0, 0)), normal)
    tangent /= np.linalg.norm(tangent, axis=1, keepdims=True)
    entries = np.zeros((len(forces), 8))
    entries[:, :2] = forces[:, :2]
    entries[:, 3] = forces[:, 2]
    entries[:, 4] = (friction * tangent).sum(axis=1)
    entries[:, 5] = (friction * np.cross(normal, tangent)).sum(axis=1)
    return entries
