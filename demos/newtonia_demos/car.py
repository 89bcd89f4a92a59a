"""A car with springs and motors drives over bumps."""

import math
from functools import partial

from newtonia import (
    Box,
    Collision,
    Color,
    Curve,
    Fixed,
    Friction,
    Gravity,
    Hinge,
    Inertia,
    Integrator,
    Joints,
    Mass,
    Motor,
    Position,
    Radius,
    Render,
    RigidRotation,
    Slider,
    Velocity,
    WallBounce,
    World,
    acceleration,
    rigid_body,
)

TOPIC = "Pendulums and machines"
G, RADIUS, BODY, HUB, WHEEL = 9.81, 0.3, 50.0, 1.0, 2.0
TOP_SPEED, STIFFNESS = 4.0, 4000.0


def bump(height: float) -> Curve:
    """An arc of a circle of radius 1."""
    half = math.acos(1 - height)
    return Curve.arc((0, height - 1), 1, math.pi / 2 - half, math.pi / 2 + half)


def build(torque: float = 12.0) -> World:
    """`torque` is the most that the motor of each wheel gives, in N m."""
    render = Render(
        "A car",
        "On the level it gains speed as the textbook says, until its motors reach their top speed.",
        region=(-4.5, 4.5, -1.5, 2.5),
        inspector=False,
    )
    road = WallBounce(bottom=0, restitution=0), Collision(restitution=0), Friction(1)
    world = World(
        Gravity(field=(0, -G)), *road, Joints(), RigidRotation(), Integrator(), render, dt=1 / 60
    )
    for k in range(40):
        height = 0.08 + 0.04 * (k % 3)
        world.spawn(Position(8 + 5 * k, 0), bump(height), Fixed(), Color("gray"))
    body = world.spawn(Position(0, 0.9), *rigid_body(Box(2.2, 0.3), BODY), Color("red"))
    axles, sag = [], BODY * G / (2 * STIFFNESS)
    for x in (-0.8, 0.8):
        place, disc = (Position(x, RADIUS), Velocity(0, 0)), Inertia.disc(WHEEL, RADIUS)
        hub = world.spawn(*place, Mass(HUB), Inertia(0.002), Radius(0.05), Color("gray"))
        wheel = world.spawn(*place, Mass(WHEEL), Radius(RADIUS), disc, Color("sky"))

        world.spawn(
            Slider(
                hub,
                body,
                axis=(0, -1),
                limits=(-0.14, 0.14),
                stiffness=STIFFNESS,
                rest=sag,
                damping=250,
            )
        )
        axles.append(
            world.spawn(
                Hinge(wheel, hub, at=(x, RADIUS)), Motor(speed=-TOP_SPEED / RADIUS, limit=torque)
            )
        )

    def drive(direction: int) -> None:
        for axle in axles:
            axle[Motor].speed = -direction * TOP_SPEED / RADIUS  # forwards is clockwise

    render.follow = body
    for key, direction, label in (
        ("right", 1, "forwards"),
        ("left", -1, "backwards"),
        ("down", 0, "brake"),
    ):
        render.key(key, partial(drive, direction), label)
    textbook = 2 * torque / RADIUS / (BODY + 2 * HUB + 3 * WHEEL)
    render.plot(
        "Speed (m/s)",
        lambda: body[Velocity].x,
        theory=lambda t: min(textbook * t, TOP_SPEED),
        duration=10,
    )
    render.readout("Acceleration (m/s²)", lambda: round(acceleration(body)[0], 3))
    render.readout("2 τ / r (M + 2 I / r²)", lambda: round(textbook, 3))
    return world
