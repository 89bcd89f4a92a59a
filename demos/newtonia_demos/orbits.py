"""Planets start at random around a fixed star: the slow on ellipses, the fast on hyperbolas."""

import math

from newtonia import (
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
    Velocity,
    World,
    orbit,
)


def build(planets: int = 8, seed: int = 4) -> World:
    world = World(Gravity(G=1), Integrator(), seed=seed)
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
            region=(-4, 4, -3, 3),
            orbits=True,
        )
    )
    return world
