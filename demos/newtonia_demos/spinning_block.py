"""A block with three different moments tumbles, under four schemes that can be compared."""

import math
from functools import partial

from newtonia import (
    AngularVelocity,
    Box,
    Color,
    Inertia,
    Position,
    Render,
    RigidRotation,
    World,
    angular_momentum,
    energy,
)

TOPIC = "Spinning"
SCHEMES = {
    "Euler's equation": ("euler", False),
    "momentum": ("momentum", False),
    "momentum, corrected": ("momentum", True),
    "exact": ("auto", False),
}


def build(method: str = "auto", correct_energy: bool = False, spin: float = 4.0) -> World:
    rotation = RigidRotation(method, correct_energy)
    render = Render(
        "A tumbling block",
        "Spun about its middle axis, it flips over and over. "
        "In the window, keys 1 to 4 change the scheme: "
        "watch which keep the energy, and which the angular momentum.",
        region=(-1.3, 1.3, -1.3, 1.3, -1.3, 1.3),
        camera="3d",
        energy=True,
    )
    world = World(rotation, render, dt=1 / 120)
    sides = 3.0, 1.8, 0.6
    world.spawn(
        Position(0, 0),
        Box(*sides),
        Inertia.box(1, *sides),
        AngularVelocity(0.02 * spin, spin, 0),
        Color("orange"),
    )

    def choose(name: str) -> None:
        rotation.method, rotation.correct_energy = SCHEMES[name]

    for number, name in enumerate(SCHEMES, start=1):
        render.key(str(number), partial(choose, name), name)
    render.readout("Scheme", lambda: rotation.method + ", corrected" * rotation.correct_energy)
    render.plot("½ L·ω (J)", lambda: energy(world).total, limits=(0, 2 * energy(world).total))
    start = math.hypot(*angular_momentum(world))
    render.plot(
        "Angular momentum (J s)",
        lambda: math.hypot(*angular_momentum(world)),
        limits=(0, 2 * start),
    )
    return world
