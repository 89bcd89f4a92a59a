"""A force that flips back and forth sticks, as dry friction does."""

import math

import attrs
import numpy as np
import pytest

from builders import bits
from newtonia import (
    AngularVelocity,
    Force,
    Gravity,
    Inertia,
    Integrator,
    Joints,
    Mass,
    Position,
    Radius,
    Rate,
    RigidRotation,
    Rod,
    SimulationError,
    Spring,
    Springs,
    Velocity,
    WallBounce,
    World,
    compiled,
    component,
    energy,
)


def by_sign(v):
    return np.sign(v)


def by_direction(v):
    return v / np.maximum(np.linalg.norm(v, axis=1, keepdims=True), 1e-300)


def by_test(v):
    return np.where(v > 0, 1.0, -1.0) * (1, 0, 0)


@attrs.define
class Dry(Force):
    """3 N against the slip over a belt."""

    way: object = by_sign
    belt: float = 0.0
    dissipative = True

    def force(self, bodies, time):
        return -3 * self.way(bodies.velocity - (self.belt, 0, 0))


class CompiledDry(Force):
    dissipative = True

    @compiled
    def force(self, bodies, time):
        return -3 * np.sign(bodies.velocity)


@attrs.define
class Pull(Force):
    direction: tuple

    def force(self, bodies, time):
        return time * np.array([self.direction])


def block(world, speed, mass=1.0, x=0.0):
    return world.spawn(Position(x, 0), Velocity(speed, 0), Mass(mass))


@pytest.mark.parametrize(
    "dry", [Dry(), Dry(by_direction), Dry(by_test), CompiledDry()], ids=range(4)
)
def test_a_block_stops_and_stays(dry):
    world = World(dry, Integrator())
    body = block(world, 2)
    world.run(60)
    assert body[Position].x == pytest.approx(4 / 6, abs=1e-8)
    assert (energy(world).dissipated, energy(world).error) == pytest.approx((2, 0), abs=1e-9)


@pytest.mark.parametrize(("way", "direction"), [(by_sign, (1, 0)), (by_direction, (0.6, 0.8))])
def test_a_growing_pull_breaks_it_away_on_time(way, direction):
    world = World(Dry(way), Pull(direction), Integrator())
    body = block(world, 0)
    world.run(2.99)
    assert body[Velocity].speed < 1e-8
    world.run(1.01)
    assert body[Velocity].vector[:2] == pytest.approx(0.5 * np.array(direction), abs=1e-6)


def test_a_spring_loses_equal_steps_of_amplitude_and_then_sticks():
    world = World(Dry(), Springs(), Integrator())
    body = block(world, 0, x=3.0)
    world.spawn(Spring(body, (0, 0), 20, rest_length=2))
    world.run(10)
    assert body[Position].x == pytest.approx(2 - (1 - 3 * 0.3), abs=1e-7)


def test_each_of_many_blocks_stops_in_its_own_place():
    world = World(Dry(), Integrator())
    speeds, masses = np.linspace(0.1, 3, 12), np.linspace(2, 1, 12)
    for speed, mass in zip(speeds, masses, strict=True):
        block(world, speed, mass)
    world.run(3)
    assert world.array(Position)[:, 0] == pytest.approx(masses * speeds**2 / 6, abs=1e-8)


def test_it_sticks_along_x_while_it_falls():
    world = World(Dry(by_test), Gravity(field=(1, -10)), Integrator())
    body = block(world, 1)
    world.run(2)
    assert body[Position].vector == pytest.approx((0.25, -20, 0), abs=1e-7)


def test_a_belt_carries_a_block_against_a_steady_pull():
    world = World(Dry(belt=1.5), Gravity(field=(-1, 0)), Integrator())
    body = block(world, 0)
    world.run(2)
    assert body[Position].x == pytest.approx(3 - 1.5**2 / 4, abs=1e-7)
    assert abs(energy(world).error) < 1e-7


def test_two_blocks_that_rub_go_on_together():
    class Rubbing(Force):
        dissipative = True

        def force(self, bodies, time):
            drag = 3 * np.sign(bodies.velocity[0] - bodies.velocity[1])
            return np.array([-drag, drag + np.array([2, 0, 0])])

    world = World(Rubbing(), Integrator())
    block(world, 2)
    block(world, 0, mass=3)
    world.run(3)
    assert world.array(Velocity)[:, 0] == pytest.approx((2 + 2 * 3) / 4, abs=1e-6)


def test_a_wheel_stops_in_its_bearing():
    class Bearing(Force):
        dissipative = True

        def torque(self, bodies, time):
            return -0.5 * np.sign(bodies.angular_velocity)

    world = World(Bearing(), RigidRotation(), Integrator())
    wheel = world.spawn(Position(0, 0), Inertia(0.1), AngularVelocity(4))
    world.run(2)
    assert abs(wheel[AngularVelocity].z) < 1e-8
    assert energy(world).dissipated == pytest.approx(0.8, rel=1e-8)


def test_a_pendulum_sticks_off_the_vertical():
    world = World(Dry(by_direction), Gravity(field=(0, -10)), Joints(), Integrator())
    bob = world.spawn(Position(math.sin(0.5), -math.cos(0.5)), Velocity(0, 0), Mass(1))
    world.spawn(Rod(bob, (0, 0)))
    world.run(5)
    angle = math.asin(bob[Position].x)
    assert 10 * (math.cos(angle) - math.cos(0.5)) == pytest.approx(3 * (0.5 - angle), abs=1e-7)
    assert bob[Velocity].speed < 1e-8 < angle


def test_a_ball_sticks_on_a_floor():
    floor = WallBounce(bottom=-0.1, restitution=0)
    world = World(Dry(by_test), Gravity(field=(1, -10)), floor, Integrator())
    ball = world.spawn(Position(0, 0), Velocity(1, 0), Mass(1), Radius(0.1))
    world.run(2)
    assert ball[Position].x == pytest.approx(0.25, abs=1e-7)


@component
class Room:
    temperature: float
    burnt: float = 0.0


def test_a_thermostat_holds_its_temperature_and_burns_what_leaks():
    class Heater(Rate):
        requires = (Room,)

        def rate(self, bodies, time):
            heat = 5.0 * (bodies.room.temperature < 20)
            return {Room: {"temperature": heat - 1, "burnt": heat}}

    world = World(Heater(), Integrator())
    room = world.spawn(Room(16))
    world.run(3)
    assert (room[Room].temperature, room[Room].burnt) == pytest.approx((20, 7), abs=1e-7)


def test_a_copy_sticks_with_the_same_bits():
    world = World(Dry(), Pull((1, 0)), Integrator())
    block(world, 1)
    world.run(1)
    twin = world.copy()
    world.run(3)
    twin.run(3)
    assert bits(twin) == bits(world)


def test_a_jump_that_moves_is_refused_for_what_it_is():
    class BangBang(Force):
        def force(self, bodies, time):
            return -np.sign(bodies.position + bodies.velocity)

    world = World(BangBang(), Integrator())
    block(world, 0, x=0.1)
    with pytest.raises(SimulationError, match=r"jumps back and forth.*tanh"):
        world.run(3)


def test_a_spring_that_is_too_stiff_is_blamed_for_what_it_is():
    world = World(Springs(), Integrator(), dt=1)
    world.spawn(Spring(block(world, 1, x=1.0), (0, 0), 1e14))
    with pytest.raises(SimulationError, match="vibrates or circles so quickly"):
        world.run(1)
