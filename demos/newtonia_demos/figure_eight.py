"""Three equal stars chase each other around a figure of eight."""

from newtonia import (
    ASTRONOMICAL,
    Color,
    Gravity,
    Integrator,
    Mass,
    Position,
    Radius,
    Render,
    Trail,
    Units,
    Velocity,
    World,
)

TOPIC = "Orbits"
UNITS = Units(ASTRONOMICAL.length, ASTRONOMICAL.mass, G=1)  # the au and the Sun; 58 days

# Chenciner and Montgomery's orbit (2000), with Simó's starting values.
X, Y, VX, VY = 0.97000436, -0.24308753, 0.466203685, 0.43236573
PERIOD = 6.32591398


def build(nudge: float = 0.0) -> World:
    world = World(Gravity(G=1), Integrator(), dt=1 / 60, units=UNITS)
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
            region=(-1.15, 1.15, -0.5, 0.5),
            speed=1,
            energy=True,
        )
    )
    return world
