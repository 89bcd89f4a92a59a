"""A tippe top turns itself over: friction lifts its heavy end."""

import math
from typing import Any

import numpy as np

from newtonia import (
    AngularVelocity,
    Color,
    Friction,
    Gravity,
    Inertia,
    Integrator,
    Joints,
    Mass,
    Name,
    Orientation,
    Position,
    Radius,
    Render,
    RigidRotation,
    System,
    Velocity,
    WallBounce,
    Weld,
    World,
)

TOPIC = "Spinning"
RADIUS, OFFSET, MASS = 0.025, 0.012, 0.01  # a hollow ball, and a weight of the same mass inside it


class Stem(System):
    """Only drawn, on the side away from the weight."""

    def draw(self, canvas: Any) -> None:
        shell = self.world["shell"]
        centre, axis = shell[Position].vector, shell[Orientation].matrix[:, 1]
        canvas.line([centre, centre + RADIUS * axis], "sky", width=5)


def build(spin: float = 200.0, friction: float = 0.15, tilt: float = 0.2) -> World:
    render = Render(
        "A tippe top",
        "It spins on its heavy end. Sliding friction tips it over, until the weight is on top.",
        region=(-0.05, 0.05, 0, 0.06, -0.05, 0.05),
        follow="shell",
        camera="3d",
        speed=0.25,
        names=False,
        inspector=False,
    )
    floor = WallBounce(bottom=0, restitution=0)
    world = World(
        Gravity(field=(0, -9.81)),
        floor,
        Friction(friction),
        Joints(),
        RigidRotation(),
        Integrator(),
        Stem(),
        render,
    )
    axis = np.array([-math.sin(tilt), math.cos(tilt), 0])
    both = Mass(MASS), Orientation(tilt), AngularVelocity(0, spin, 0)
    swing = np.cross((0, spin, 0), axis * OFFSET / 2)  # round their common centre of mass
    hollow = Inertia(2 / 3 * MASS * RADIUS**2)
    shell = world.spawn(
        Name("shell"),
        Position(0, RADIUS),
        Radius(RADIUS),
        hollow,
        Color(0.3, 0.7, 0.9, 0.35),
        *both,
    )
    inside = Position(*(shell[Position].vector - OFFSET * axis))
    weight = world.spawn(inside, Radius(0.008), Inertia.sphere(MASS, 0.008), Color("orange"), *both)
    shell[Velocity], weight[Velocity] = Velocity(*swing), Velocity(*-swing)
    world.spawn(Weld(shell, weight))
    render.plot("Height of the weight (m)", lambda: weight[Position].y, limits=(0, 2 * RADIUS))
    return world
