"""A crystal of Lennard-Jones atoms warms up and melts, in a box with no walls."""

import numpy as np

import newtonia as nt
from newtonia_plugins.lennard_jones import Atom, LennardJones, Thermostat, temperature

TOPIC = "Particles and fields"
UNITS = nt.Units(length=0.3405e-9, mass=6.634e-26, time=2.156e-12)  # argon's σ, m and σ √(m / ε)
SPACING = 1.12  # near the bottom of the potential


def build(side: int = 20, heat: float = 0.7) -> nt.World:
    """The crystal is a slab of `side` rows, with a gap that its liquid will fill."""
    width, height = side * SPACING, side * SPACING * np.sqrt(3) / 2
    render = nt.Render(
        title="A crystal melts",
        caption="The stripes hold while it is solid. What leaves on one side enters on the other.",
        speed=3,
        grid=False,
    )
    box = nt.Periodic(left=0, right=width, bottom=-0.08 * height, top=1.08 * height)
    forces = LennardJones(), Thermostat(heat, lag=6)
    world = nt.World(*forces, box, nt.Integrator(), render, dt=0.005, units=UNITS)
    column, row = np.indices((side, side)).reshape(2, -1)
    places = np.column_stack([(column + 0.25 + row % 2 / 2) * width, (row + 0.5) * height]) / side
    jiggle = world.rng.normal(0, 0.3, places.shape)
    jiggle -= jiggle.mean(axis=0)  # or the thermostat would speed up the drift
    for k, color in enumerate(("sky", "orange")):
        stripe = row // 5 % 2 == k
        alike = {nt.Mass: 1, nt.Radius: 0.5, nt.Color: nt.Color(color), Atom: Atom()}
        world.spawn_many({nt.Position: places[stripe], nt.Velocity: jiggle[stripe], **alike})
    render.plot("kT / ε", lambda: temperature(*world.arrays(nt.Mass, nt.Velocity)), limits=(0, 1))
    render.plot("Pressure (ε / σ²)", lambda: nt.pressure(world))
    render.slider(Thermostat, "target", 0.05, 1.5, "thermostat")
    return world
