"""Fly a ship with the arrow keys from a planet's orbit to its moon, and land."""

import math
from functools import partial

from newtonia import (
    Collision,
    Color,
    Fixed,
    Friction,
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
    in_orbit,
    orbit,
)

DIRECTIONS = {"left": (-1, 0), "right": (1, 0), "up": (0, 1), "down": (0, -1)}


def build(thrust: float = 0.7) -> World:
    """`thrust` is the engine's acceleration. On the moon's surface, gravity is 0.5."""
    world = World(Gravity(G=1), Collision(restitution=0), Friction(1), Integrator())
    planet = world.spawn(
        Name("Planet"), Position(0, 0), Mass(1), Fixed(), Radius(0.45), Color("blue")
    )
    looks = Name("Moon"), Radius(0.2), Color("gray")
    world.spawn(*in_orbit(planet, 4, true_anomaly=2), Mass(0.02), *looks)
    looks = Name("Ship"), Radius(0.03), Color("orange")
    ship = world.spawn(*in_orbit(planet, 1), Mass(1e-9), Trail(3), *looks)

    def burn(x: float, y: float, dt: float) -> None:
        impulse = ship[Mass].value * thrust * dt
        ship.apply_impulse((x * impulse, y * impulse))

    def height() -> float:
        below = orbit(ship).primary
        distance = math.dist(ship[Position].vector, below[Position].vector)
        return distance - below[Radius].value - ship[Radius].value

    def speed() -> float:
        below = orbit(ship).primary
        return math.dist(
            ship[Velocity].vector, below[Velocity].vector if Velocity in below else (0, 0, 0)
        )

    render = world.add(
        Render(
            title="Lander",
            caption="Burn forwards until your orbit meets the moon. Touch down at under 0.1.",
            region=(-4.6, 4.6, -4.6, 4.6),
            speed=0.6,
            orbits=True,
        )
    )
    for key, direction in DIRECTIONS.items():
        render.key(key, partial(burn, *direction), f"push {key}", held=True)
    render.readout("Orbiting", lambda: orbit(ship).primary[Name].text)
    render.readout("Height", height)
    render.readout("Speed", speed)
    return world
