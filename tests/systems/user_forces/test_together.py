"""A component, a force, a pair force and a rule from one script, among the built-in systems."""

import attrs
import numpy as np
import pytest
from pytest import approx

from newtonia import (
    Force,
    Integrator,
    Joints,
    Mass,
    PairForce,
    Position,
    Radius,
    Rod,
    System,
    Velocity,
    WallBounce,
    World,
    component,
    energy,
    load,
    save,
)


@component
class Pith:
    value: float


@attrs.define
class Plates(Force):
    strength: float
    requires = (Pith,)

    def force(self, bodies, time):
        return np.outer(bodies.pith, (0, -self.strength))

    def potential(self, bodies, time):
        return self.strength * bodies.pith * bodies.position[:, 1]


class Repulsion(PairForce):
    requires = (Pith,)
    cutoff = None

    def force(self, a, b, r):
        return a.pith * b.pith / r**2

    def potential(self, a, b, r):
        return a.pith * b.pith / r


class Sink(System):
    def process(self, dt):
        for entity, position in self.world.query(Position):
            if position.y < -3:
                entity.destroy()


def test_charged_balls_hang_apart_at_the_angle_that_balances_them():
    # At 30° on rods of length 1 they are 1 apart, and tan 30° = 1 / strength.
    world = World(Plates(np.sqrt(3)), Repulsion(), Joints(), Integrator())
    for x in (-0.5, 0.5):
        ball = world.spawn(Position(x, -np.sqrt(0.75)), Velocity(0, 0), Mass(1), Pith(1))
        rod = world.spawn(Rod(ball, (0, 0)))
    world.run(2)
    assert ball[Position].x == approx(0.5, abs=1e-10)
    assert rod[Rod].tension == approx(2)


def test_a_plugins_force_brings_a_ball_to_rest_on_a_wall():
    world = World(Plates(10), WallBounce(bottom=0, restitution=0.5), Integrator())
    ball = world.spawn(Position(0, 1.1), Velocity(0, 0), Mass(1), Radius(0.1), Pith(1))
    world.run(3)
    assert (ball[Position].y, ball[Velocity].y) == approx((0.1, 0), abs=1e-9)
    assert energy(world).dissipated == approx(10)


@pytest.mark.parametrize("method", ["auto", "radau"])
def test_bodies_may_go_and_a_snapshot_continues_bit_for_bit(method, tmp_path):
    world = World(Plates(2), Repulsion(), Sink(), Integrator(method))
    places = [(0, -2), (1, 0), (2, 9), (0, 12)]
    world.spawn_many({Position: places, Velocity: (0, 0), Mass: 1, Pith: 1})
    world.run(1.25)
    save(world, tmp_path / "half.newtonia")
    resumed = load(tmp_path / "half.newtonia")
    for each in (world, resumed):
        each.run(1)
    assert len(world.query(Pith)) == 2
    assert (resumed.array(Position) == world.array(Position)).all()
    assert abs(energy(world).error) < 1e-9
