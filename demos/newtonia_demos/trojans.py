"""Seen turning with Jupiter, the Trojan asteroids swing slowly about the points L4 and L5."""

import math

import numpy as np

from newtonia import (
    ASTRONOMICAL,
    Color,
    Entity,
    Gravity,
    Integrator,
    Mass,
    Name,
    Position,
    Radius,
    Render,
    Trail,
    Velocity,
    World,
)

TOPIC = "Orbits"
AXIS, YEAR = 5.2, 365.25  # au, and days
NUDGE = 2.0  # degrees from L4


def build(share: float = 0.000954, asteroids: int = 6) -> World:
    """`share` is Jupiter's part of the whole mass. Above 0.0385, L4 and L5 are unstable."""
    render = Render(
        "The Trojans",
        "The view turns with Jupiter. L4 and L5 are 60° ahead of it and behind it.",
        region=(-3, 6.5, -6, 6),
        frame=("Sun", "Jupiter"),
        speed=20 * YEAR,
        grid=False,
    )
    world = World(Gravity(G=ASTRONOMICAL.G), Integrator(), render, units=ASTRONOMICAL)
    omega = math.sqrt(ASTRONOMICAL.G / AXIS**3)

    def turning(distance: float, degrees: float, *parts: object) -> Entity:
        """A body that far from the Sun, which is at rest in the turning frame."""
        place = Position.polar(distance, degrees=degrees)
        place.x -= share * AXIS
        return world.spawn(place, Velocity(-omega * place.y, omega * place.x), *parts)

    sun = turning(0, 0, Name("Sun"), Mass(1 - share), Radius(0.25), Color("yellow"))
    jupiter = turning(AXIS, 0, Name("Jupiter"), Mass(share), Radius(0.15), Color("orange"))
    achilles = turning(AXIS, 60 + NUDGE, Name("Achilles"), Color("green"), Trail(150 * YEAR))
    for k, degrees in enumerate(np.linspace(75, 120, asteroids)):
        turning(AXIS, degrees if k % 2 else -degrees, Color("sky"), Trail(150 * YEAR))

    def bearing(body: Entity) -> float:
        x, y, _ = body[Position].vector - sun[Position].vector
        return math.degrees(math.atan2(y, x))

    def lead() -> float:
        return (bearing(achilles) - bearing(jupiter)) % 360

    slow = omega * math.sqrt(27 / 4 * share)

    def textbook(time: float) -> float:
        return 60 + NUDGE * math.cos(slow * time)

    render.plot("Achilles, ahead of Jupiter (°)", lead, theory=textbook, duration=450 * YEAR)
    render.readout("Ahead (°)", lambda: f"{lead():.1f}; textbook {textbook(world.time):.1f}")
    render.readout("T / √(27μ/4) (years)", lambda: f"{math.tau / slow / YEAR:.0f}")
    return world
