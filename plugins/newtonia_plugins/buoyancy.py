"""Archimedes' upthrust on balls, and the drag of the water that they are in."""

from typing import Any

import attrs
import numpy as np

from newtonia import Force, Radius


def depth_under(surface: float, bodies: Any) -> Any:
    """How far each ball's lowest point is under water, and how much of its height is wet."""
    depth = np.maximum(surface - (bodies.position[:, 1] - bodies.radius), 0)
    return depth, np.minimum(depth, 2 * bodies.radius)


def wet_volume(wet: Any, radius: Any) -> Any:
    """A cap of height h on a sphere: V = π h² (3R − h) / 3."""
    return np.pi * wet**2 * (3 * radius - wet) / 3


@attrs.define
class Buoyancy(Force):
    """F = ρ g V upwards: the weight of the water that a ball displaces below y = surface."""

    density: float = 1000.0
    surface: float = 0.0
    g: float = 9.81
    requires = (Radius,)

    def force(self, bodies: Any, time: float) -> Any:
        _, wet = depth_under(self.surface, bodies)
        push = np.zeros_like(bodies.position)
        push[:, 1] = self.density * self.g * wet_volume(wet, bodies.radius)
        return push

    def potential(self, bodies: Any, time: float) -> Any:
        """The work done in pushing the ball down: first in through the surface, then deeper."""
        depth, wet = depth_under(self.surface, bodies)
        entering = np.pi * wet**3 * (4 * bodies.radius - wet) / 12
        return self.density * self.g * (entering + wet_volume(wet, bodies.radius) * (depth - wet))

    def draw(self, canvas: Any) -> None:
        left, right, bottom, _ = canvas.region
        top, bottom = self.surface, min(bottom, self.surface)
        canvas.polygon([(left, top), (right, top), (right, bottom), (left, bottom)], "sky", 0.25)


@attrs.define
class WaterDrag(Force):
    """F = −resistance · V · v, where V is the volume below y = surface."""

    resistance: float = 2000.0
    surface: float = 0.0
    requires = (Radius,)
    dissipative = True

    def force(self, bodies: Any, time: float) -> Any:
        _, wet = depth_under(self.surface, bodies)
        return -self.resistance * wet_volume(wet, bodies.radius)[:, None] * bodies.velocity
