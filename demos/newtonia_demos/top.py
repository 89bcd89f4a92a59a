"""A top on a pivot precesses and nods instead of falling."""

import math

from newtonia import (
    AngularVelocity,
    Color,
    Gravity,
    Inertia,
    Integrator,
    Joints,
    Mass,
    Orientation,
    Pivot,
    Position,
    Render,
    RigidRotation,
    Trail,
    Velocity,
    World,
)

TOPIC = "Spinning"


def build(spin: float = 70.0, tilt: float = 0.7) -> World:
    """`spin` is in radians a second, and `tilt` in radians from upright."""
    render = Render(
        "A spinning top",
        "Gravity's torque is sideways, so the top goes round instead of down, and nods as it goes.",
        region=(-0.6, 0.6, -0.1, 0.7, -0.6, 0.6),
        camera="3d",
        speed=0.5,
    )
    world = World(Gravity(field=(0, -9.81)), Joints(), RigidRotation(), Integrator(), render)
    x, y = -math.sin(tilt), math.cos(tilt)  # its axis
    top = world.spawn(
        Position(0.45 * x, 0.45 * y),
        Velocity(0, 0),
        Mass(1),
        Inertia(0.021, 0.04, 0.021),
        Orientation(tilt),
        AngularVelocity(spin * x, spin * y, 0),
        Color("sky"),
        Trail(6),
    )
    world.spawn(Pivot(top, at=(0, 0)))

    def lean() -> float:
        place = top[Position]
        return math.degrees(math.atan2(math.hypot(place.x, place.z), place.y))

    render.plot("Tilt (degrees)", lean, duration=6)
    return world
