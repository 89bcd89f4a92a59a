"""A mover crosses four metres in a set time, and stops exactly on its mark."""

from typing import Any

import attrs

from newtonia import (
    Color,
    Integrator,
    Name,
    Position,
    Radius,
    Render,
    System,
    Trail,
    Units,
    Velocity,
    World,
)

TOPIC = "Motion and forces"
CENTIMETRES = Units(length=0.01)


@attrs.define
class Mark(System):
    """A rule that stops whatever has reached x, and draws the line there."""

    x: float

    def process(self, dt: float) -> None:
        for _, position, velocity in self.world.query(Position, Velocity):
            if position.x >= self.x and velocity.x > 0:
                position.x, velocity.x = self.x, 0

    def draw(self, canvas: Any) -> None:
        for x, label, color in ((0, "start", "gray"), (self.x, "mark", "orange")):
            canvas.line([(x, -self.x / 8), (x, self.x / 8)], color, width=3, dashed=True)
            canvas.text((x, self.x / 6.5), label, color, size=17)


def build(distance: float = 400.0, duration: float = 4.0) -> World:
    render = Render(
        "A straight line",
        "With no force on it, a body covers equal distances in equal times.",
        region=(-0.05 * distance, 1.2 * distance, -0.2 * distance, 0.2 * distance),
        speed=1,
        velocities=True,
    )
    world = World(Integrator(), Mark(distance), render, units=CENTIMETRES)
    mover = world.spawn(
        Name("mover"),
        Position(0, 0),
        Velocity(distance / duration, 0),
        Radius(distance / 30),
        Color("sky"),
        Trail(),
    )
    render.plot("Position (cm)", lambda: mover[Position].x, limits=(0, 1.1 * distance))
    render.plot(
        "Velocity (cm/s)", lambda: mover[Velocity].x, limits=(0, 1.25 * distance / duration)
    )
    return world
