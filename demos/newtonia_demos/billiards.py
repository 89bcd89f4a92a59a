"""The break at billiards, in 3D: balls skid, start to roll, rebound and come to rest."""

import math

from newtonia import (
    Collision,
    Color,
    Friction,
    Gravity,
    Inertia,
    Integrator,
    Mass,
    Name,
    Position,
    Radius,
    Render,
    RigidRotation,
    Trail,
    Velocity,
    WallBounce,
    World,
)

TOPIC = "Collisions and friction"
RADIUS, MASS, LENGTH, WIDTH = 0.0286, 0.17, 2.24, 1.12
COLORS = "yellow", "blue", "red", "purple", "orange", "green", "pink", "sky"


def build(speed: float = 5.0, aim: float = 0.004, rows: int = 4) -> World:
    """`aim` is the cue ball's angle from the middle of the rack, in radians."""
    half, side = LENGTH / 2, WIDTH / 2
    render = Render(
        "The break",
        "A struck ball skids until the cloth has spun it up, then rolls at 5/7 of its speed.",
        region=(-half, half, 0, 0.1, -side, side),
        camera="3d",
        speed=0.5,
        energy=True,
    )
    world = World(
        Gravity(field=(0, -9.81)),
        WallBounce(bottom=0, restitution=0, friction=0.2),
        WallBounce(left=-half, right=half, back=-side, front=side, restitution=0.8, friction=0),
        Collision(restitution=0.95),
        Friction(kinetic=0, rolling=0.015),
        RigidRotation(),
        Integrator(),
        render,
    )
    ball = Mass(MASS), Radius(RADIUS), Inertia.sphere(MASS, RADIUS), Trail(1.5)
    cue = Velocity(speed * math.cos(aim), 0, speed * math.sin(aim))
    world.spawn(Name("cue ball"), Position(-half / 2, RADIUS, 0), cue, Color("white"), *ball)
    spacing = 2 * RADIUS
    rack = [(row, place - row / 2) for row in range(rows) for place in range(row + 1)]
    for number, (row, across) in enumerate(rack):
        spot = Position(half / 2 + row * spacing * math.sqrt(0.75), RADIUS, across * spacing)
        world.spawn(spot, Velocity(0, 0), Color(COLORS[number % len(COLORS)]), *ball)
    return world
