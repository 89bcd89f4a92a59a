"""Bodies and worlds for the tests of machines."""

from newtonia import (
    Gravity,
    Inertia,
    Integrator,
    Joints,
    Mass,
    Position,
    RigidRotation,
    Velocity,
    World,
    energy,
)
from textbook import approx, tiny

G = 9.81


def shop(*systems, g=0.0, method="auto", **options):
    """A world for joints, under gravity if g is given."""
    gravity = [Gravity(field=(0, -g))] if g else []
    return World(*gravity, Joints(), Integrator(method), RigidRotation(), *systems, **options)


def body(world, at=(0, 0), mass=1.0, *more, v=(0, 0)):
    return world.spawn(Position(*at), Velocity(*v), Mass(mass), *more)


def rotor(world, moment, *more, at=(0, 0), mass=1.0):
    return body(world, at, mass, Inertia(moment), *more)


def near(value, rel=1e-8):
    return approx(value, rel=rel, abs=rel)


def assert_account_closes(world, share=1e-8):
    found = energy(world)
    scale = found.kinetic + abs(found.potential) + found.dissipated + abs(found.supplied)
    assert abs(found.error) <= tiny(share) * scale, found
