"""Motors on hinges, sliders, rods and ropes, and the functions of time that they follow."""

import math

import numpy as np
import pytest

from newtonia import (
    AngularVelocity,
    Box,
    Collision,
    Friction,
    Hinge,
    Inertia,
    Motor,
    Position,
    Radius,
    Rod,
    Rope,
    SceneError,
    Slider,
    Velocity,
    WallBounce,
    acceleration,
    angular_momentum,
    energy,
    forces,
)
from systems.machines.parts import G, assert_account_closes, body, near, rotor, shop
from textbook import BOTH_SOLVERS

pytestmark = BOTH_SOLVERS


def flywheel(motor, **options):
    world = shop(**options)
    return world, world.spawn(Hinge(rotor(world, 0.5), at=(0, 0)), motor)


def test_a_torque_spins_a_wheel_up():
    world, axle = flywheel(Motor(torque=2))
    world.run(3)
    assert axle[Hinge].angle == near(18)
    assert (energy(world).supplied, axle[Motor].load, axle[Motor].power) == near((36, 2, 24))


def test_a_limit_caps_a_torque():
    world, axle = flywheel(Motor(torque=lambda t: -t, limit=1))
    world.run(3)
    assert (axle[Hinge].speed, axle[Motor].load) == near((-5, -1))


def test_a_limited_motor_reaches_its_speed_and_then_has_no_load():
    world, axle = flywheel(Motor(speed=10, limit=1))
    world.run(9, until=lambda: axle[Hinge].speed >= 10 - 1e-9)
    assert world.time == near(5)
    world.run(1)
    assert (axle[Hinge].speed, axle[Hinge].angle, axle[Motor].load) == near((10, 35, 0))
    assert (energy(world).supplied, energy(world).dissipated) == near((25, 0))


def test_a_motor_with_no_limit_starts_at_once_and_loses_nothing_by_it():
    world, axle = flywheel(Motor(speed=lambda t: 4 if t < 0.7345 else -2))
    world.run(2)
    assert axle[Hinge].angle == near(4 * 0.7345 - 2 * (2 - 0.7345))
    assert (energy(world).supplied, energy(world).dissipated) == near((1, 0))


def test_the_slider_crank():
    world = shop(g=G)
    crank = body(world, (0.05, 0), 1.0, Inertia.box(1, 0.1, 0))
    piston = body(world, (0.4, 0), 2.0)
    axle = world.spawn(Hinge(crank, at=(0, 0)), Motor(speed=10))
    world.spawn(Rod(crank, piston, at_a=(0.05, 0)))
    world.spawn(Slider(piston, axis=(1, 0)))
    world.run(1)

    def x(t):
        return 0.1 * math.cos(10 * t) + math.sqrt(0.09 - (0.1 * math.sin(10 * t)) ** 2)

    v, a = (x(1 + 1e-5) - x(1 - 1e-5)) / 2e-5, (x(1 + 1e-4) - 2 * x(1) + x(1 - 1e-4)) / 1e-8
    assert (axle[Hinge].angle, piston[Position].x) == near((10, x(1)))
    assert forces(piston).net == near([2 * a, 0, 0], 1e-6)
    assert axle[Motor].power == near(2 * a * v + G * 0.5 * math.cos(10), 1e-6)
    assert_account_closes(world)


def car(world, motor, x=0.0):
    chassis = body(world, (x, 0.5), 50.0, Box(2, 0.2), Inertia.box(50, 2, 0.2))
    for side in (-0.8, 0.8):
        wheel = body(world, (x + side, 0.3), 2.0, Radius(0.3), Inertia.disc(2, 0.3))
        world.spawn(Hinge(wheel, chassis, at=(x + side, 0.3)), motor)
    return chassis


def road(**options):
    return shop(WallBounce(bottom=0, restitution=0), Collision(0), Friction(1), g=G, **options)


def test_a_car_accelerates_as_its_wheels_push_it():
    world = road()
    chassis = car(world, Motor(torque=-5))
    world.run(3)
    assert acceleration(chassis) == near([10 / 0.3 / 56, 0, 0])
    assert chassis[Position].x == near(4.5 * 10 / 0.3 / 56)
    assert energy(world).dissipated == near(0)
    assert_account_closes(world)


def test_wheels_that_are_spun_at_once_skid_until_the_car_has_caught_up():
    world = road()
    chassis = car(world, Motor(speed=-10))
    world.run(2)
    assert chassis[Velocity].x == near(3)
    assert energy(world).dissipated > 0.9 * 54 * 9 / 2
    assert_account_closes(world)


@pytest.mark.parametrize(
    "motor", [Motor(speed=-0.25), Motor(position=lambda t: 1 - t / 4), Motor(speed=-0.25, limit=99)]
)
@pytest.mark.parametrize("kind", [Rope, Rod])
def test_a_puck_that_is_reeled_in_keeps_its_angular_momentum(kind, motor):
    world = shop()
    puck = body(world, (1, 0), v=(-0.25, 2))
    link = world.spawn(kind(puck, (0, 0)), motor)
    world.run(2)
    assert (link[kind].length, math.hypot(*puck[Position].vector)) == near((0.5, 0.5))
    assert angular_momentum(puck) == near([0, 0, 2])
    assert (link[kind].tension, link[Motor].load, link[Motor].power) == near((32, -32, 8))
    assert energy(world).supplied == near(6)


@pytest.mark.parametrize(
    "motor", [Motor(speed=-0.4), Motor(position=lambda t: -0.4 * (1 - math.cos(math.pi * t / 2)))]
)
def test_a_skater_spins_up_by_the_work_of_drawing_weights_in(motor):
    world = shop()
    skater = rotor(world, 1.0, AngularVelocity(2), mass=50.0)
    for side in (1, -1):
        weight = body(world, (side, 0), 2.0, v=(0, 2 * side))
        world.spawn(Slider(weight, skater, axis=(side, 0)), motor)
    start = energy(world).total
    world.run(2)
    assert skater[AngularVelocity].z == near(10 / 1.16)
    assert energy(world).supplied == near(energy(world).total - start)
    assert energy(world).dissipated == near(0)


@pytest.mark.parametrize(("limit", "gain"), [(30, 15 - G), (10, 5 - G)])
def test_a_winch_pulls_no_harder_than_its_limit(limit, gain):
    world = shop(g=G)
    load = body(world, (0, -5), 2.0)
    winch = world.spawn(Rope(load, (0, 0)), Motor(speed=-3, limit=limit))
    world.run(0.5)
    assert (load[Velocity].y, winch[Rope].tension) == near((gain / 2, limit))
    assert winch[Rope].length == near(5 - gain / 8)
    assert_account_closes(world)


@pytest.mark.parametrize("limit", [None, 1e3])
def test_a_winch_that_stops_does_not_hold_its_load_back(limit):
    world = shop(g=G)
    load = body(world, (0, -9), v=(0, 3))
    winch = world.spawn(Rope(load, (0, 0)), Motor(speed=lambda t: -3 * (t < 1), limit=limit))
    world.run(1 + 3 / G)
    assert (load[Position].y, winch[Rope].length) == near((-6 + 4.5 / G, 6))
    world.run(1)
    slipped = 4.5 / (limit - G) if limit else 0
    assert (load[Position].y, winch[Rope].tension) == near((-6 - slipped, G))
    assert_account_closes(world)


@pytest.mark.parametrize(("kind", "force", "gain"), [(Rod, 6, 3), (Rope, 6, -3), (Rope, -6, -3)])
def test_a_force_lengthens_a_rod_and_a_rope_only_pulls(kind, force, gain):
    world = shop()
    link = world.spawn(kind(body(world, (5, 0), 2.0), (0, 0)), Motor(force=force))
    world.run(1)
    assert (link[kind].length, link[kind].tension) == near((5 + gain / 2, -2 * gain))
    assert_account_closes(world)


def test_a_servo_with_a_limit_travels_to_its_position_and_holds_it():
    world = shop(g=G)
    arm = rotor(world, 0.01, at=(0.2, 0))
    axle = world.spawn(Hinge(arm, at=(0, 0)), Motor(position=1, limit=5))
    world.run(4)
    assert (axle[Hinge].angle, axle[Motor].load) == near((1, 0.2 * G * math.cos(1)))
    assert_account_closes(world)


def test_a_limited_motor_stalls_at_a_stop():
    world = shop()
    axle = world.spawn(Hinge(rotor(world, 0.5), at=(0, 0), limits=(-1, 1)), Motor(speed=3, limit=2))
    world.run(2)
    assert (axle[Hinge].angle, axle[Motor].load, energy(world).dissipated) == near((1, 2, 2))
    assert_account_closes(world)


TABLE = np.linspace(0, 1, 14), np.cos(np.arange(14))


@pytest.mark.parametrize("dt", [None, 0.013, 1.0])
@pytest.mark.parametrize(
    ("torque", "impulse"),
    [
        (lambda t: math.cos(900 * t), math.sin(900) / 900),
        (lambda t: abs(t - 0.31), (0.31**2 + 0.69**2) / 2),
        (lambda t: 0.2 < t < 0.47, 0.27),
        (lambda t: t < 0.5, 0.5),
        (lambda t: math.floor(7.5 * t), 24.5 / 7.5),
        (lambda t: np.interp(t, *TABLE), np.trapezoid(TABLE[1], TABLE[0])),
        (math.sqrt, 2 / 3),
        (lambda t: math.sqrt(1 - t), 2 / 3),
        (lambda t: 1e6 * (1 - math.cos(t / 100)), 1e6 * (1e-4 / 6 - 1e-8 / 120 + 1e-12 / 5040)),
    ],
)
def test_a_function_of_time_is_honoured_inside_the_step(torque, impulse, dt):
    world, axle = flywheel(Motor(torque=torque), dt=dt)
    world.run(1)
    assert 0.5 * axle[Hinge].speed == near(impulse, 1e-10)


def test_a_function_may_read_a_setting_that_changes_and_the_machine_itself():
    throttle = {"gain": 0.0}
    world, axle = flywheel(Motor(torque=lambda t: throttle["gain"] * (4 - axle[Hinge].speed)))
    world.run(1)
    assert axle[Hinge].speed == 0
    throttle["gain"] = 5.0
    world.run(3)
    assert axle[Hinge].speed == near(4)


def test_the_bits_do_not_depend_on_how_a_run_is_split_or_on_who_looks():
    def run(pieces):
        world, axle = flywheel(Motor(position=lambda t: abs(math.sin(7 * t))), dt=1 / 64)
        for _ in range(pieces):
            world.run(2 / pieces)
            assert math.isfinite(axle[Motor].load)
            world = (twin := world.copy()) if pieces == 4 else (twin := world)
            axle = twin[axle]
        return axle[Hinge].angle, axle[Hinge].speed, energy(world)

    assert run(1) == run(4) == run(128)


def test_a_torque_against_the_angle_is_a_torsion_spring():
    world = shop()
    wheel = rotor(world, 0.1)
    wheel[AngularVelocity].z = 0.5
    axle = world.spawn(Hinge(wheel, at=(0, 0)))
    axle[Motor] = Motor(torque=lambda t: -2.5 * axle[Hinge].angle)
    world.run(2)
    assert axle[Hinge].angle == near(0.1 * math.sin(10))


def test_a_speed_that_reads_the_world_is_refused_with_the_remedy():
    world, axle = flywheel(Motor(speed=lambda t: 0.0))
    axle[Motor] = Motor(speed=lambda t: 1 - axle[Hinge].angle)
    with pytest.raises(SceneError, match="let a rule set a variable"):
        world.run(1)
