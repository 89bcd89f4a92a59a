"""Scenes, systems and readings that the tests of several folders share."""

import attrs

from newtonia import Fixed, Force, Gravity, Integrator, Mass, Position, System, Velocity, World
from newtonia.core.world.access import simulation_of
from newtonia.systems.islands.assembly import Assembly


@attrs.define
class Jostle(System):
    """A rule that draws from the world's generator, and counts its steps."""

    steps: int = 0

    def process(self, dt):
        self.steps += 1
        for _, velocity in self.world.query(Velocity):
            velocity.x += self.world.rng.normal() * dt


@attrs.define
class Well(Force):
    """The harmonic well U = ½ k r²."""

    k: float

    def force(self, bodies, time):
        return -self.k * bodies.position

    def potential(self, bodies, time):
        return self.k * (bodies.position**2).sum(axis=1) / 2


def one_body(*systems, x=1.0, v=0.0, mass=1.0, **options):
    """A world, and its one body on the x axis."""
    world = World(*systems, **options)
    return world, world.spawn(Position(x, 0), Velocity(v, 0), Mass(mass))


def star(*systems, method="auto", G=1.0, mass=1.0, **options):
    """A world with mutual gravity, and its fixed star at the origin."""
    world = World(Gravity(G=G), Integrator(method), *systems, **options)
    return world, world.spawn(Position(0, 0), Mass(mass), Fixed())


def bits(world):
    """Equal for two worlds only if their time and motion agree exactly."""
    return world.time, world.array(Position).tobytes(), world.array(Velocity).tobytes()


def solver_of(world):
    """The record that the kernels of contacts and joints share."""
    return simulation_of(world).engine.ready().shared(Assembly).solver


def is_approximate(world):
    """Whether it says that it is, or has been."""
    return "Approximate" in world.describe()
