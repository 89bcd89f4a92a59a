"""A football flies in a wobbling spiral: its nose circles the fixed angular momentum."""

import math

from newtonia import (
    AngularVelocity,
    Color,
    Gravity,
    Inertia,
    Integrator,
    Mass,
    Name,
    Orientation,
    Position,
    Render,
    RigidRotation,
    Trail,
    Velocity,
    World,
)

TOPIC = "Spinning"


def build(
    speed: float = 22.0, angle: float = 0.6, spin: float = 60.0, wobble: float = 8.0
) -> World:
    """`spin` is about the long axis and `wobble` across it, both in radians a second."""
    render = Render(
        "A wobbling spiral",
        "No torque acts, so the angular momentum stays fixed while the nose circles it, "
        "three times for every five turns of the ball.",
        region=(-0.3, 0.3, -0.2, 0.2, -0.2, 0.2),
        follow="ball",
        camera="3d",
        speed=0.1,
        names=False,
        inspector=False,
    )
    world = World(Gravity(field=(0, -9.81)), RigidRotation(), Integrator(), render)
    x, y = math.cos(angle), math.sin(angle)  # its long axis, and the way it is thrown
    ball = world.spawn(
        Name("ball"),
        Position(0, 2),
        Velocity(speed * x, speed * y),
        Mass(0.42),
        Inertia(0.0018, 0.003, 0.003),
        Orientation(angle),
        AngularVelocity(spin * x, spin * y, wobble),
        Color("orange"),
        Trail(),
    )
    render.plot(
        "The nose, seen from behind",
        lambda: ball[Orientation].matrix[:, 0] @ (-y, x, 0),
        against=lambda: ball[Orientation].matrix[2, 0],
    )
    render.plot("Height (m)", lambda: ball[Position].y)
    return world
