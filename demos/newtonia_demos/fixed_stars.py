"""A planet wanders among two or three fixed stars."""

from newtonia import (
    ASTRONOMICAL,
    Color,
    Fixed,
    Gravity,
    Integrator,
    Mass,
    Name,
    Position,
    Radius,
    Render,
    Trail,
    Units,
    Velocity,
    World,
    energy,
)

TOPIC = "Orbits"
UNITS = Units(ASTRONOMICAL.length, ASTRONOMICAL.mass, G=1)  # the au and the Sun; 58 days
JOULES = UNITS.mass * (UNITS.length / UNITS.time) ** 2  # in the unit of energy


def build(stars: int = 3, speed: float = 0.9) -> World:
    world = World(Gravity(G=1), Integrator(), units=UNITS)
    for k in range(stars):
        place = Position.polar(1, degrees=360 * k / stars)
        world.spawn(place, Mass(1), Fixed(), Radius(0.07), Color("yellow"))
    among_stars = energy(world).potential
    world.spawn(
        Name("Planet"),
        Position(1.8, 0),
        Velocity(0, speed),
        Mass(0.001),
        Radius(0.035),
        Color("sky"),
        Trail(40),
    )
    render = world.add(
        Render(
            title="A planet among fixed stars",
            caption="Its path is no conic, yet its energy never changes. The stars are points.",
            region=(-2.1, 2.1, -2.1, 2.1),
            speed=1,
        )
    )
    scale = JOULES / 1e36
    curves = {
        "kinetic": lambda: scale * energy(world).kinetic,
        "potential": lambda: scale * (energy(world).potential - among_stars),
        "total": lambda: scale * (energy(world).total - among_stars),
    }
    render.plot("The planet's energy (10³⁶ J)", curves, duration=10, limits=(-20, 20))
    return world
