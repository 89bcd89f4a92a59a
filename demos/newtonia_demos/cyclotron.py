"""Charges circle in a magnetic field, and drift sideways in an electric one."""

from newtonia import (
    Color,
    Integrator,
    Mass,
    Name,
    Position,
    Render,
    Trail,
    Velocity,
    World,
)
from newtonia_plugins.electromagnetism import Charge, Lorentz

# Mass, charge, starting height and color.
IONS = {
    "light +": (1, 1, 2, "orange"),
    "heavy +": (2, 1, -0.5, "red"),
    "light −": (1, -1, 2.5, "sky"),
}


def build(magnetic: float = 2.0, electric: float = 0.6) -> World:
    render = Render(
        title="Charges in crossed fields",
        caption="Each circles with radius mv / qB. All drift at E / B, whatever their charge.",
    )
    world = World(Lorentz((0, electric, 0), (0, 0, magnetic)), Integrator(), render)
    for name, (mass, charge, y, color) in IONS.items():
        looks = Name(name), Color(color), Trail(30)
        world.spawn(Position(0, y), Velocity(2, 0), Mass(mass), Charge(charge), *looks)
    render.slider(Lorentz, "electric.y", -1, 1, "electric field")
    render.slider(Lorentz, "magnetic.z", 0.5, 5, "magnetic field")
    return world
