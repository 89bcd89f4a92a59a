"""Three masses on springs share one shaken base. The one that is tuned to it swings the most."""

import math
from functools import partial

import attrs

from newtonia import (
    Box,
    Color,
    Driven,
    Entity,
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
STROKE = 0.01
TUNINGS = {"soft": (7, "green"), "tuned": (10, "orange"), "stiff": (14, "sky")}  # ω₀ in rad/s


@attrs.define
class Shaking:
    """A class and not a lambda, so that a snapshot can keep it."""

    omega: float

    def __call__(self, time: float) -> tuple[float, float]:
        return STROKE * math.sin(self.omega * time), 0


def build(omega: float = 10.0, damping: float = 1.0) -> World:
    """`omega` is the base's angular frequency, and `damping` is in N s/m for masses of 1 kg."""
    render = Render(
        "Resonance",
        "The base moves by only a centimetre. Each swing settles at the textbook's amplitude.",
        region=(-0.05, 0.5, -0.18, 0.18),
    )
    world = World(Springs(), Integrator(), render)
    base = world.spawn(Driven(position=Shaking(omega)), Box(0.03, 0.32), Color("gray"))

    def amplitudes(mass: Entity, stiffness: float) -> str:
        now = math.hypot(mass[Position].x - 0.3, mass[Velocity].x / omega)
        drag = damping * omega
        settled = STROKE * math.hypot(stiffness, drag) / math.hypot(stiffness - omega**2, drag)
        return f"{100 * now:.2f}; textbook {100 * settled:.2f}"

    masses = {}
    for y, (name, (natural, color)) in zip((0.11, 0, -0.11), TUNINGS.items(), strict=True):
        looks = Name(name), Radius(0.025), Color(color)
        masses[name] = world.spawn(Position(0.3, y), Velocity(0, 0), Mass(1), *looks)
        world.spawn(Spring(masses[name], base, natural**2, damping=damping, at_b=(0.015, y)))
        render.readout(f"{name} (cm)", partial(amplitudes, masses[name], natural**2))
    curves = {name: partial(lambda m: 100 * (m[Position].x - 0.3), m) for name, m in masses.items()}
    render.plot("Displacement (cm)", curves, duration=8)
    return world
