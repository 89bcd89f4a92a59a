"""Balls of cork, wood and stone drop through the wind into water."""

import math

from newtonia import (
    Color,
    Drag,
    Gravity,
    Integrator,
    Mass,
    Name,
    Position,
    Radius,
    Render,
    Trail,
    Velocity,
    WallBounce,
    World,
)
from newtonia_plugins.buoyancy import Buoyancy, WaterDrag

TOPIC = "Motion and forces"
BALLS = {"Cork": (240, "yellow"), "Wood": (650, "orange"), "Stone": (2400, "gray")}  # kg/m³


def build(wind: float = 7.0, density: float = 1000.0) -> World:
    render = Render(
        title="Wind, drag and buoyancy",
        caption="The balls are one size. The lightest drifts farthest and floats highest.",
        region=(0, 9, -2, 4),
        forces=True,
    )
    world = World(
        Gravity(field=(0, -9.81)),
        Drag(quadratic=0.6, wind=(wind, 0)),
        Buoyancy(density),
        WaterDrag(),
        WallBounce(left=0, right=9, bottom=-2, restitution=0.3),
        Integrator(),
        render,
    )
    radius = 0.25
    for k, (name, (own_density, color)) in enumerate(BALLS.items()):
        mass = Mass(own_density * 4 / 3 * math.pi * radius**3)
        place = Position(4.6 - 1.7 * k, 3.5)
        world.spawn(place, Velocity(0, 0), mass, Radius(radius), Name(name), Color(color), Trail(3))
    render.slider(Drag, "wind.x", -15, 15, "wind (m/s)")
    render.slider(Buoyancy, "density", 200, 3000, "liquid's density (kg/m³)")
    return world
