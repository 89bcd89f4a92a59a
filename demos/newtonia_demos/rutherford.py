"""A beam of charges scatters off a nucleus: the closer the aim, the sharper the turn."""

import numpy as np

from newtonia import (
    Color,
    Fixed,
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
)
from newtonia_plugins.electromagnetism import Charge, Coulomb

TOPIC = "Particles and fields"
UNITS = Units(length=82e-15, mass=6.645e-27, time=1.585e-20)  # α particles of 5 MeV, and gold


def build(particles: int = 24, speed: float = 3.0) -> World:
    render = Render(
        title="Rutherford scattering",
        caption="Most pass by. The few that are aimed at the nucleus come back.",
        region=(-11.5, 8, -5, 5),
        speed=1,
    )
    world = World(Coulomb(k=1), Integrator(), render, dt=1 / 60, units=UNITS)
    # The beam's charges are small, so that they hardly push each other.
    world.spawn(
        Position(0, 0), Fixed(), Charge(2500), Radius(0.2), Name("Nucleus"), Color("yellow")
    )
    for aim in np.linspace(-4, 4, particles):
        looks = Color("sky"), Trail(20)
        world.spawn(Position(-11, aim), Velocity(speed, 0), Mass(1), Charge(0.001), *looks)
    return world
