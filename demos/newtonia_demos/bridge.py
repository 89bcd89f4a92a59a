"""A truss bridge carries a tank that fills with water, until one of its bars gives way."""

from itertools import pairwise
from typing import Any

import attrs
import numpy as np

from newtonia import (
    Box,
    Breakable,
    Color,
    Friction,
    Gravity,
    Integrator,
    Joints,
    Mass,
    Pivot,
    Position,
    Radius,
    Rate,
    Render,
    Rod,
    Rope,
    Slider,
    Velocity,
    WallBounce,
    World,
    component,
)

TOPIC = "Pendulums and machines"
G, BAY, HEIGHT, JOINT, FULL = 9.81, 3.0, 2.0, 20.0, 3000.0


@component
class Tank:
    inflow: float  # kg/s


@attrs.define
class Filling(Rate):
    requires = (Tank, Mass)

    def rate(self, bodies: Any, time: float) -> Any:
        return {Mass: np.where((bodies.mass < FULL) & (bodies.position[:, 1] > -3), bodies.tank, 0)}


def build(strength: float = 20_000.0, inflow: float = 200.0) -> World:
    """Each bar breaks at `strength` newtons, and the tank gains `inflow` kilograms a second."""
    render = Render(
        "A truss bridge",
        "Red bars are pulled and blue ones pushed. The middle of the top bears the most.",
        region=(-1, 13, -5.3, 3),
    )
    ground = WallBounce(bottom=-5, restitution=0), Friction(0.5)
    world = World(
        Gravity(field=(0, -G)), *ground, Joints(), Filling(), Integrator(), render, dt=1 / 60
    )
    joint = Velocity(0, 0), Mass(JOINT), Radius(0.12), Color("gray")
    deck = [world.spawn(Position(BAY * k, 0), *joint) for k in range(5)]
    top = [world.spawn(Position(BAY * (k + 0.5), HEIGHT), *joint) for k in range(4)]
    world.spawn(Pivot(deck[0], at=(0, 0)))
    world.spawn(Slider(deck[-1], axis=(1, 0), limits=(-1, 0.3)))
    pairs = [
        *pairwise(top),
        *pairwise(deck),
        *zip(top, deck[:-1], strict=True),
        *zip(top, deck[1:], strict=True),
    ]
    bars = [world.spawn(Rod(a, b), Breakable(strength)) for a, b in pairs]
    looks = Box(1.2, 1.2), Color("sky")
    tank = world.spawn(Position(2 * BAY, -2), Velocity(0, 0), Mass(100), Tank(inflow), *looks)
    world.spawn(Rope(tank, deck[2]))

    def textbook() -> float:
        """The method of sections: the bending moment at the middle, over the height."""
        return (tank[Mass].value + 4 * JOINT) * G * BAY / HEIGHT

    def push() -> float:
        return -bars[1][Rod].tension if bars[1].alive else 0.0

    render.plot("Push in the top bar (kN)", lambda: push() / 1000, limits=(0, strength / 900))
    render.readout("Push in the top bar (N)", lambda: round(push()) if bars[1].alive else "broken")
    render.readout("Moment / height (N)", lambda: round(textbook()))
    render.readout("Tank (kg)", lambda: round(tank[Mass].value))
    return world
