"""A row of dominoes falls round a bend."""

import math

from newtonia import (
    Box,
    Collision,
    Color,
    Friction,
    Gravity,
    Integrator,
    Orientation,
    Position,
    Render,
    RigidRotation,
    WallBounce,
    World,
    rigid_body,
)

TOPIC = "Collisions and friction"
THICKNESS, HEIGHT, WIDTH, MASS = 0.008, 0.048, 0.024, 0.01
COLORS = "sky", "orange", "green", "pink", "yellow", "purple"


def build(dominoes: int = 24, spacing: float = 0.028, friction: float = 0.4) -> World:
    """They stand on three quarters of a circle."""
    radius = max(dominoes, 16) * spacing / (1.5 * math.pi)
    render = Render(
        "Dominoes",
        "Each one gives up more energy in falling than the next needs to tip, so the wave goes on.",
        region=(-1.1 * radius, 1.1 * radius, 0, HEIGHT, -1.1 * radius, 1.1 * radius),
        camera="3d",
        speed=0.25,
        energy=True,
    )
    floor = WallBounce(bottom=0, restitution=0, friction=1)
    world = World(
        Gravity(field=(0, -9.81)),
        floor,
        Collision(0),
        Friction(friction),
        RigidRotation(),
        Integrator(),
        render,
    )
    shape = Box(THICKNESS, HEIGHT, WIDTH)
    row = []
    for k in range(dominoes):
        angle = k * spacing / radius - 1
        place = Position(radius * math.sin(angle), HEIGHT / 2, radius * math.cos(angle))
        parts = *rigid_body(shape, MASS), Color(COLORS[k % len(COLORS)])
        row.append(world.spawn(place, Orientation(angle, (0, 1, 0)), *parts))
    ahead = row[0][Orientation].matrix[:, 0]
    row[0].apply_impulse(
        0.1 * MASS * ahead, at=(row[0][Position].x, 0.9 * HEIGHT, row[0][Position].z)
    )
    return world
