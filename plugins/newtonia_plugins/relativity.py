"""The small extra pull by which general relativity turns Mercury's orbit."""

from typing import Any

import attrs

from newtonia import Mass, PairForce


@attrs.define
class Relativity(PairForce):
    """Add to Gravity: F = −3 G m₁ m₂ h² / (c² r⁴), where h = |r × v| for the relative motion.

    It turns an orbit by 6π G (m₁ + m₂) / (c² a (1 − e²)) each time round. G and the speed of light
    are in the world's units.
    """

    G: float = 6.6743e-11
    c: float = 299_792_458.0
    requires = (Mass,)

    def force(self, a: Any, b: Any, r: Any) -> Any:
        x, v = a.position - b.position, a.velocity - b.velocity
        h_squared = r**2 * (v * v).sum(axis=1) - (x * v).sum(axis=1) ** 2
        return -3 * self.G * a.mass * b.mass * h_squared / (self.c**2 * r**4)
