"""Charges circle in a magnetic field, and drift sideways in an electric one."""

from newtonia import (
    Color,
    Integrator,
    Mass,
    Name,
    Position,
    Render,
    Trail,
    Units,
    Velocity,
    World,
)
from newtonia_plugins.electromagnetism import Charge, Lorentz

TOPIC = "Particles and fields"
UNITS = Units(length=0.01, mass=1.6726e-27, time=1e-6)  # protons, in fields of about 10 mT

# Mass, charge, starting point and color.
IONS = {
    "light +": (1, 1, (-4, 0.85), "orange"),
    "heavy +": (2, 1, (0, 1.7), "red"),
    "light −": (1, -1, (4, -0.85), "sky"),
}


def build(magnetic: float = 2.0, electric: float = 0.6) -> World:
    render = Render(
        title="Charges in crossed fields",
        caption="Each circles with radius mv / qB. All drift at E / B, whatever their charge.",
        speed=1,
    )
    world = World(Lorentz((0, electric, 0), (0, 0, magnetic)), Integrator(), render, units=UNITS)
    for name, (mass, charge, place, color) in IONS.items():
        looks = Name(name), Color(color), Trail(30)
        world.spawn(Position(*place), Velocity(2, 0), Mass(mass), Charge(charge), *looks)
    render.slider(Lorentz, "electric.y", -1, 1, "electric field")
    render.slider(Lorentz, "magnetic.z", 0.5, 5, "magnetic field")
    return world
