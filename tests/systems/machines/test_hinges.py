"""Hinges, sliders, welds and gears, with their stops, springs and friction."""

import math
from itertools import pairwise

import numpy as np
import pytest
from scipy.integrate import solve_ivp
from scipy.spatial.transform import Rotation
from scipy.special import ellipk

from newtonia import (
    AngularVelocity,
    Box,
    Collision,
    Gear,
    Gravity,
    Hinge,
    Inertia,
    Motor,
    Orientation,
    Position,
    Radius,
    Slider,
    Velocity,
    Weld,
    angular_momentum,
    energy,
    forces,
    momentum,
)
from systems.machines.parts import G, assert_account_closes, body, near, rotor, shop
from textbook import BOTH_SOLVERS, approx, in_substeps, tiny

pytestmark = BOTH_SOLVERS

TILT = Rotation.from_rotvec((0.4, -0.9, 0.3))


def turned(rotation):
    return Orientation(
        rotation.magnitude(), rotation.as_rotvec() if rotation.magnitude() else (0, 0, 1)
    )


@pytest.mark.parametrize("axis", [(0, 0, 1), (0, 0, -1), (1, 2, 3)])
def test_a_torsion_pendulum_swings_through_more_than_a_turn(axis):
    world, n = shop(), np.divide(axis, np.linalg.norm(axis))
    disc = rotor(world, 0.02, AngularVelocity(*(40 * n)))
    hinge = world.spawn(Hinge(disc, at=(0, 0), axis=axis, stiffness=0.5))[Hinge]
    world.run(1, until=lambda: hinge.speed <= 0)
    assert hinge.angle == near(8)
    assert energy(world).potential == near(16)
    world.run(2, until=lambda: hinge.speed <= 0)
    assert world.time == near(1.25 * 2 * math.pi / 5)
    assert_account_closes(world)


def test_a_damped_slider_rings_down_to_its_rest():
    world = shop()
    block = body(world, (3, 1), 2.0)
    slider = world.spawn(Slider(block, axis=(3, 4), stiffness=50, rest=0.5, damping=4))[Slider]
    world.run(1.3)
    omega = math.sqrt(24)
    ring = math.exp(-1.3) * (math.cos(omega * 1.3) + math.sin(omega * 1.3) / omega)
    assert slider.distance == near(0.5 * (1 - ring))
    assert block[Position].vector == near([3 + 0.6 * slider.distance, 1 + 0.8 * slider.distance, 0])
    assert_account_closes(world)


def test_dry_friction_stops_a_wheel_and_then_holds_it_against_a_lesser_torque():
    world = shop()
    wheel = rotor(world, 0.5, AngularVelocity(6))
    axle = world.spawn(Hinge(wheel, at=(0, 0), friction=1.5))
    world.run(3)
    assert (axle[Hinge].angle, axle[Hinge].speed) == near((6, 0))
    assert energy(world).dissipated == near(9)
    axle[Motor] = Motor(torque=lambda t: t - 3)
    world.run(2.5)  # it breaks away at 4.5 s
    assert axle[Hinge].angle == near(6 + 1 / 3)
    assert_account_closes(world)


def test_a_spring_with_dry_friction_loses_the_same_amplitude_in_each_swing():
    world = shop()
    slider = world.spawn(Slider(body(world), axis=(1, 0), stiffness=100, rest=1, friction=11))
    world.run(5)
    assert slider[Slider].distance == near(1 + 1 - 5 * 0.22)
    assert slider[Slider].speed == near(0)
    assert_account_closes(world)


def test_a_pendulum_with_an_elastic_stop_takes_half_its_period_for_a_thousand_swings():
    world, start = shop(g=G), 0.5
    bob = rotor(world, 0.1, at=(math.sin(start), -math.cos(start)))
    hinge = world.spawn(Hinge(bob, at=(0, 0), limits=(-start, None), restitution=1))[Hinge]
    half = 2 * math.sqrt(1.1 / G) * ellipk(math.sin(start / 2) ** 2)
    world.run((10 if in_substeps() else 1000) * half)  # 1 % of a thousand would be any phase
    assert (hinge.angle, hinge.speed) == approx((0, 0), abs=1e-6)
    assert energy(world).dissipated == approx(0, abs=1e-8)
    assert_account_closes(world)


@pytest.mark.parametrize("restitution", [0, 0.5, 0.9])
def test_a_slider_bounces_on_its_stop_and_comes_to_rest_there(restitution):
    world = shop(g=G)
    block = body(world, mass=3.0)
    rail = world.spawn(Slider(block, axis=(0, 1), limits=(-1, 2), restitution=restitution))
    fall = math.sqrt(2 / G)
    world.run(fall * (1 + restitution))
    assert rail[Slider].distance == near(restitution**2 - 1)
    world.run(10)
    assert rail[Slider].distance == near(-1)
    assert rail[Slider].force == near([0, 3 * G, 0])
    assert energy(world).dissipated == near(3 * G)


def test_a_bead_on_a_free_arm_slides_out_as_the_equations_say():
    world = shop()
    arm = rotor(world, 2.0, AngularVelocity(3))
    world.spawn(Hinge(arm, at=(0, 0)))
    slider = world.spawn(Slider(body(world, (0.5, 0), v=(0, 1.5)), arm, axis=(1, 0)))[Slider]
    world.run(2)
    exact = solve_ivp(
        lambda _, y: (y[1], y[0] * (6.75 / (2 + y[0] ** 2)) ** 2),
        (0, 2),
        (0.5, 0),
        rtol=1e-12,
        atol=1e-12,
    ).y[:, -1]
    assert (0.5 + slider.distance, slider.speed) == near(tuple(exact))


def test_a_block_on_a_tumbling_rail_keeps_every_conserved_quantity():
    world = shop()
    rail = body(world, (0, 0, 0), 3.0, Inertia(1, 2, 2.5), AngularVelocity(1, 2, -1), turned(TILT))
    block = body(world, (1, 0.5, 0.2), 1.0, Inertia(0.2, 0.3, 0.4))
    slider = world.spawn(Slider(block, rail, axis=(1, 1, 1), stiffness=30))[Slider]
    world.step()
    before = energy(world).total, *momentum(world), *angular_momentum(world)
    world.run(3)
    assert (energy(world).total, *momentum(world), *angular_momentum(world)) == near(before)
    assert block[Orientation].matrix == near(rail[Orientation].matrix @ TILT.inv().as_matrix())
    assert abs(slider.distance) > 0.01


def test_two_welded_bodies_tumble_as_the_one_body_that_they_make():
    world, spin = shop(), np.array([1.0, 4.0, 0.5])
    arms, masses = np.array([(0.6, 0.3, -0.3), (-0.2, -0.1, 0.1)]), (1.0, 3.0)
    own, whole = np.diag([0.2, 0.3, 0.4]), np.zeros((3, 3))
    pieces = []
    for arm, mass in zip(arms, masses, strict=True):
        parts = Inertia(0.2, 0.3, 0.4), AngularVelocity(*spin)
        pieces.append(body(world, arm, mass, *parts, v=np.cross(spin, arm)))
        whole += own + mass * (arm @ arm * np.eye(3) - np.outer(arm, arm))
    world.spawn(Weld(*pieces))
    tensor = Inertia(*np.diag(whole), whole[0, 1], whole[0, 2], whole[1, 2])
    single = body(world, (0, 0, 0), 4.0, tensor, AngularVelocity(*spin))
    world.run(4)
    assert pieces[0][Position].vector == near(single[Orientation].matrix @ arms[0])
    assert pieces[1][AngularVelocity].vector == near(single[AngularVelocity].vector)


@pytest.mark.parametrize("order", [1, -1])
def test_a_weld_carries_a_point_mass_round_with_a_wheel(order):
    world = shop()
    wheel, weight = rotor(world, 0.5), body(world, (0.5, 0), 2.0)
    world.spawn(Weld(*(wheel, weight)[::order]))
    axle = world.spawn(Hinge(wheel, at=(0, 0)), Motor(torque=2))
    world.run(1)
    assert axle[Hinge].angle == near(1)
    assert weight[Position].vector == near([0.5 * math.cos(1), 0.5 * math.sin(1), 0])


def test_a_weld_to_the_world_bears_the_force_and_the_moment_of_a_load():
    world = shop(g=G)
    root, tip = rotor(world, 0.1), rotor(world, 0.1, at=(2, 0), mass=3.0)
    wall = world.spawn(Weld(root))
    world.spawn(Weld(tip, root))
    world.run(0.5)
    assert tip[Position].vector == near([2, 0, 0])
    assert wall[Weld].force == near([0, 4 * G, 0])
    assert wall[Weld].torque == near([0, 0, 6 * G])
    assert forces(root).torque == near([0, 0, 0])


def test_joined_bodies_may_overlap_and_so_may_all_that_are_welded_together():
    world = shop(Collision())
    balls = [rotor(world, 0.1, Radius(1), at=(0.1 * k, 0)) for k in range(3)]
    plank = body(world, (0, 1.1), 1.0, Box(0.2, 0.21), Inertia(0.1))
    world.spawn(Weld(balls[0], balls[1]))
    world.spawn(Weld(balls[1], balls[2]))
    for ball in balls:
        world.spawn(Slider(plank, ball, axis=(0, 1)))
    before = world.array(Position)
    world.run(0.2)
    assert world.array(Position) == near(before)


def test_gears_share_a_torque_by_their_ratio():
    world = shop()
    first = world.spawn(Hinge(rotor(world, 0.1), at=(0, 0)), Motor(torque=1))
    second = world.spawn(Hinge(rotor(world, 0.9, at=(1, 0)), at=(1, 0)))
    gear = world.spawn(Gear(first, second, -1 / 3))
    world.run(4)
    assert (first[Hinge].angle, second[Hinge].angle) == near((40, -40 / 3))
    assert gear[Gear].torque == near([0, 0, -0.5])
    assert_account_closes(world)


def test_a_rack_falls_as_its_pinion_lets_it():
    world = shop(g=G)
    pinion = world.spawn(Hinge(rotor(world, 0.08), at=(0, 0)))
    rack = world.spawn(Slider(body(world, (0.2, 0), 3.0), axis=(0, 1)))
    world.spawn(Gear(pinion, rack, 0.2))
    world.run(1)
    assert rack[Slider].speed == near(-0.6 * G)
    assert pinion[Hinge].speed == near(-3 * G)


def test_gears_on_a_free_carrier_keep_its_angular_momentum():
    world = shop()
    carrier = rotor(world, 2.0)
    sun = world.spawn(Hinge(rotor(world, 0.3), carrier, at=(0, 0)), Motor(torque=1))
    planet = world.spawn(Hinge(rotor(world, 0.1, at=(1, 0)), carrier, at=(1, 0)))
    world.spawn(Gear(sun, planet, -2))
    world.run(2)
    assert angular_momentum(world) == near([0, 0, 0])
    assert planet[Hinge].angle == near(-2 * sun[Hinge].angle)
    # The kinetic energy is ½ (0.7 − 0.1² / J) θ̇², with J the moment of the whole about its centre.
    assert sun[Hinge].speed == near(2 / (0.7 - 0.01 / (2.4 + 2 / 3)))


def bricard(inertia):
    corners = np.array([(0, 0, 0), (1, 0, 0), (1, -1, 0), (1, -1, 1), (0, -1, 1), (0, 0, 1)], float)
    world, bars = shop(g=G), []
    for start, end in pairwise(corners):
        along = Rotation.align_vectors([np.abs(end - start)], [(1, 0, 0)])[0]
        bars.append(body(world, (start + end) / 2, 1.0, inertia, turned(along)))
    sides = zip([*bars, bars[-1]], [None, *bars[:-1], None], strict=True)
    hinges = [
        world.spawn(Hinge(a, b, at=at, axis=np.eye(3)[axis]))[Hinge]
        for (a, b), at, axis in zip(sides, corners, (1, 2, 0, 1, 2, 0), strict=True)
    ]
    return world, hinges


@pytest.mark.parametrize(
    ("inertia", "solver"),
    [
        (Inertia.box(1, 1, 0.1, 0.1), "auto"),
        (Inertia.box(1, 1, 0.1, 0.1), "substeps"),
        (Inertia.rod(1, 1), "auto"),  # sub-steps warn of this one: see `docs/limits.md`
    ],
    indirect=["solver"],
)
def test_bricards_linkage_moves_though_it_has_a_row_too_many(inertia):
    (world, hinges), fastest = bricard(inertia), 0.0
    for _ in range(20):
        world.run(0.5)
        fastest = max(fastest, energy(world).kinetic)
        assert abs(energy(world).error) < tiny(1e-7)
    assert fastest > 1
    assert abs(hinges[0].angle) == near(abs(hinges[2].angle), 1e-7)  # it keeps its symmetry


@pytest.mark.parametrize("method", ["rk4", "verlet", "yoshida", "radau", "fehlberg"])
def test_a_hinged_pendulum_in_a_tilted_plane_has_its_period_under_any_method(method):
    world = shop(method=method, dt=1 / 2000)
    world.add(Gravity(field=TILT.apply((0, -G, 0))))
    bob = body(world, TILT.apply((1, 0, 0)), 1.0, Inertia(0.1, 0.2, 0.25), turned(TILT))
    hinge = world.spawn(Hinge(bob, at=(0, 0, 0), axis=TILT.apply((0, 0, 1))))[Hinge]
    world.run(math.sqrt(1.25 / G) * ellipk(0.5))
    assert hinge.angle == near(-math.pi / 2, 1e-6)


def test_a_hinge_counts_turns_that_are_many_to_a_step_about_an_axis_that_swings():
    world = shop(dt=0.1)
    frame = rotor(world, 1.0)
    world.spawn(Hinge(frame, at=(0, 0), axis=(0, 1, 0)), Motor(speed=7))
    spinner = world.spawn(
        Hinge(rotor(world, 0.1), frame, at=(0, 0), axis=(1, 0, 0)), Motor(speed=300)
    )
    world.run(2)
    assert spinner[Hinge].angle == near(600)


def test_changing_a_setting_keeps_the_angle_and_books_the_energy():
    world = shop()
    axle = world.spawn(Hinge(rotor(world, 1.0, AngularVelocity(5)), at=(0, 0)))
    world.run(2)
    axle[Hinge].stiffness = 2
    assert axle[Hinge].angle == near(10)
    world.run(0.5)
    assert energy(world).supplied == near(100)
    assert_account_closes(world)
    axle[Hinge].at = (0, 0.5)
    assert axle[Hinge].angle == near(0)


def test_the_total_angle_counts_the_turns_of_any_body():
    world = shop(dt=0.5)
    flat = rotor(world, 1.0, AngularVelocity(-100), Orientation(7))
    top = body(world, (0, 0), 1.0, Inertia(1, 1, 1.5), AngularVelocity(0.5, 0, 3))
    assert flat[Orientation].total_angle == near(7)
    angles = []
    for _ in range(40):
        world.step()
        angles.append(top[Orientation].angle)
    assert flat[Orientation].total_angle == near(7 - 2000)
    assert top[Orientation].total_angle == near(np.unwrap(angles)[-1])
    assert world.array(Orientation).shape == (2, 4)
    assert flat[Velocity].speed == 0
