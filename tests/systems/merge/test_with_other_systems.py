"""Merge and Radau beside joints and walls."""

import math

import numpy as np
import pytest

from newtonia import (
    AngularVelocity,
    Collision,
    Gravity,
    Impact,
    Inertia,
    Integrator,
    Joints,
    Mass,
    Merge,
    Pivot,
    Position,
    Radius,
    RigidRotation,
    Rod,
    SceneError,
    Spring,
    Springs,
    Velocity,
    WallBounce,
    World,
    energy,
)

DOWN = (0, -9.81)


@pytest.mark.parametrize("bullet_mass, bob_mass, speed", [(0.01, 2, 300), (2, 0.01, 1.5)])
def test_the_ballistic_pendulum(bullet_mass, bob_mass, speed):
    world = World(Gravity(field=DOWN), Joints(), Merge(), Integrator())
    bob = world.spawn(Position(0, 0), Velocity(0, 0), Mass(bob_mass), Radius(0.05))
    rod = world.spawn(Rod(bob, (0, 1)))
    world.spawn(Position(-0.0551, 0), Velocity(speed, 0), Mass(bullet_mass), Radius(0.005))
    world.run(0.1)
    survivor = rod[Rod].a
    assert world.run(2, until=lambda: survivor[Velocity].y < 0)
    assert survivor[Position].y == pytest.approx((3 / 2.01) ** 2 / (2 * 9.81), rel=1e-6)
    assert math.dist(survivor[Position].vector, (0, 1, 0)) == pytest.approx(1, abs=1e-12)
    assert energy(world).dissipated == pytest.approx(0.5 * 0.02 / 2.01 * speed**2, rel=1e-4)
    assert abs(energy(world).error) < 1e-9


def test_putty_that_hits_a_hinged_disc_keeps_the_angular_momentum_about_the_hinge():
    world = World(Joints(), RigidRotation(), Merge(), Integrator())
    disc = world.spawn(Position(0, 0), Velocity(0, 0), Mass(4), Radius(0.9), Inertia.disc(4, 0.9))
    world.spawn(Pivot(disc, at=(0, 0)))
    world.spawn(Position(-3, -0.6), Velocity(5, 0), Mass(1), Radius(0.1))
    world.run(1)
    assert disc[AngularVelocity].z == pytest.approx(3 / (1.62 + 1), rel=1e-9)
    assert math.hypot(*disc[Position].vector) == pytest.approx(0.2)
    assert abs(energy(world).error) < 1e-9


def test_a_ball_merges_just_after_a_bounce_in_the_same_step():
    world = World(WallBounce(right=1), Merge(), Integrator(), dt=1)
    world.spawn(Position(0, 0), Velocity(10, 10), Mass(1), Radius(0.1))
    target = world.spawn(Position(0, 1.8), Velocity(0, 0), Mass(3), Radius(0.1))
    impacts = []
    world.on(Impact, impacts.append)
    world.step()
    assert [impact.time for impact in impacts] == pytest.approx([0.09, 0.18 - 0.02 / 2**0.5])
    assert target[Velocity].vector == pytest.approx([-2.5, 2.5, 0])


@pytest.mark.parametrize("restitution", [1, 0.5])
def test_merging_balls_stay_in_their_box_with_a_closed_account(restitution):
    walls = WallBounce(left=0, right=4, bottom=0, top=4, restitution=restitution)
    world, rng = World(Gravity(field=DOWN), walls, Merge(), Integrator()), np.random.default_rng(3)
    places, motions = rng.uniform(0.5, 3.5, (30, 2)), rng.normal(0, 3, (30, 2))
    world.spawn_many({Position: places, Velocity: motions, Mass: 1, Radius: 0.08})
    for _ in range(20):
        world.run(0.25)
        place, radius = world.arrays(Position, Radius)
        assert (np.abs(place[:, :2] - 2).max(axis=1) + radius < 2 + 1e-3).all()
    assert len(radius) < 10 and world.array(Mass).sum() == 30
    assert abs(energy(world).error) < 1e-6 * energy(world).dissipated


def test_bodies_cannot_both_merge_and_collide():
    with pytest.raises(SceneError, match="Collision or Merge"):
        World(Merge(), Collision(), Integrator()).step()


def test_radau_swings_a_pendulum():
    world = World(Gravity(field=DOWN), Joints(), Integrator("radau"))
    bob = world.spawn(Position(1, 0), Velocity(0, 0), Mass(1))
    world.spawn(Rod(bob, (0, 0)))
    world.run(3, until=lambda: bob[Position].x < 0)
    assert 4 * world.time == pytest.approx(2.367842, rel=1e-6)
    assert abs(energy(world).error) < 1e-11


def test_radau_starts_afresh_after_each_bounce():
    """Two thirds of a swing pass between bounces."""
    world = World(Springs(), WallBounce(right=0.5), Integrator("radau"))
    bob = world.spawn(Position(-1, 0), Velocity(0, 0), Mass(1))
    world.spawn(Spring(bob, (0, 0), stiffness=1, rest_length=0))
    world.run(5 * 4 * math.pi / 3)
    assert [bob[Position].x, bob[Velocity].x] == pytest.approx([-1, 0], abs=1e-9)
