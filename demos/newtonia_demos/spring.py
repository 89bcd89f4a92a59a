"""A mass on a spring, beside the textbook's x = A sin(ωt + φ)."""

import math

from newtonia import (
    Color,
    Integrator,
    Mass,
    Name,
    Position,
    Radius,
    Render,
    Spring,
    Springs,
    Velocity,
    World,
)

TOPIC = "Oscillations"


def build(
    mass: float = 1.0, stiffness: float = 10.0, amplitude: float = 0.5, phase: float = math.pi / 2
) -> World:
    size = abs(amplitude) or 1.0
    render = Render(
        "A mass on a spring",
        "Dashed: x = A sin(ωt + φ), with ω² = k/m. With damping, the mass leaves it.",
        region=(-2.6 * size, 1.4 * size, -size, size),
        names=False,
        energy=True,
    )
    world = World(Springs(), Integrator(), render)
    ball = world.spawn(
        Name("mass"),
        Position(amplitude * math.sin(phase), 0),
        Mass(mass),
        Radius(0.25 * size),
        Color("orange"),
    )
    coil = world.spawn(Spring(ball, (-2.5 * size, 0), stiffness, rest_length=2.5 * size))
    omega = math.sqrt(stiffness / mass)
    ball[Velocity] = Velocity(amplitude * omega * math.cos(phase), 0)
    render.plot(
        "x (m)",
        {"mass": lambda: ball[Position].x},
        theory=lambda t: amplitude * math.sin(omega * t + phase),
        duration=10,
    )
    render.slider(coil[Spring], "damping", 0, 2, "damping (kg/s)")
    return world
