"""`Entity.apply_impulse`: the change in a body's velocity and spin that an impulse causes."""

from typing import Any

import numpy as np

from newtonia.core.base.checks import Triple
from newtonia.core.base.errors import SceneError


def kick(entity: object, parts: dict[str, Any], vector: Triple, point: Triple | None) -> None:
    """Δv = J / m, and Δω = R I⁻¹ Rᵀ (r × J). `parts` holds the components by role."""
    impulse = np.array(vector)
    if "fixed" in parts or "driven" in parts:
        return
    spins = point is not None and {"inertia", "position"} <= parts.keys()
    if "velocity" not in parts and not spins:
        raise SceneError(f"An impulse cannot move {entity}, which has no Velocity. Give it one.")
    if "velocity" in parts:
        if "mass" not in parts:
            raise SceneError(f"An impulse needs the mass of {entity}. Give it a Mass.")
        parts["velocity"].vector += impulse / parts["mass"].value
    if point is not None and spins:
        rotation = parts["orientation"].matrix
        moment = np.cross(np.subtract(point, parts["position"].vector), impulse)
        inverse = np.linalg.pinv(parts["inertia"].matrix, hermitian=True)
        parts["angular_velocity"].vector += rotation @ inverse @ rotation.T @ moment
