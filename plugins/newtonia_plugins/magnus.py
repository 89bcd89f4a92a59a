"""The Magnus effect: a spinning ball swerves towards the side that turns with the airflow."""

from typing import Any

import attrs
import numpy as np

from newtonia import AngularVelocity, Force, Radius


@attrs.define
class Magnus(Force):
    """F = ½ ρ A C v², across the path, with a lift coefficient C = lift · Rω / v.

    With A = π R², that is F = ½ ρ π R³ lift (ω × v). The air is still, and the spin never fades.
    """

    density: float = 1.225
    lift: float = 1.0
    requires = (AngularVelocity, Radius)

    def force(self, bodies: Any, time: float) -> Any:
        strength = self.density * np.pi * bodies.radius**3 * self.lift / 2
        return strength[:, None] * np.cross(bodies.angular_velocity, bodies.velocity)
