"""Thousands of bodies all attract each other, and merge when they touch."""

import numpy as np

from newtonia import (
    ASTRONOMICAL,
    Color,
    Gravity,
    Integrator,
    Mass,
    Merge,
    Position,
    Radius,
    Render,
    Units,
    Velocity,
    World,
)

TOPIC = "Orbits"
UNITS = Units(3.0856776e16, 2000 * ASTRONOMICAL.mass, G=1)  # a parsec, and 2,000 Suns


def build(bodies: int = 2000, spin: float = 1.0, method: str = "direct", seed: int = 0) -> World:
    gravity = Gravity(G=1, softening=0.05, method=method)
    world = World(gravity, Merge(), Integrator("verlet"), dt=0.003, units=UNITS, seed=seed)
    distance = np.sqrt(world.rng.uniform(0, 1, (bodies, 1)))
    angle = world.rng.uniform(0, 2 * np.pi, bodies)
    places = distance * np.column_stack([np.cos(angle), np.sin(angle)])
    swirl = spin * places[:, ::-1] * (-1, 1)
    world.spawn_many(
        {
            Position: places,
            Velocity: swirl + world.rng.normal(0, 0.15, (bodies, 2)),
            Mass: 1 / bodies,
            Radius: 0.1 / bodies**0.5,
            Color: Color("orange"),
        }
    )
    render = world.add(
        Render(
            title="A cloud gathers into stars",
            caption="Each merge keeps mass and momentum, and turns some motion into heat.",
            region=(-1.15, 1.15, -1.15, 1.15),
            speed=0.1,
        )
    )
    render.plot("Bodies", lambda: len(world.array(Mass)))
    render.plot("Heaviest body's share of the mass", lambda: world.array(Mass).max())
    return world
