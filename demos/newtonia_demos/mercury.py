"""General relativity turns Mercury's orbit, here 400,000 times as fast as it really does."""

import math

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
    World,
    in_orbit,
)
from newtonia_plugins.relativity import Relativity

TOPIC = "Orbits"
LIGHT = 299_792_458 * ASTRONOMICAL.time / ASTRONOMICAL.length  # in au a day


def build(exaggeration: float = 4e5) -> World:
    render = Render(
        title="Mercury's precession",
        caption=f"The orbit turns by 43″ a century. Here it is {exaggeration:,.0f} times that.",
        region=(-0.48, 0.48, -0.48, 0.48),
        speed=120,
        orbits=True,
    )
    G = ASTRONOMICAL.G
    relativity = Relativity(G, c=LIGHT / math.sqrt(exaggeration))
    world = World(Gravity(G=G), relativity, Integrator(), render, units=ASTRONOMICAL)
    sun = world.spawn(Position(0, 0), Fixed(), Mass(1), Radius(0.02), Name("Sun"), Color("yellow"))
    looks = Name("Mercury"), Color("orange"), Trail(3000)
    world.spawn(*in_orbit(sun, 0.387099, 0.205630), Mass(1.66e-7), *looks)
    return world
