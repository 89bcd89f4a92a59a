"""A planet explodes, and its debris spreads into a belt."""

import attrs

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
    System,
    Trail,
    World,
    explode,
    in_orbit,
)

TOPIC = "Orbits"


@attrs.define
class Fuse(System):
    time: float
    pieces: int
    speed: float

    def process(self, dt: float) -> None:
        if self.world.time >= self.time and "Planet" in self.world:
            for piece in explode(self.world["Planet"], self.pieces, self.speed, Color("orange")):
                del piece[Mass]  # too light to matter, and far quicker as a test particle


def build(pieces: int = 600, speed: float = 0.0008, seed: int = 0) -> World:
    units = ASTRONOMICAL
    fuse = Fuse(time=200, pieces=pieces, speed=speed)
    world = World(Gravity(G=units.G), Integrator(), fuse, dt=4, units=units, seed=seed)
    sun = world.spawn(Name("Sun"), Position(0, 0), Mass(1), Fixed(), Radius(0.12), Color("yellow"))
    for name, color, distance, mass, radius in (
        ("Earth", "sky", 1.0, 3e-6, 0.04),
        ("Planet", "orange", 2.7, 1e-9, 0.06),
    ):
        looks = Name(name), Color(color), Radius(radius), Trail(300)
        world.spawn(*in_orbit(sun, distance), Mass(mass), *looks)
    world.add(
        Render(
            title="An asteroid belt",
            caption="Pieces that are thrown backwards drop to quicker orbits, and pull ahead.",
            region=(-3.7, 3.7, -3.7, 3.7),
            speed=365,
        )
    )
    return world
