"""Shapes fall into water, right themselves, and float as deep as Archimedes says."""

import math
from functools import partial

from newtonia import (
    Box,
    Collision,
    Color,
    Cylinder,
    Entity,
    Gravity,
    Integrator,
    Name,
    Orientation,
    Polygon,
    Position,
    Render,
    RigidRotation,
    WallBounce,
    World,
    forces,
    rigid_body,
)
from newtonia_plugins.buoyancy import Buoyancy, WaterDrag

TOPIC = "Motion and forces"
G = 9.81
WEDGE = Polygon([(-0.45, -0.2), (0.45, -0.2), (0, 0.4)])
SHAPES = {  # each with its area in m², and its density in kg/m³ for a length of 1 m
    "cork": (Cylinder(0.3, 0), math.pi * 0.3**2, 240, "yellow"),
    "log": (Box(0.6, 0.6), 0.6 * 0.6, 500, "orange"),
    "plank": (Box(1.1, 0.2), 1.1 * 0.2, 700, "green"),
    "ice": (WEDGE, 0.9 * 0.6 / 2, 917, "pink"),
}


def build(density: float = 1000.0) -> World:
    """`density` is the liquid's."""
    render = Render(
        "Floating shapes",
        "The share under water is the ratio of the densities. A square log floats corner down.",
        region=(-0.2, 6.2, -1.7, 1.6),
    )
    water = Buoyancy(density)
    tank = WallBounce(left=0, right=6, bottom=-1.5, restitution=0), Collision(0)
    systems = Gravity(field=(0, -G)), water, WaterDrag(), *tank
    world = World(*systems, RigidRotation(), Integrator(), render)

    def under_water(body: Entity, volume: float, own_density: float) -> str:
        displaced = forces(body)[water][1] / (water.density * G)
        return f"{displaced / volume:.1%}; textbook {min(own_density / water.density, 1):.1%}"

    for k, (name, (shape, area, own, color)) in enumerate(SHAPES.items()):
        start = Position(0.75 + 1.5 * k, 0.7), Orientation(degrees=75)
        body = world.spawn(*start, *rigid_body(shape, density=own), Name(name), Color(color))
        render.readout(name, partial(under_water, body, area, own))
    render.slider(water, "density", 200, 2000, "liquid's density (kg/m³)")
    return world
