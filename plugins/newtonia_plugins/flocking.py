"""Birds that each heed only their neighbours, and so make a flock that has no leader."""

import math
from typing import Any

import attrs
import numpy as np

from newtonia import Force, compiled, component


@component
class Bird:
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

    @compiled
    def force(self, bodies: Any, time: float) -> Any:
        x, v, push = bodies.position, bodies.velocity, np.zeros((len(bodies), 3))
        for i in range(len(bodies)):
            for j in range(i):
                r2 = (x[j, 0] - x[i, 0]) ** 2 + (x[j, 1] - x[i, 1]) ** 2 + (x[j, 2] - x[i, 2]) ** 2
                weight = math.exp(-r2 / self.sight**2)
                # It attracts beyond the spacing, and repels up to nine times as hard within.
                pull = self.cohesion * (1 - 10 / (1 + 9 * r2 / self.spacing**2))
                for k in range(3):
                    steer = self.alignment * (v[j, k] - v[i, k]) + pull * (x[j, k] - x[i, k])
                    push[i, k] += weight * steer
                    push[j, k] -= weight * steer
        return push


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
