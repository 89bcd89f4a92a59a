"""`Entity.apply_impulse`: the change in a body's velocity and spin that an impulse causes."""

from typing import Any

import numpy as np

from newtonia.core.base.checks import Triple
from newtonia.core.base.errors import SceneError
from newtonia.core.ecs.spec import ROLES


def kick(entity: Any, parts: dict[Any, Any], impulse: Triple, point: Triple | None) -> None:
    """Δv = J / m, and Δω = R I⁻¹ Rᵀ (r × J). `parts` holds the components by kind."""
    kind = ROLES.get
    if kind("fixed") in parts or kind("driven") in parts:
        return
    spins = point is not None and kind("inertia") in parts and kind("position") in parts
    if kind("velocity") in parts:
        if kind("mass") not in parts:
            raise SceneError(f"An impulse needs the mass of {entity}. Give it a Mass.")
        mass = entity._world._store.columns[ROLES["mass"]].cells[entity._row]
        add_to(entity, ROLES["velocity"], impulse, mass)
    elif not spins:
        raise SceneError(f"An impulse cannot move {entity}, which has no Velocity. Give it one.")
    if point is not None and spins:
        centre = parts[kind("position")]
        arm = point[0] - centre.x, point[1] - centre.y, point[2] - centre.z
        q = parts[kind("orientation")]
        moment = rotate(-q.w, (q.x, q.y, q.z), cross(arm, impulse))
        gain = over_inertia(parts[kind("inertia")], moment)
        add_to(entity, ROLES["angular_velocity"], rotate(q.w, (q.x, q.y, q.z), gain), 1.0)


def add_to(entity: Any, kind: type, vector: Triple, divisor: float) -> None:
    store = entity._world._store
    if kind not in store.quiet:
        store.note_edit(entity, kind)
    cells = store.columns[kind].cells
    first = 3 * entity._row
    cells[first] += vector[0] / divisor
    cells[first + 1] += vector[1] / divisor
    cells[first + 2] += vector[2] / divisor


def cross(a: Triple, b: Triple) -> Triple:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


def rotate(w: float, u: Triple, v: Triple) -> Triple:
    """By the quaternion (w, u)."""
    t = cross(u, v)
    s = cross(u, t)
    x, y, z = (v[k] + 2 * (w * t[k] + s[k]) for k in range(3))
    return x, y, z


def over_inertia(inertia: Any, moment: Triple) -> Triple:
    """A thin rod has no moment about its length, and never turns about it."""
    if inertia.xy or inertia.xz or inertia.yz:
        x, y, z = (np.linalg.pinv(inertia.matrix, hermitian=True) @ moment).tolist()
    else:
        diagonal = inertia.xx, inertia.yy, inertia.zz
        x, y, z = (moment[k] / diagonal[k] if diagonal[k] else 0.0 for k in range(3))
    return x, y, z
