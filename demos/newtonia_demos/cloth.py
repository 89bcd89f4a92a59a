"""A cloth of threads that tear, under a weight that hangs from its hem."""

from itertools import product
from typing import Any

import numpy as np

import newtonia as nt

TOPIC = "Pendulums and machines"
SPACING, KNOT = 0.1, 0.01  # in metres and kilograms


@nt.component
class Thread(nt.Link):
    stiffness: float
    rest: float


class Threads(nt.LinkForce):
    """A thread pulls as a spring does, but cannot push."""

    requires = (Thread,)

    @nt.compiled
    def tension(self, links: Any, time: float) -> Any:
        return links.thread.stiffness * np.maximum(links.length - links.thread.rest, 0.0)

    @nt.compiled
    def potential(self, links: Any, time: float) -> Any:
        return links.thread.stiffness * np.maximum(links.length - links.thread.rest, 0.0) ** 2 / 2


def build(columns: int = 17, rows: int = 11, strength: float = 4.0) -> nt.World:
    """Each thread tears at the tension `strength`, in newtons."""
    render = nt.Render(
        title="A cloth tears",
        caption="Drag a knot to tear it further. Each thread parts at its own instant.",
        region=(-0.3, SPACING * columns + 0.2, -SPACING * rows - 0.6, 0.1),
        energy=True,
    )
    forces = nt.Gravity(field=(0, -9.81)), nt.Drag(linear=0.02), Threads()
    world = nt.World(*forces, nt.Integrator("verlet"), render, dt=1 / 1200)
    knots = {}
    for x, y in product(range(columns), range(rows)):
        place = nt.Position(SPACING * x, -SPACING * y)
        motion = nt.Velocity(0, 0) if y else nt.Fixed()
        knots[x, y] = world.spawn(place, motion, nt.Mass(KNOT), nt.Radius(0.01), nt.Color("sky"))
    for (x, y), knot in knots.items():
        for other in (knots.get((x - 1, y)), knots.get((x, y - 1))):
            if other and y:
                world.spawn(Thread(knot, other, 300, SPACING), nt.Breakable(strength))
    weight = knots[columns // 3, rows - 1]
    world.assign({nt.Mass: 0.4, nt.Radius: 0.05, nt.Color: nt.Color("orange")}, to=[weight])
    threads = len(world.query(Thread))
    render.readout("Threads torn", lambda: threads - len(world.query(Thread)))
    return world
