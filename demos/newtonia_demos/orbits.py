"""Planets start at random around a fixed star: the slow on ellipses, the fast on hyperbolas."""

import math

from newtonia import (
    ASTRONOMICAL,
    Color,
    Fixed,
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
    orbit,
)

TOPIC = "Orbits"
UNITS = Units(ASTRONOMICAL.length, ASTRONOMICAL.mass, G=1)  # the au and the Sun; 58 days


def build(planets: int = 8, seed: int = 4) -> World:
    world = World(Gravity(G=1), Integrator(), units=UNITS, seed=seed)
    world.spawn(Name("Star"), Position(0, 0), Mass(1), Fixed(), Radius(0.08), Color("yellow"))
    for _ in range(planets):
        distance, angle = world.rng.uniform(0.6, 2), world.rng.uniform(0, math.tau)
        speed = world.rng.uniform(0.5, 1.2) * math.sqrt(2 / distance)  # times the escape speed
        heading = angle + math.pi / 2 + world.rng.uniform(-0.3, 0.8)
        planet = world.spawn(
            Position(distance * math.cos(angle), distance * math.sin(angle)),
            Velocity(speed * math.cos(heading), speed * math.sin(heading)),
            Mass(1e-6),
            Radius(0.035),
            Trail(4),
        )
        planet[Color] = Color("sky" if orbit(planet).eccentricity < 1 else "orange")
    world.add(
        Render(
            title="Ellipses and hyperbolas",
            caption="The blue planets are slower than the escape speed. The orange never return.",
            region=(-4, 4, -2.6, 2.6),
            speed=1,
            orbits=True,
        )
    )
    return world
