"""Three equal masses chase each other around a figure of eight."""

from newtonia import (
    Color,
    Gravity,
    Integrator,
    Mass,
    Position,
    Radius,
    Render,
    Trail,
    Velocity,
    World,
)

# Chenciner and Montgomery's orbit (2000), with Simó's starting values.
X, Y, VX, VY = 0.97000436, -0.24308753, 0.466203685, 0.43236573
PERIOD = 6.32591398


def build(nudge: float = 0.0) -> World:
    world = World(Gravity(G=1), Integrator())
    for color, place, motion in (
        ("orange", Position(X, Y), Velocity(VX, VY)),
        ("sky", Position(-X, -Y), Velocity(VX, VY)),
        ("green", Position(nudge, 0), Velocity(-2 * VX, -2 * VY)),
    ):
        world.spawn(place, motion, Mass(1), Radius(0.04), Color(color), Trail(PERIOD / 3.2))
    world.add(
        Render(
            title="The figure of eight",
            caption="This orbit is stable: it survives a small nudge, but not a large one.",
            region=(-1.3, 1.3, -0.6, 0.6),
            energy=True,
        )
    )
    return world
