"""A simple pendulum keeps the period 2π √(L/g), until its swing grows wide."""

import math

import attrs

from newtonia import (
    Color,
    Entity,
    Gravity,
    Integrator,
    Joints,
    Mass,
    Position,
    Radius,
    Render,
    Rod,
    System,
    Trail,
    Velocity,
    World,
)

TOPIC = "Oscillations"
G = 9.81


@attrs.define
class LightGate(System):
    """Notes the last three times at which the bob passed under the pivot."""

    bob: Entity
    last_x: float
    passes: tuple[float, ...] = ()

    def process(self, dt: float) -> None:
        x = self.bob[Position].x
        if (x < 0) != (self.last_x < 0):
            self.passes = (*self.passes[-2:], self.world.time - dt * x / (x - self.last_x))
        self.last_x = x

    def period(self) -> str:
        return f"{self.passes[2] - self.passes[0]:.4f}" if len(self.passes) == 3 else "timing"


def slowing(degrees: float) -> float:
    """The exact period over the small swing's: 1 / M(1, cos ½θ), with Gauss's mean M."""
    a, b = 1.0, abs(math.cos(math.radians(degrees) / 2))
    for _ in range(10):
        a, b = (a + b) / 2, math.sqrt(a * b)
    return 1 / a


def build(length: float = 1.0, degrees: float = 30.0, mass: float = 1.0) -> World:
    """The bob is let go `degrees` from straight down."""
    start, reach = Position.polar(length, degrees=degrees - 90), 1.15 * length
    render = Render(
        "A simple pendulum",
        "Dashed: θ₀ cos ωt, with ω² = g/L. A wide swing falls behind it. Mass makes no difference.",
        region=(-reach, reach, -reach, max(start.y, 0) + 0.15 * length),
        forces=True,
    )
    world = World(Gravity(field=(0, -G)), Joints(), Integrator(), render)
    looks = Radius(0.06 * length), Color("orange"), Trail(0.4)
    bob = world.spawn(start, Velocity(0, 0), Mass(mass), *looks)
    world.spawn(Rod(bob, (0, 0)))
    gate = world.add(LightGate(bob, start.x))
    omega = math.sqrt(G / length)
    render.plot(
        "Angle (degrees)",
        lambda: math.degrees(math.atan2(bob[Position].x, -bob[Position].y)),
        theory=lambda t: degrees * math.cos(omega * t),
        duration=5 * math.tau / omega,
    )
    render.readout("Period (s)", gate.period)
    render.readout("2π √(L/g)", lambda: f"{math.tau / omega:.4f}")
    render.readout("Exact, for this swing", lambda: f"{slowing(degrees) * math.tau / omega:.4f}")
    render.slider(bob[Mass], "value", 0.1, 5, "mass (kg)")
    return world
