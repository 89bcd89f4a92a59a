"""Atoms that attract when near and repel when nearer, and a thermostat to melt them with."""

from typing import Any

import attrs
import numpy as np

from newtonia import Force, PairForce, component


@component
class Atom:
    """Marks a body as an atom."""

    pass


@attrs.define
class LennardJones(PairForce):
    """U = 4ε ((σ/r)¹² − (σ/r)⁶), out to `reach` times σ, and raised so that it is zero there."""

    epsilon: float = 1.0
    sigma: float = 1.0
    reach: float = 2.5
    requires = (Atom,)

    @property
    def cutoff(self) -> float:
        return self.reach * self.sigma

    def force(self, a: Any, b: Any, r: Any) -> Any:
        s2 = (self.sigma / r) ** 2
        s6 = s2 * s2 * s2
        return 24 * self.epsilon * s6 * (2 * s6 - 1) / r

    def potential(self, a: Any, b: Any, r: Any) -> Any:
        s6, at_cutoff = (self.sigma / r) ** 6, self.reach**-6.0
        return 4 * self.epsilon * (s6 * (s6 - 1) - at_cutoff * (at_cutoff - 1))


def temperature(mass: Any, velocity: Any) -> float:
    """kT, from ½ kT of kinetic energy for each direction in which the atoms move."""
    directions = 3 if velocity[:, 2].any() else 2
    return float(np.sum(mass[:, None] * velocity**2) / (directions * len(mass)))


@attrs.define
class Thermostat(Force):
    """Speeds or slows every atom alike, so that d(kT)/dt = (target − kT) / lag."""

    target: float = 1.0
    lag: float = 1.0
    requires = (Atom,)

    def force(self, bodies: Any, time: float) -> Any:
        now = temperature(bodies.mass, bodies.velocity)
        rate = (self.target / now - 1) / (2 * self.lag) if now else 0.0
        return rate * bodies.mass[:, None] * bodies.velocity
