"""Machines that cannot work say why, and leave the last good step in the world."""

import math

import numpy as np
import pytest

from newtonia import (
    Box,
    Breakable,
    Collision,
    Conveyor,
    Driven,
    Fixed,
    Gear,
    Hinge,
    Motor,
    Position,
    Radius,
    Rod,
    Rope,
    SceneError,
    SceneWarning,
    SimulationError,
    Slider,
    Velocity,
    WallBounce,
    energy,
)
from systems.machines.parts import G, body, near, rotor, shop


def fails(world, message, at, duration=3):
    with pytest.raises(SimulationError, match=message):
        world.run(duration)
    assert at - world.dt * 1.001 <= world.time <= at + 1e-9
    assert np.isfinite(world.array(Velocity)).all()
    assert abs(energy(world).error) < 1e-6


def geared(first, second):
    world = shop()
    motors = enumerate((first, second))
    axles = [world.spawn(Hinge(rotor(world, 1.0, at=(x, 0)), at=(x, 0)), m) for x, m in motors]
    world.spawn(Gear(*axles, -2))
    return world, axles


@pytest.mark.parametrize(("speed", "at"), [(-3, 0), (-2.001, 0), (lambda t: -2 - max(t - 1, 0), 1)])
def test_two_motors_that_fight(speed, at):
    fails(geared(Motor(speed=1), Motor(speed=speed))[0], "fights.*`limit`", at)


def test_two_motors_that_agree_share_the_load_and_a_limited_one_gives_way():
    world, axles = geared(Motor(speed=math.sin), Motor(speed=lambda t: -2 * math.sin(t)))
    world.run(2)
    assert axles[0][Motor].power + axles[1][Motor].power == near(5 * math.sin(2) * math.cos(2))
    world, axles = geared(Motor(speed=1), Motor(speed=5, limit=3))
    world.run(1)
    assert (axles[0][Motor].load, axles[1][Motor].load) == near((6, 3))


def test_a_motor_on_a_locked_linkage():
    world = shop()
    arm = rotor(world, 1.0, at=(1, 0))
    world.spawn(Hinge(arm, at=(0, 0)), Motor(speed=1))
    world.spawn(Rod(arm, (1, 1)))
    fails(world, "links lock it", 0)


@pytest.mark.parametrize("motor", [Motor(speed=2), Motor(position=lambda t: 4 * t * t)])
def test_a_motor_with_no_limit_that_runs_into_a_stop(motor):
    world = shop()
    world.spawn(Hinge(rotor(world, 1.0), at=(0, 0), limits=(-1, 1.0001)), motor)
    fails(world, "against a stop.*`limit`", 0.50005)


def test_a_motor_that_starts_at_a_stop_and_pushes_on_it():
    world = shop()
    world.spawn(Slider(body(world), axis=(1, 0), limits=(0, 1)), Motor(speed=lambda t: -t))
    fails(world, "against a stop", 0)


def test_a_motor_that_drives_a_box_into_a_wall():
    world = shop(WallBounce(right=1.51, restitution=0))
    world.spawn(Slider(body(world, (0, 0), 1.0, Box(1, 1)), axis=(1, 0)), Motor(speed=1))
    fails(world, "something solid", 1.01)


@pytest.mark.parametrize("restitution", [0, 0.5, 1])
def test_a_driven_press_that_crushes_a_ball(restitution):
    world = shop(WallBounce(right=2, restitution=restitution), Collision(restitution))
    world.spawn(Position(0, 0), Velocity(1, 0), Box(1, 1), Driven())
    body(world, (1, 0), 1.0, Radius(0.245))
    with pytest.raises(SimulationError, match="something solid"):
        world.run(3)
    assert 0.99 < world.time < 1.3


def test_a_rod_that_is_drawn_in_to_nothing():
    world = shop()
    world.spawn(Rod(body(world, (1.01, 0)), (0, 0)), Motor(speed=-1))
    fails(world, "no length at all", 1.01)


@pytest.mark.parametrize(("position", "at"), [(0.5, 0), (lambda t: 0.3 * (t > 1.01), 1.01)])
def test_a_position_that_is_not_where_the_link_is(position, at):
    world = shop()
    world.spawn(Hinge(rotor(world, 1.0), at=(0, 0)), Motor(position=position))
    fails(world, "must begin at the link's angle", at)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda t: math.sqrt(1.01 - t), "Motor.torque of entity 2 raised ValueError"),
        (lambda t: 1 if t < 1.01 else math.nan, "Motor.torque of entity 2 has no usable.*not nan"),
        (lambda t: 1 if t < 1.01 else None, "must be a number, not None"),
    ],
)
def test_a_function_that_fails(function, message):
    world = shop()
    world.spawn(Hinge(rotor(world, 1.0), at=(0, 0)), Motor(torque=function))
    fails(world, message, 1.01)


def test_a_driven_position_that_is_no_point():
    world = shop()
    world.spawn(Driven(math.sin))
    with pytest.raises(SimulationError, match=r"Driven.position of entity 1.*\(x, y\)"):
        world.step()


def test_a_function_that_is_random():
    world = shop()
    world.spawn(Hinge(rotor(world, 1.0), at=(0, 0)), Motor(torque=lambda t: world.rng.normal()))
    fails(world, "draw any random numbers beforehand", 0)


def test_parts_that_make_no_sense_are_refused_where_they_are_given():
    world = shop()
    wheel = rotor(world, 1.0)
    axle, rod = world.spawn(Hinge(wheel, at=(0, 0))), world.spawn(Rod(wheel, (1, 0)))
    for make, message in [
        (lambda: world.spawn(Gear(axle, rod, 2)), "entity 3 is neither"),
        (lambda: world.spawn(Gear(wheel, axle, 2)), "entity 1 is neither"),
        (lambda: Gear(axle[Hinge], axle, 2), "as `world.spawn"),
        (lambda: Gear(axle, axle, 2), "to itself"),
        (lambda: Motor(), "has none"),
        (lambda: Motor(speed=1, torque=2), "has speed and torque.*`limit`"),
        (lambda: Motor(speed="fast"), "must be a number"),
        (lambda: Hinge(wheel, at=(0, 0), axis=(0, 0, 0)), "no direction"),
        (lambda: Hinge(wheel, at=(0, 0), limits=(1, -1)), "low below high"),
        (lambda: Hinge(wheel, at=(0, 0), limits=1), r"\(low, high\)"),
        (lambda: world.spawn(Slider(wheel, axis=(1, 0), limits=(1, 2))), "must include 0"),
        (lambda: Hinge(wheel, at=(0, 0)).angle, "Only a spawned Hinge"),
        (lambda: Motor(speed=1).load, "Only a spawned Motor"),
        (lambda: Breakable(0), "greater than zero"),
    ]:
        with pytest.raises(SceneError, match=message):
            make()


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        (lambda a: (Motor(speed=1),), "needs one Hinge, Slider, Rod or Rope"),
        (lambda a: (Breakable(1),), "needs a link"),
        (lambda a: (Slider(a, axis=(1, 0)), Motor(torque=1)), "Give it `force=`"),
        (lambda a: (Rope(a, (1, 0)), Motor(torque=1)), "Give it `force=`"),
        (lambda a: (Hinge(a, at=(0, 0)), Motor(speed=1)), "needs an Inertia"),
        (lambda a: (Position(0, 0), Fixed(), Driven()), "both Fixed and Driven"),
    ],
)
def test_parts_on_the_wrong_entity_are_refused_before_the_first_step(parts, message):
    world = shop()
    world.spawn(*parts(body(world)))
    with pytest.raises(SceneError, match=message):
        world.step()


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        (lambda w: (Hinge(body(w, (1, 0)), at=(0, 0)),), "cannot turn about its Hinge"),
        (lambda w: (Hinge(rotor(w, 1.0), at=(0, 0), limits=(-45, 45)),), "looks like degrees"),
        (lambda w: (Position(0, 0), Box(1, 1), Conveyor(1)), "no Friction"),
    ],
)
def test_parts_that_would_do_nothing_are_warned_of(parts, message):
    world = shop(Collision(), g=G)
    body(world, (5, 5), 1.0, Radius(1))
    with pytest.warns(SceneWarning, match=message):
        world.spawn(*parts(world))
        world.step()
