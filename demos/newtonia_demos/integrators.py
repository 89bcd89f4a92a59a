"""One orbit under Euler, symplectic Euler, Verlet and RK4, with their energies."""

from functools import partial

import attrs

from newtonia import (
    ASTRONOMICAL,
    Color,
    Entity,
    Fixed,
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
    component,
    energy,
)

TOPIC = "Orbits"
UNITS = Units(ASTRONOMICAL.length, ASTRONOMICAL.mass, G=1)  # the au and the Sun; 58 days
COLORS = {"euler": "red", "symplectic-euler": "orange", "verlet": "green", "rk4": "sky"}


@component
class Stepped:
    """A planet that is moved by a method of its own, and its velocity."""

    method: str
    vx: float
    vy: float


def alone(planet: Entity, dt: float | None = None) -> tuple[World, Entity]:
    """A world has one Integrator, so each planet takes its steps in a world of its own."""
    stepped = planet[Stepped]
    world = World(Gravity(G=1), Integrator(stepped.method), dt=dt)
    world.spawn(Position(0, 0), Mass(1), Fixed())
    return world, world.spawn(planet[Position], Velocity(stepped.vx, stepped.vy), Mass(1))


@attrs.define
class StepEach(System):
    def process(self, dt: float) -> None:
        for planet, stepped in self.world.query(Stepped):
            world, twin = alone(planet, dt)
            world.step()
            planet[Position] = twin[Position]
            stepped.vx, stepped.vy = twin[Velocity].x, twin[Velocity].y


def build(dt: float = 0.05, speed: float = 1.15) -> World:
    world = World(Gravity(G=1), Integrator(), StepEach(), dt=dt, units=UNITS)
    world.spawn(Position(0, 0), Mass(1), Fixed(), Radius(0.12), Color("yellow"))
    planets = {
        method: world.spawn(
            Name(method),
            Position(1, 0),
            Stepped(method, 0, speed),
            Radius(0.05),
            Color(color),
            Trail(25),
        )
        for method, color in COLORS.items()
    }
    start = energy(alone(planets["euler"])[0]).total

    def error(planet: Entity) -> float:
        return energy(alone(planet)[0]).total / start - 1

    render = world.add(
        Render(
            title="Four ways to take a step",
            caption="Euler's energy runs away. That of the two symplectic methods only wobbles.",
            region=(-3.6, 1.6, -2.2, 2.2),
            speed=2,
        )
    )
    errors = {method: partial(error, planet) for method, planet in planets.items()}
    render.plot("Relative error of the energy", errors, log=True)
    return world
