"""A pulse runs along a stretched string at √(T/μ), and returns upside down."""

import math
from itertools import pairwise
from typing import Any

import attrs
import numpy as np

from newtonia import (
    Color,
    Integrator,
    Mass,
    Position,
    Radius,
    Render,
    Spring,
    Springs,
    System,
    Velocity,
    World,
)

TOPIC = "Oscillations"
LENGTH, START, WIDTH, HEIGHT = 4.0, 1.0, 0.25, 0.35


@attrs.define
class Pulse(System):
    """D'Alembert's solution: y = f(x − ct), less its mirror images in the two ends."""

    speed: float

    def height(self, x: Any, time: float) -> Any:
        def hump(place: Any) -> Any:
            ahead = (place - self.speed * time - START + LENGTH) % (2 * LENGTH) - LENGTH
            return HEIGHT * np.exp(-((ahead / WIDTH) ** 2))

        return hump(x) - hump(-x)

    def draw(self, canvas: Any) -> None:
        x = np.linspace(0, LENGTH, 400)
        canvas.line(np.column_stack([x, self.height(x, self.world.time)]), "sky", dashed=True)


@attrs.define
class CrestTimer(System):
    """Follows the crest while it is away from the ends, and times its latest run."""

    first: tuple[float, float] | None = None  # a time and a place
    measured: float | None = None

    def process(self, dt: float) -> None:
        x, y, _ = self.world.array(Position).T
        if not y.any():
            return
        crest = float(np.average(x, weights=y**2))
        if not 3 * WIDTH < crest < LENGTH - 3 * WIDTH:
            self.first = None
        elif self.first is None:
            self.first = self.world.time, crest
        else:
            self.measured = abs(crest - self.first[1]) / (self.world.time - self.first[0])

    def speed(self) -> str:
        return "timing" if self.measured is None else f"{self.measured:.2f}"


def build(tension: float = 0.4, density: float = 0.1, beads: int = 159) -> World:
    """`tension` is in newtons, and `density` in kilograms a metre."""
    render = Render(
        "Waves on a string",
        "Dashed: the wave equation's pulse. No bead travels with it: each only rises and falls.",
        region=(-0.1, LENGTH + 0.1, -0.8, 0.8),
        speed=1,
    )
    pulse = Pulse(math.sqrt(tension / density))
    world = World(Springs(), Integrator(), pulse, render)
    gap = LENGTH / (beads + 1)
    x = gap * np.arange(1, beads + 1)
    rising = (pulse.height(x, 1e-6) - pulse.height(x, -1e-6)) / 2e-6
    string = world.spawn_many(
        {
            Position: np.column_stack([x, pulse.height(x, 0)]),
            Velocity: np.column_stack([0 * x, rising]),
            Mass: density * gap,
            Radius: 0.01,
            Color: Color("orange"),
        }
    )
    # Like a slinky, it is far longer than at rest. So even a tall pulse obeys the wave equation.
    ends: list[Any] = [(0, 0), *string, (LENGTH, 0)]
    for left, right in pairwise(ends):
        world.spawn(Spring(left, right, tension / gap, rest_length=0))

    middle = string[beads // 2]
    middle[Radius], middle[Color] = Radius(0.035), Color("green")
    render.plot(
        "Height of the green bead (m)",
        lambda: middle[Position].y,
        theory=lambda t: pulse.height(x[beads // 2], t),
        duration=4 * LENGTH / pulse.speed,
    )
    render.readout("Speed of the crest (m/s)", world.add(CrestTimer()).speed)
    render.readout("√(T/μ)", lambda: f"{pulse.speed:.2f}")
    return world
