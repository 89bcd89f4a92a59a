"""A ship orbits a tiny planet, and has the engines to land on its moon."""

import math
from functools import partial
from typing import Any

import attrs

from newtonia import (
    Collision,
    Color,
    Entity,
    Fixed,
    Friction,
    Gravity,
    Integrator,
    Mass,
    Name,
    Position,
    Radius,
    Render,
    System,
    Trail,
    Units,
    Velocity,
    World,
    in_orbit,
    orbit,
)

TOPIC = "Orbits"
UNITS = Units(length=1000, time=2500, G=1)  # an asteroid 900 m across, and a ship of 2.4 tonnes
CM_PER_S = 100 * UNITS.length / UNITS.time  # in the unit of speed
DIRECTIONS = {"left": (-1, 0), "right": (1, 0), "up": (0, 1), "down": (0, -1)}
SAFE_SPEED, ON_GROUND = 0.1, 1e-4


def height(ship: Entity, below: Entity) -> float:
    distance = math.dist(ship[Position].vector, below[Position].vector)
    return max(0.0, distance - below[Radius].value - ship[Radius].value)


def speed(ship: Entity, below: Entity) -> float:
    ground = below[Velocity].vector if Velocity in below else (0, 0, 0)
    return math.dist(ship[Velocity].vector, ground)


@attrs.define
class Touchdown(System):
    """Tells a landing from a crash, by the speed at which the ship meets the ground."""

    ship: Entity
    state: str = "flying"
    _arrival: float = 0.0  # that speed, as foreseen from the last moment of flight

    def process(self, dt: float) -> None:
        if self.state == "crashed" or not self.ship.alive:
            return
        grounds = [body for body, *_ in self.world.query(Radius, Mass) if body is not self.ship]
        below = min(grounds, key=partial(height, self.ship))
        if (above := height(self.ship, below)) > ON_GROUND:
            g = below[Mass].value / (below[Radius].value + self.ship[Radius].value) ** 2
            self.state = "flying"
            self._arrival = math.sqrt(speed(self.ship, below) ** 2 + 2 * g * above)
        elif self.state == "flying":
            self.state = "landed" if self._arrival < SAFE_SPEED else "crashed"
            if self.state == "crashed":
                self.ship[Color] = Color("red")

    def draw(self, canvas: Any) -> None:
        if self.state != "flying" and self.ship.alive:
            place, (_, _, bottom, top) = self.ship[Position], canvas.region
            text = f"{self.state.capitalize()} at {self._arrival * CM_PER_S:.1f} cm/s"
            color = "green" if self.state == "landed" else "red"
            canvas.text((place.x, place.y + (top - bottom) / 6), text, color, size=30)


def build(thrust: float = 0.7) -> World:
    """`thrust` is the engine's acceleration. On the moon's surface, gravity is 0.5."""
    world = World(Gravity(G=1), Collision(restitution=0), Friction(1), Integrator(), units=UNITS)
    planet = world.spawn(
        Name("Planet"), Position(0, 0), Mass(1), Fixed(), Radius(0.45), Color("blue")
    )
    looks = Name("Moon"), Radius(0.2), Color("gray")
    world.spawn(*in_orbit(planet, 4, true_anomaly=2), Mass(0.02), *looks)
    looks = Name("Ship"), Radius(0.03), Color("orange")
    ship = world.spawn(*in_orbit(planet, 1), Mass(1e-9), Trail(3), *looks)
    touchdown = world.add(Touchdown(ship))

    def burn(x: float, y: float, dt: float) -> None:
        if touchdown.state != "crashed":
            impulse = ship[Mass].value * thrust * dt
            ship.apply_impulse((x * impulse, y * impulse))

    render = world.add(
        Render(
            title="Lander",
            caption=f"A ship lands safely at under {SAFE_SPEED * CM_PER_S:g} cm/s. "
            "In the window, burn forwards until your orbit meets the moon.",
            region=(-4.3, 4.3, -4.3, 4.3),
            speed=0.6,
            orbits=True,
        )
    )
    for key, direction in DIRECTIONS.items():
        render.key(key, partial(burn, *direction), f"push {key}", held=True)
    render.readout("Ship", lambda: touchdown.state)
    render.readout("Orbiting", lambda: orbit(ship).primary[Name].text)
    render.readout("Height (m)", lambda: round(UNITS.length * height(ship, orbit(ship).primary), 1))
    render.readout("Speed (cm/s)", lambda: round(CM_PER_S * speed(ship, orbit(ship).primary), 2))
    return world
