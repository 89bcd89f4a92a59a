"""The system."""

import itertools
import math

from newtonia.components.matter import Mass, Radius
from newtonia.components.motion import Position, Velocity
from newtonia.core.system import System, settings


@settings
class Merge(System):
    """Balls that touch become one, with their total mass, momentum and volume."""

    def process(self, dt: float) -> None:
        balls = [row[0] for row in self.world.query(Position, Velocity, Mass, Radius)]
        balls.sort(key=lambda ball: -ball[Mass].value)
        for a, b in itertools.combinations(balls, 2):
            if not (a.alive and b.alive):
                continue
            if (
                math.dist(a[Position].vector, b[Position].vector)
                <= a[Radius].value + b[Radius].value
            ):
                a[Mass].value += b[Mass].value
                for kind in (Position, Velocity):
                    a[kind].vector += (
                        (b[kind].vector - a[kind].vector) * b[Mass].value / a[Mass].value
                    )
                a[Radius].value = math.cbrt(a[Radius].value ** 3 + b[Radius].value ** 3)
                b.destroy()
