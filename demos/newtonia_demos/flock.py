"""Birds that start out every which way fall into flocks."""

import numpy as np

from newtonia import Color, Integrator, Mass, Position, Radius, Render, Trail, Velocity, World
from newtonia_plugins.flocking import Bird, Cruising, Flocking

TOPIC = "Particles and fields"


def build(birds: int = 150, seed: int = 0) -> World:
    render = Render(
        title="Flocking",
        caption="No bird leads. Each matches its neighbours' velocity and keeps its distance.",
        region=(-12, 12, -12, 12),
        grid=False,
    )
    world = World(Flocking(), Cruising(), Integrator("rk4"), render, dt=1 / 60, seed=seed)
    places, velocities = world.rng.uniform(-10, 10, (birds, 2)), world.rng.normal(0, 2, (birds, 2))
    looks = {Radius: 0.13, Color: Color("sky"), Trail: Trail(0.4)}
    world.spawn_many({Position: places, Velocity: velocities, Mass: 1, Bird: Bird(), **looks})

    def order() -> float:
        v = world.array(Velocity)
        return float(np.linalg.norm(v.sum(axis=0)) / np.linalg.norm(v, axis=1).sum())

    render.plot("Order: 1 if all fly one way", order, limits=(0, 1))
    render.slider(Flocking, "alignment", 0, 2)
    render.slider(Flocking, "cohesion", 0, 1)
    return world
