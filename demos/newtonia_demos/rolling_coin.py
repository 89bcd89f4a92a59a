"""A coin that leans rolls round a circle, and does not fall over."""

import math

import numpy as np

from newtonia import (
    AngularVelocity,
    Color,
    Cylinder,
    Friction,
    Gravity,
    Integrator,
    Orientation,
    Position,
    Render,
    RigidRotation,
    Trail,
    WallBounce,
    World,
    rigid_body,
)

TOPIC = "Spinning"
G, RADIUS = 9.81, 0.05


def build(lean: float = 0.3, circle: float = 0.2, friction: float = 1.0) -> World:
    """`lean` is in radians, and `circle` is the radius of the track that the rim leaves."""
    sin, cos, arm = math.sin(lean), math.cos(lean), circle - RADIUS * math.sin(lean)
    rate = math.sqrt(4 * G * math.tan(lean) / (6 * arm + RADIUS * sin))
    render = Render(
        "A rolling coin",
        "Its weight would tip it inwards. That torque turns its angular momentum, and steers it.",
        region=(-circle, circle, 0, 2 * RADIUS, -circle, circle),
        camera="3d",
        speed=0.5,
    )
    floor = WallBounce(bottom=0, restitution=0)
    world = World(
        Gravity(field=(0, -G)), floor, Friction(friction), RigidRotation(), Integrator(), render
    )
    axis = np.array([cos, sin, 0])
    coin = world.spawn(
        Position(arm, RADIUS * cos, 0),
        *rigid_body(Cylinder(RADIUS, 0), 0.05, velocity=(0, 0, -rate * arm)),
        Orientation(math.pi / 2, (-sin, cos, 0)),
        AngularVelocity(*(rate * (np.array([0, 1, 0]) - circle / RADIUS * axis))),
        Color("yellow"),
        Trail(),
    )
    render.plot("x (m)", lambda: coin[Position].x, theory=lambda t: arm * math.cos(rate * t))
    return world
