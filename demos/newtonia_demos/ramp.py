"""A sliding block, a rolling disc and a rolling ring race down three like ramps."""

import math

from newtonia import (
    Box,
    Collision,
    Color,
    Friction,
    Gravity,
    Incline,
    Inertia,
    Integrator,
    Mass,
    Material,
    Name,
    Orientation,
    Position,
    Radius,
    Render,
    RigidRotation,
    Segment,
    Velocity,
    World,
    resting_on,
    rigid_body,
)

TOPIC = "Collisions and friction"
LENGTH, RADIUS = 8.0, 0.35


def build(angle: float = 0.3, friction: float = 0.5, block_friction: float = 0.05) -> World:
    """`angle` is the slope in radians."""
    lane = LENGTH * math.sin(angle) + 3 * RADIUS
    render = Render(
        "A race down a ramp",
        "Rolling puts a third of the disc's energy into spin, and half of the ring's.",
        region=(-1, LENGTH + 1, -2 * lane - 0.3, lane + 0.3),
        speed=0.5,
        forces=True,
    )
    rough = Friction(kinetic=friction)
    world = World(
        Gravity(field=(0, -9.81)), Collision(0), rough, RigidRotation(), Integrator(), render
    )
    disc, rest = Radius(RADIUS), (Velocity(0, 0), Mass(1))
    block = rigid_body(Box(3 * RADIUS, 2 * RADIUS), mass=1)
    racers = {
        "block": (*block, Material(friction=block_friction), Color("orange")),
        "disc": (disc, *rest, Inertia.disc(1, RADIUS), Color("sky")),
        "ring": (disc, *rest, Inertia.ring(1, RADIUS), Color("green")),
    }
    for k, (name, parts) in enumerate(racers.items()):
        foot = Position(0, -lane * k), Color("gray")
        ramp = world.spawn(Incline(math.degrees(angle), LENGTH), *foot)
        world.spawn(Segment((0, 0), (0, 3 * RADIUS)), Orientation(angle), *foot)
        world.spawn(Name(name), *resting_on(ramp, parts[0], LENGTH - 0.7), *parts)
    speeds = {name: lambda name=name: world[name][Velocity].speed for name in racers}
    render.plot("Speed (m/s)", speeds)
    render.slider(rough, "kinetic", 0, 1, "friction on disc and ring")
    return world
