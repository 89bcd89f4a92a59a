"""A link breaks at the very peak of its load, and supports share a load as stiff springs would."""

import math

import pytest

from newtonia import (
    Box,
    Breakable,
    Broken,
    Collision,
    Fixed,
    Friction,
    Gravity,
    Inertia,
    Integrator,
    Joints,
    Mass,
    Pivot,
    Position,
    Radius,
    RigidRotation,
    Rope,
    Spring,
    Springs,
    Velocity,
    World,
    energy,
    forces,
)


@pytest.mark.parametrize("margin", [-1e-6, 1e-6])
@pytest.mark.parametrize("size", [0.01, 0.7, 2])
@pytest.mark.parametrize("kind", [Rope, Spring])
def test_a_link_breaks_only_if_its_peak_passes_its_strength(kind, size, margin):
    world = World(Gravity(field=(0, -10)), Joints(), Springs(), Integrator(), dt=1 / 60)
    bob = world.spawn(
        Position(size, 0) if kind is Rope else Position(0, -1), Velocity(0, 0), Mass(1)
    )
    link, peak = (Rope(bob, (0, 0)), 30) if kind is Rope else (Spring(bob, (0, 0), 100 / size), 20)
    world.spawn(link, Breakable(force=(1 + margin) * peak))
    assert world.run(0.7 * math.sqrt(size), until=Broken) == (margin < 0)


def solid(world, shape, mass, x, y):
    return world.spawn(Position(x, y), Velocity(0, 0), Mass(mass), shape, Inertia.of(shape, mass))


def test_three_props_share_a_beam_in_a_straight_line():
    world = World(Gravity(field=(0, -10)), Collision(0), RigidRotation(), Integrator())
    props = [world.spawn(Position(x, -0.1), Radius(0.1), Fixed()) for x in (-1, 0, 1)]
    solid(world, Box(3, 0.2), 3, 0.2, 0.1)
    world.run(0.1)
    assert [-forces(prop)[Collision][1] for prop in props] == pytest.approx([7, 10, 13], rel=1e-6)


@pytest.mark.parametrize("axles", [(-1.5, 0, 1.5), (-1.6, -0.7, 0.6, 1.5)])
def test_no_wheel_of_a_lorry_slips_on_tiles(axles):
    field = 10 * math.sin(0.1), -10 * math.cos(0.1)
    systems = Collision(0), Friction(0.8), Joints(), RigidRotation(), Integrator()
    world = World(Gravity(field=field), *systems)
    for k in range(-4, 8):
        world.spawn(Position(0.9 * k, -0.1), Box(0.9, 0.2), Fixed())
    frame = solid(world, Box(3.6, 0.2), 200, 0.2, 0.7)
    for x in axles:
        wheel = world.spawn(
            Position(x, 0.4), Velocity(0, 0), Mass(10), Radius(0.4), Inertia.disc(10, 0.4)
        )
        world.spawn(Pivot(wheel, frame, at=(x, 0.4)))
    world.run(2)
    gain = field[0] * (200 + 10 * len(axles)) / (200 + 15 * len(axles))
    assert frame[Position].x - 0.2 == pytest.approx(2 * gain, rel=1e-8)
    assert energy(world).dissipated < 1e-8
