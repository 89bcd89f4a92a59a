"""Ten thousand discs slump into a heap, and lie still."""

import math

import numpy as np

from newtonia import (
    Collision,
    Color,
    Friction,
    Gravity,
    Inertia,
    Integrator,
    Mass,
    Position,
    Radius,
    Render,
    RigidRotation,
    Velocity,
    WallBounce,
    World,
)

TOPIC = "Collisions and friction"
RADIUS = 0.5
LAYERS = "sky", "blue", "green", "yellow", "orange", "red", "pink", "purple"


def build(discs: int = 10_000, friction: float = 0.3, seed: int = 0) -> World:
    side = math.ceil(math.sqrt(discs))
    render = Render(
        f"A pile of {discs:,} discs",
        "The layers show how the column gives way. Friction sets the slope that is left.",
        region=(-1.2 * side, 1.2 * side, 0, 1.15 * side),
        speed=1,
        energy=True,
    )
    world = World(
        Gravity(field=(0, -9.81)),
        WallBounce(left=-1.2 * side, right=1.2 * side, bottom=0, restitution=0),
        Collision(restitution=0),
        Friction(kinetic=friction),
        RigidRotation(),
        Integrator(),
        render,
        seed=seed,
    )
    rows, columns = np.divmod(np.arange(discs), side)
    places = 1.1 * np.column_stack([columns - (side - 1) / 2, rows + 0.5])
    places += world.rng.uniform(-0.04, 0.04, places.shape)
    disc = {Velocity: (0, 0), Mass: 1, Radius: RADIUS, Inertia: Inertia.disc(1, RADIUS)}
    for color, layer in zip(LAYERS, np.array_split(places, len(LAYERS)), strict=True):
        world.spawn_many({Position: layer, Color: Color(color), **disc})
    return world
