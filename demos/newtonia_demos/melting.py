"""A crystal of Lennard-Jones atoms warms up and melts."""

import numpy as np

from newtonia import (
    Color,
    Integrator,
    Mass,
    Position,
    Radius,
    Render,
    Units,
    Velocity,
    WallBounce,
    World,
)
from newtonia_plugins.lennard_jones import Atom, LennardJones, Thermostat, temperature

TOPIC = "Particles and fields"
UNITS = Units(length=0.3405e-9, mass=6.634e-26, time=2.156e-12)  # argon's σ, m and σ √(m / ε)
SPACING = 1.12  # near the bottom of the potential


def build(side: int = 20, heat: float = 0.6) -> World:
    edge = 0.8 * side * SPACING + 2
    render = Render(
        title="A crystal melts",
        caption="The stripes hold while it is solid. Near kT = 0.4 ε the atoms begin to wander.",
        speed=3,
        grid=False,
    )
    walls = WallBounce(left=-edge, right=edge, bottom=-edge, top=edge)
    world = World(
        LennardJones(), Thermostat(heat, lag=6), walls, Integrator(), render, dt=0.005, units=UNITS
    )
    column, row = np.indices((side, side)).reshape(2, -1) - (side - 1) / 2
    places = SPACING * np.column_stack([column + np.floor(row) % 2 / 2, row * np.sqrt(3) / 2])
    jiggle = world.rng.normal(0, 0.3, places.shape)
    jiggle -= jiggle.mean(axis=0)  # or the thermostat would speed up the drift
    for k, color in enumerate(("sky", "orange")):
        stripe = row // 4 % 2 == k
        alike = {Mass: 1, Radius: 0.5, Color: Color(color), Atom: Atom()}
        world.spawn_many({Position: places[stripe], Velocity: jiggle[stripe], **alike})
    render.plot("kT / ε", lambda: temperature(*world.arrays(Mass, Velocity)), limits=(0, 1))
    render.slider(Thermostat, "target", 0.05, 1.5, "thermostat")
    return world
