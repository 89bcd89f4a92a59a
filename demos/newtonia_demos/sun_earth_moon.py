"""The Moon circles the Earth, which circles the Sun."""

import math

from newtonia import (
    Color,
    Gravity,
    Integrator,
    Mass,
    Name,
    Position,
    Radius,
    Render,
    Trail,
    Units,
    Velocity,
    World,
)

TOPIC = "Orbits"


def build(method: str = "auto") -> World:
    units = Units(length=1e6, mass=5.974e24, G=1)  # 1,000 km and the Earth's mass
    day = 86_400 / units.time
    world = World(Gravity(G=units.G), Integrator(method), units=units)
    for name, color, mass, radius, place, motion, days in (
        ("Sun", "yellow", 330_000, 696, (0, 0), (0, 0), 1),
        ("Earth", "sky", 1, 6.371, (0, 149_600), (1.5, 0), 300),
        ("Moon", "gray", 1 / 81, 1.737, (384, 149_600), (1.5, -0.05), 60),
    ):
        body = world.spawn(Name(name), Position(*place), Velocity(*motion), Mass(mass))
        body[Radius], body[Color], body[Trail] = Radius(radius), Color(color), Trail(days * day)
    render = world.add(
        Render(
            title="Sun, Earth and Moon",
            caption="At this scale the Moon hides behind the Earth. "
            "In the window, double-click the Earth to follow it, and zoom in.",
            region=(-155_000, 155_000, -155_000, 155_000),
            speed=15 * day,
            relative_trails=True,
        )
    )
    earth, moon = world["Earth"], world["Moon"]
    render.plot(
        "Earth to Moon (1000 km)",
        lambda: math.dist(earth[Position].vector, moon[Position].vector),
        duration=200 * day,
    )
    return world
