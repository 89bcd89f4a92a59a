"""A sliding block, a rolling disc and a rolling ring race down three like ramps."""

import math

from newtonia import (
    Box,
    Collision,
    Color,
    Fixed,
    Friction,
    Gravity,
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
)

TOPIC = "Collisions and friction"
LENGTH, RADIUS, LANE = 8.0, 0.35, 2.6


def build(angle: float = 0.3, friction: float = 0.5, block_friction: float = 0.05) -> World:
    """`angle` is the slope in radians."""
    cos, sin = math.cos(angle), math.sin(angle)
    render = Render(
        "A race down a ramp",
        "Rolling puts a third of the disc's energy into spin, and half of the ring's.",
        region=(-2, LENGTH + 0.5, -2 * LANE - LENGTH * max(sin, 0) + 0.8, 1.5),
        speed=0.5,
        forces=True,
    )
    rough = Friction(kinetic=friction)
    world = World(
        Gravity(field=(0, -9.81)), Collision(0), rough, RigidRotation(), Integrator(), render
    )
    block = Box(3 * RADIUS, 2 * RADIUS), Inertia.box(1, 3 * RADIUS, 2 * RADIUS)
    racers = {
        "block": (*block, Material(friction=block_friction), Color("orange")),
        "disc": (Radius(RADIUS), Inertia.disc(1, RADIUS), Color("sky")),
        "ring": (Radius(RADIUS), Inertia.ring(1, RADIUS), Color("green")),
    }
    for lane, (name, parts) in enumerate(racers.items()):
        top = Position(0, -LANE * lane), Orientation(-angle), Fixed(), Color("gray")
        world.spawn(Segment((-0.7, 0), (LENGTH, 0)), *top)
        world.spawn(Segment((LENGTH, 0), (LENGTH, 3 * RADIUS)), *top)
        start = Position(RADIUS * sin, RADIUS * cos - LANE * lane), Orientation(-angle)
        world.spawn(Name(name), *start, Velocity(0, 0), Mass(1), *parts)
    speeds = {name: lambda name=name: world[name][Velocity].speed for name in racers}
    render.plot("Speed (m/s)", speeds)
    render.slider(rough, "kinetic", 0, 1, "friction on disc and ring")
    return world
