"""A double pendulum, or one with any number of links."""

import math

from newtonia import (
    Color,
    Entity,
    Gravity,
    Integrator,
    Joints,
    Mass,
    Position,
    Radius,
    Render,
    Rod,
    SceneError,
    Trail,
    Velocity,
    World,
)

TOPIC = "Pendulums and machines"


def build(links: int = 2, angle: float = 2.0, length: float = 2.0) -> World:
    """All the links start in one line of this `length`, at `angle` radians from straight down."""
    if links < 1:
        raise SceneError(f"A pendulum has at least one link, not {links}.")
    reach = 1.06 * length
    highest = (links - 1 - (links + 1) * math.cos(angle)) / (2 * links)  # that its energy allows
    render = Render(
        "A double pendulum" if links == 2 else f"A pendulum of {links} link" + "s" * (links > 1),
        "Energy passes between height and speed, and from bob to bob, but its sum stays the same.",
        region=(-reach, reach, -reach, (max(highest, 0) + 0.06) * length),
        energy=True,
    )
    world = World(Gravity(field=(0, -9.81)), Joints(), Integrator(), render)
    above: Entity | tuple[float, float] = (0, 0)
    rods = []
    for number in range(1, links + 1):
        distance = length * number / links
        bob = world.spawn(
            Position(distance * math.sin(angle), -distance * math.cos(angle)),
            Velocity(0, 0),
            Mass(1),
            Radius(length * min(0.05, 0.25 / links)),
            Color("orange" if number == links else "sky"),
        )
        rods.append(world.spawn(Rod(bob, above)))
        above = bob
    bob[Trail] = Trail(8)
    render.plot("Tension in the top rod (N)", lambda: rods[0][Rod].tension, duration=10)
    return world
