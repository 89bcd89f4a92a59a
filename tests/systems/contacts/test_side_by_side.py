"""Rough crates side by side. Friction between them could pass on weight, but none is needed."""

import pytest

from newtonia import (
    Box,
    Collision,
    Friction,
    Gravity,
    Incline,
    Integrator,
    Material,
    Position,
    Push,
    Pushes,
    RigidRotation,
    WallBounce,
    World,
    forces,
    resting_on,
    rigid_body,
)

G = 9.81


def rough_world(*systems):
    gravity = Gravity(field=(0, -G))
    return World(gravity, Collision(), Friction(0.25), RigidRotation(), Integrator(), *systems)


@pytest.mark.parametrize("depth", [None, 0.6])
@pytest.mark.parametrize("masses", [(30, 10), (10, 30), (5, 20, 1), (1, 100)], ids=str)
def test_a_push_is_shared_by_mass(masses, depth):
    world = rough_world(WallBounce(bottom=0), Pushes())
    crates = [
        world.spawn(Position(k, 0.25 - 0.03 * k), *rigid_body(Box(1, 0.5 - 0.06 * k, depth), mass))
        for k, mass in enumerate(masses)
    ]
    world.spawn(Push(crates[0], (5 * sum(masses), 0)))
    world.run(1)
    assert forces(crates[1])[crates[0]][0] == pytest.approx(5 * sum(masses[1:]), rel=1e-6)
    assert forces(crates[1]).normal[1] == pytest.approx(masses[1] * G, rel=1e-5)


def test_a_smoother_block_presses_on_a_rougher_one_down_a_slope():
    world, box = rough_world(), Box(0.5, 0.3)
    ramp = world.spawn(Incline(degrees=35, length=10))
    lower = world.spawn(*resting_on(ramp, box, 8), *rigid_body(box, 4), Material(friction=0.4))
    upper = world.spawn(*resting_on(ramp, box, 8.5), *rigid_body(box, 2), Material(friction=0.1))
    world.run(0.5)
    size = 4 * 2 / (4 + 2) * (0.4 - 0.1) * Push.polar(G, degrees=35)[0]
    assert forces(upper)[lower] == pytest.approx(Push.polar(size, degrees=35), rel=1e-5)
