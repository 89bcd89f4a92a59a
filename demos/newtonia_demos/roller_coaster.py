"""A ball rolls down a ramp, round a loop and over a hill, if it starts high enough."""

import math

from newtonia import (
    Collision,
    Color,
    Curve,
    Friction,
    Gravity,
    Integrator,
    Position,
    Radius,
    Render,
    RigidRotation,
    Velocity,
    World,
    rigid_body,
)

TOPIC = "Motion and forces"
RADIUS, BALL = 1.0, 0.12
STEEPNESS = 0.3  # the ramp is y = STEEPNESS × x²


def track(t: float) -> tuple[float, float]:
    """A ramp, a whole circle, and then a hill and a ramp that sends the ball back."""
    if t < 0:
        return t, STEEPNESS * t * t
    if t < math.tau:
        return RADIUS * math.sin(t), RADIUS * (1 - math.cos(t))
    x = t - math.tau
    return x, 0.25 * (1 - math.cos(x)) if x < math.tau else STEEPNESS * (x - math.tau) ** 2


def build(height: float = 3.2, friction: float = 1.0) -> World:
    """`height` is where the ball starts, up to 4. With no friction it slides, and needs less."""
    render = Render(
        "A roller coaster",
        "At the top of the loop the track need not push at all. From lower down, the ball falls.",
        region=(-4, 10.3, -0.3, 4.4),
        speed=0.5,
        forces=True,
        energy=True,
    )
    world = World(
        Gravity(field=(0, -9.81)),
        Collision(0.3),
        Friction(friction),
        RigidRotation(),
        Integrator(),
        render,
    )
    world.spawn(Curve.path(track, -3.8, 2 * math.tau + 3.8))
    x = -math.sqrt(height / STEEPNESS)
    slope = math.atan(2 * STEEPNESS * x)
    ball = world.spawn(
        Position(x - BALL * math.sin(slope), height + BALL * math.cos(slope)),
        *rigid_body(Radius(BALL), mass=1),
        Color("orange"),
    )
    render.plot("Speed (m/s)", lambda: ball[Velocity].speed)
    return world
