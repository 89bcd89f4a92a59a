"""Charges that push each other (Coulomb), and uniform fields that push them (Lorentz)."""

from typing import Any

import attrs
import numpy as np

from newtonia import Force, PairForce, component


@component
class Charge:
    """An electric charge."""

    value: float


@attrs.define
class Coulomb(PairForce):
    """F = k q₁ q₂ / r², so that like charges repel. The default k is that of SI."""

    k: float = 8.98755179e9
    requires = (Charge,)

    def force(self, a: Any, b: Any, r: Any) -> Any:
        return self.k * a.charge * b.charge / r**2

    def potential(self, a: Any, b: Any, r: Any) -> Any:
        return self.k * a.charge * b.charge / r


@attrs.define
class Lorentz(Force):
    """F = q (E + v × B). Each field is (x, y, z); a magnetic field along z keeps a scene flat."""

    electric: tuple[float, float, float] = (0.0, 0.0, 0.0)
    magnetic: tuple[float, float, float] = (0.0, 0.0, 0.0)
    requires = (Charge,)

    def force(self, bodies: Any, time: float) -> Any:
        x, y, z = self.magnetic
        cross_b = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])  # v @ this is v × B, and quick
        return bodies.charge[:, None] * (self.electric + bodies.velocity @ cross_b)

    def potential(self, bodies: Any, time: float) -> Any:
        """Only the electric field does work."""
        return -bodies.charge * (bodies.position @ self.electric)
