"""The blows of a gas hold up a piston, at the height where pV = NkT."""

import math

import attrs
import numpy as np

from newtonia import (
    Box,
    Collision,
    Color,
    Entity,
    Integrator,
    Mass,
    Position,
    Push,
    Pushes,
    Radius,
    Render,
    System,
    Velocity,
    WallBounce,
    World,
    energy,
)

TOPIC = "Particles and fields"
WIDTH, HEIGHT, THICKNESS, RADIUS = 10.0, 8.0, 0.5, 0.03
MEMORY = 20.0  # seconds


@attrs.define
class Gauge(System):
    """Averages both sides of the gas law over the last `MEMORY` seconds or so."""

    piston: Entity
    load: Entity
    pv: float = 0.0
    nkt: float = 0.0

    def process(self, dt: float) -> None:
        """In the plane, p is the load over the width, V an area, and NkT the gas's energy."""
        pv = -self.load[Push].force[1] * (self.piston[Position].y - THICKNESS / 2)
        nkt = energy(self.world).kinetic - energy(self.piston).kinetic
        share = min(1, dt / min(self.world.time, MEMORY))
        self.pv += share * (pv - self.pv)
        self.nkt += share * (nkt - self.nkt)


def build(atoms: int = 150, load: float = 100.0, seed: int = 0) -> World:
    """`load` is the force on the piston, in newtons."""
    render = Render(
        "A gas under a piston",
        "Press harder, and the gas shrinks and warms. The atoms' own size adds 2 % to pV.",
        region=(-0.5, WIDTH + 0.5, -0.5, 1.5 * HEIGHT),
        speed=1,
    )
    walls = WallBounce(left=0, right=WIDTH, bottom=0)
    world = World(walls, Collision(), Pushes(), Integrator(), render, seed=seed)
    side = math.ceil(math.sqrt(atoms))
    cells = world.rng.permutation(np.indices((side, side)).reshape(2, -1).T)[:atoms]
    velocities = world.rng.normal(size=(atoms, 2))
    velocities *= math.sqrt(2 * load * HEIGHT / (velocities**2).sum())
    places = (cells + 0.5) / side * (WIDTH, HEIGHT)
    world.spawn_many(
        {Position: places, Velocity: velocities, Mass: 1, Radius: RADIUS, Color: Color("sky")}
    )
    lid = Position(WIDTH / 2, HEIGHT + THICKNESS / 2), Box(WIDTH, THICKNESS), Color("orange")
    piston = world.spawn(*lid, Velocity(0, 0), Mass(20))
    press = world.spawn(Push(piston, (0, -load)))
    gauge = world.add(Gauge(piston, press))
    means = {"pV": lambda: gauge.pv or None, "NkT": lambda: gauge.nkt or None}
    render.plot("Means (J)", means, limits=(0, 2.5 * load * HEIGHT))
    render.readout("pV / NkT", lambda: f"{gauge.pv / (gauge.nkt or math.nan):.2f}; textbook 1")
    render.slider(press[Push], "force.y", -3 * load, -load / 2, "force on the piston (N)")
    return world
