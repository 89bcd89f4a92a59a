"""A kick from outside the simulation."""

from typing import TYPE_CHECKING, Any

import numpy as np

from newtonia.core.base import checks
from newtonia.core.base.errors import SceneError
from newtonia.core.ecs.component import ROLES

if TYPE_CHECKING:
    from newtonia.core.ecs.entity import Entity


def kick(entity: "Entity", vector: Any, at: Any) -> None:
    """Δv = J / m, and Δω = R I⁻¹ Rᵀ (r × J)."""
    impulse = np.array(checks.vector(vector, "The impulse"))
    point = None if at is None else np.array(checks.vector(at, "`at`"))
    entity._world._store.row_of(entity)
    parts: dict[str, Any] = {role: entity[kind] for role, kind in ROLES.items() if kind in entity}
    if "fixed" in parts:
        return
    spins = point is not None and {"inertia", "position"} <= parts.keys()
    if "velocity" not in parts and not spins:
        raise SceneError(f"An impulse cannot move {entity}, which has no Velocity. Give it one.")
    if "velocity" in parts:
        if "mass" not in parts:
            raise SceneError(f"An impulse needs the mass of {entity}. Give it a Mass.")
        parts["velocity"].vector += impulse / parts["mass"].value
    if spins:
        rotation = parts["orientation"].matrix
        moment = np.cross(point - parts["position"].vector, impulse)
        inverse = np.linalg.pinv(parts["inertia"].matrix, hermitian=True)
        parts["angular_velocity"].vector += rotation @ inverse @ rotation.T @ moment
