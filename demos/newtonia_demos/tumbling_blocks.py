"""Blocks fall, hit a wedge, spin and stack up."""

from newtonia import (
    Box,
    Collision,
    Color,
    Fixed,
    Friction,
    Gravity,
    Integrator,
    Orientation,
    Polygon,
    Position,
    Render,
    RigidRotation,
    WallBounce,
    World,
    rigid_body,
)

TOPIC = "Collisions and friction"
COLORS = "sky", "orange", "green", "pink", "yellow", "purple"


def build(
    blocks: int = 40, restitution: float = 0.2, friction: float = 0.5, seed: int = 0
) -> World:
    render = Render(
        "Tumbling blocks",
        "A blow off centre turns speed into spin. Friction lets the blocks lean on each other.",
        region=(-5, 5, 0, 8),
        speed=1,
        energy=True,
    )
    world = World(
        Gravity(field=(0, -9.81)),
        WallBounce(left=-5, right=5, bottom=0, restitution=restitution),
        Collision(restitution),
        Friction(kinetic=friction),
        RigidRotation(),
        Integrator(),
        render,
        seed=seed,
    )
    world.spawn(Polygon([(-1.2, 0), (1.2, 0), (0, 1.4)]), Position(0, 0), Fixed(), Color("gray"))
    for number in range(blocks):
        block = Box(*world.rng.uniform((0.6, 0.3), (1.3, 0.7)))
        world.spawn(
            Position(1.6 * (number % 4 - 1.5) + world.rng.uniform(-0.05, 0.05), 3 + 0.45 * number),
            Orientation(world.rng.uniform(-1.5, 1.5)),
            *rigid_body(block, density=100),
            Color(COLORS[number % len(COLORS)]),
        )
    return world
