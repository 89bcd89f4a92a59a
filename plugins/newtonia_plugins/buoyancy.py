"""Archimedes' upthrust, and the drag of the water, on bodies of any shape."""

import math
from typing import Any

import attrs
import numpy as np

from newtonia import ShapeForce

EARTH = np.array([0.0, -9.81, 0.0])  # for a world that has no uniform Gravity


def gravity_for(force: ShapeForce) -> Any:
    field = force.gravity
    return EARTH if field is None else field


def upwards(force: ShapeForce) -> Any:
    """The surface lies at right angles to gravity."""
    field = gravity_for(force)
    size = math.hypot(*field)
    return -field / size if size else np.array([0.0, 1.0, 0.0])


@attrs.define
class Buoyancy(ShapeForce):
    """F = ρ g V upwards: the weight of the water that a body displaces below the height `surface`.

    It acts at the centre of that volume, and so rights the body. `g` is the world's unless given.
    """

    density: float = 1000.0
    surface: float = 0.0
    g: float | None = None

    def lift(self) -> Any:
        """On a unit of volume."""
        return self.density * (-gravity_for(self) if self.g is None else self.g * upwards(self))

    def force(self, bodies: Any, time: float) -> Any:
        return bodies.shape.below(self.surface, upwards(self)).volume[:, None] * self.lift()

    def torque(self, bodies: Any, time: float) -> Any:
        """moment × lift, as a product with a matrix, which is quicker than np.cross."""
        x, y, z = self.lift()
        moment = bodies.shape.below(self.surface, upwards(self)).moment
        return moment @ np.array([(0, -z, y), (z, 0, -x), (-y, x, 0)])

    def potential(self, bodies: Any, time: float) -> Any:
        """The work done in raising the displaced water to the surface."""
        up = upwards(self)
        wet = bodies.shape.below(self.surface, up)
        return (
            wet.volume[:, None] * (self.surface * up - bodies.position) - wet.moment
        ) @ self.lift()

    def draw(self, canvas: Any) -> None:
        left, right, bottom, top = canvas.region
        up = upwards(self)
        along = np.cross(up, (0, 0, 1) if up[:2].any() else (0, -1, 0))
        middle = np.array([left + right, bottom + top, 0]) / 2
        height = middle @ up - self.surface
        reach = np.hypot(right - left, top - bottom) + abs(height)
        outline = np.array([(-1, 0), (1, 0), (1, -1), (-1, -1)]) @ [reach * along, reach * up]
        canvas.polygon(middle - height * up + outline, "sky", 0.25)


@attrs.define
class WaterDrag(ShapeForce):
    """dF = −resistance · v dV on each bit of a body below the height `surface`."""

    resistance: float = 2000.0
    surface: float = 0.0
    dissipative = True

    def force(self, bodies: Any, time: float) -> Any:
        return -self.resistance * bodies.shape.below(self.surface, upwards(self)).momentum

    def torque(self, bodies: Any, time: float) -> Any:
        return -self.resistance * bodies.shape.below(self.surface, upwards(self)).angular_momentum
