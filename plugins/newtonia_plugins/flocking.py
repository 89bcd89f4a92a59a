"""Birds that each heed only their neighbours, and so make a flock that has no leader."""

from typing import Any

import attrs
import numpy as np

from newtonia import Force, component


@component
class Bird:
    """Marks a body as one of the flock."""

    pass


@attrs.define
class Flocking(Force):
    """Each bird matches its neighbours' velocity, and keeps `spacing` from them.

    A neighbour at a distance r counts with the weight exp(−r² / sight²).
    """

    alignment: float = 0.7
    cohesion: float = 0.3
    spacing: float = 2.0
    sight: float = 2.0
    requires = (Bird,)

    def force(self, bodies: Any, time: float) -> Any:
        """Each table has a row for the bird that steers, and a column for its neighbour."""
        x, v = bodies.position, bodies.velocity
        r2 = sum((along[:, None] - along) ** 2 for along in x.T)
        weight = np.exp(r2 * (-1 / self.sight**2))
        # It attracts beyond the spacing, and repels up to nine times as hard within.
        pull = weight * (1 - 10 / (1 + r2 * (9 / self.spacing**2)))
        return self.alignment * towards(v, weight) + self.cohesion * towards(x, pull)


def towards(vectors: Any, weights: Any) -> Any:
    """For each i, the sum over j of weights[i, j] × (vectors[j] − vectors[i])."""
    return weights @ vectors - weights.sum(axis=1, keepdims=True) * vectors


@attrs.define
class Cruising(Force):
    """Each bird flaps to keep its speed, and turns back when farther than `home` from (0, 0)."""

    speed: float = 3.0
    effort: float = 1.0
    home: float = 10.0
    requires = (Bird,)

    def force(self, bodies: Any, time: float) -> Any:
        haste = (bodies.velocity**2).sum(axis=1, keepdims=True) / self.speed**2
        strayed = (bodies.position**2).sum(axis=1, keepdims=True) / self.home**2
        turn = -((self.speed / self.home) ** 2) * strayed**2 * bodies.position
        return bodies.mass[:, None] * (self.effort * (1 - haste) * bodies.velocity + turn)
