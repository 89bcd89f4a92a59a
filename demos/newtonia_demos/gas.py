"""Discs that all start at one speed collide their way to Maxwell's distribution."""

import math

import numpy as np

from newtonia import (
    Collision,
    Color,
    Integrator,
    Mass,
    Position,
    Radius,
    Render,
    Trail,
    Velocity,
    WallBounce,
    World,
    energy,
)

TOPIC = "Particles and fields"


def build(discs: int = 400, speed: float = 2.0, seed: int = 0) -> World:
    side = math.ceil(math.sqrt(discs))
    render = Render(
        "A gas of hard discs",
        "Every impact is elastic, so the energy never changes. Only its sharing does.",
        speed=1,
    )
    walls = WallBounce(left=0, right=side, bottom=0, top=side)
    world = World(walls, Collision(), Integrator(), render, seed=seed)
    angles = world.rng.uniform(0, 2 * math.pi, discs)
    gas = world.spawn_many(
        {
            Position: np.indices((side, side)).reshape(2, -1).T[:discs] + 0.5,
            Velocity: speed * np.column_stack([np.cos(angles), np.sin(angles)]),
            Mass: 1,
            Radius: 0.18,
            Color: Color("sky"),
        }
    )
    marked = gas[min(discs - 1, side * (side // 2) + side // 2)]
    marked[Color], marked[Trail] = Color("orange"), Trail(15)
    render.histogram(
        "Speed (m/s), beside Maxwell's curve",
        lambda: np.linalg.norm(world.array(Velocity), axis=1),
        theory=lambda v: 2 * v / speed**2 * np.exp(-((v / speed) ** 2)),
    )
    render.readout("Kinetic energy (J)", lambda: energy(world).kinetic)
    return world
