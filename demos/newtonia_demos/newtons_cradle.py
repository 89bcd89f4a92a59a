"""Newton's cradle: as many balls fly off as were let fall."""

import math

from newtonia import (
    Collision,
    Color,
    Gravity,
    Integrator,
    Joints,
    Mass,
    Position,
    Radius,
    Render,
    Rod,
    Velocity,
    World,
)

TOPIC = "Collisions and friction"
LENGTH, RADIUS = 1.0, 0.1


def build(balls: int = 5, lifted: int = 2, angle: float = 0.7, restitution: float = 1.0) -> World:
    collision, reach = Collision(restitution), balls * RADIUS + LENGTH * 0.8
    render = Render(
        "Newton's cradle",
        "Each impact hands the motion to the next ball, which keeps both momentum and energy.",
        region=(-reach, reach, -1.2 * LENGTH, 0.1 * LENGTH),
        energy=True,
    )
    world = World(Gravity(field=(0, -9.81)), Joints(), collision, Integrator(), render)
    for k in range(balls):
        hook, swing = (2 * k + 1 - balls) * RADIUS, -angle if k < lifted else 0.0
        ball = world.spawn(
            Position(hook + LENGTH * math.sin(swing), -LENGTH * math.cos(swing)),
            Velocity(0, 0),
            Mass(1),
            Radius(RADIUS),
            Color("orange" if k < lifted else "sky"),
        )
        world.spawn(Rod(ball, (hook, 0)))
    render.slider(collision, "restitution", 0.5, 1)
    return world
