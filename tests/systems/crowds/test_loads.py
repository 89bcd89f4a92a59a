"""Rigid bodies in a crowd give way to no load, and level ones trip nothing up."""

import math

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from newtonia import (
    AngularVelocity,
    Box,
    Collision,
    Curve,
    Cylinder,
    Fixed,
    Friction,
    Gravity,
    Inertia,
    Integrator,
    Mass,
    Material,
    Orientation,
    Position,
    Radius,
    RigidRotation,
    Velocity,
    WallBounce,
    World,
    energy,
    forces,
)
from systems.crowds.scenes import lattice, marbles, pavement, rigid, table_on_tiles
from systems.islands.scenes import G, yard
from textbook import BOTH_SOLVERS, exact_only

pytestmark = BOTH_SOLVERS


@pytest.mark.parametrize(
    ("shape", "count"), [(Box(0.3, 0.2), 120), (Box(0.1, 0.0005, 0.07), 40)], ids=["tower", "pack"]
)
def test_a_tall_stack_keeps_its_height(shape, count):
    world = yard(0.6)
    stack = [rigid(world, shape, 0.3, 0, (k + 0.5) * shape.height) for k in range(count)]
    world.run(2)
    assert stack[-1][Position].y == pytest.approx((count - 0.5) * shape.height, rel=1e-3)


def test_light_balls_bear_a_lid_of_three_thousand_times_their_mass():
    world = yard(0.3, WallBounce(left=0, right=1.85, restitution=0))
    rise = 0.05 * math.sqrt(3)
    for row in range(18):
        for k in range(18):
            rigid(world, Radius(0.05), 0.01, 0.05 * (1 + 2 * k + row % 2), 0.05 + rise * row)
    lid = rigid(world, Box(1.8, 0.1), 30, 0.925, 0.15 + 17 * rise)
    world.run(1.5)
    assert pdist(world.array(Position)[:-1]).min() > 0.99 * 0.1
    assert lid[Position].y == pytest.approx(0.15 + 17 * rise, rel=2e-3)


@exact_only("too large for any but sub-steps")
def test_a_pile_a_hundred_deep_comes_to_rest_and_does_not_heave():
    world = yard(0.3, WallBounce(left=0, right=110, restitution=0))
    places = lattice(100, 100, pitch=1.1)
    places[:, 0] += world.rng.uniform(-0.04, 0.04, len(places))
    disc = {Velocity: (0, 0), Mass: 1, Radius: 0.5, Inertia: Inertia.disc(1, 0.5)}
    world.spawn_many({Position: places, **disc})
    world.run(6)
    account = energy(world)
    assert account.kinetic < 1e-4 * account.dissipated
    assert abs(account.error) < 0.01 * account.dissipated


def test_a_wall_of_light_boxes_stops_a_heavy_block():
    world = yard(0.6)
    for place in lattice(6, 5, pitch=0.25):
        rigid(world, Box(0.25, 0.25), 2, *place)
    block = rigid(world, Box(1.5, 1), 3e4, 0.75, 2.2)
    world.run(2)
    assert block[Position].vector == pytest.approx([0.75, 1.75, 0], abs=0.01)


def test_a_row_of_leaning_cards_bears_a_second_storey():
    world, lean = yard(0.8), 0.4
    high = 0.3 * math.cos(lean) + 0.003 * math.sin(lean)
    wide = 0.3 * math.sin(lean) + 0.003 * math.cos(lean)
    for storey, pairs in enumerate((8, 7)):
        y = storey * (high + 0.0065)
        for k in range(pairs):
            x = (2 * k + storey) * (wide + 0.002)
            for side in (-1, 1):
                place = x + side * (wide + 0.001) / 2, y + high / 2
                top = rigid(world, Box(0.003, 0.3), 0.02, *place, angle=side * lean)
            if storey:
                rigid(world, Box(0.29, 0.003), 0.02, x, high + 0.0017 + 0.0031 * (k % 2))
    start = top[Position].y
    world.run(3)
    assert top[Position].y == pytest.approx(start, abs=0.02)


def test_a_smooth_puck_keeps_its_speed_along_a_loose_pavement():
    world = yard(0.6)
    pavement(world, mass=1)
    puck = rigid(world, Box(0.2, 0.1), 3, 0.4, 0.3, velocity=(1.3, 0))
    puck[Material] = Material(friction=0)
    world.run(2)
    assert puck[Velocity].vector == pytest.approx([1.3, 0, 0], abs=0.013)


def test_a_loaded_sled_keeps_its_speed_over_smooth_tiles():
    world = yard(0.6, floor=False)
    for k in range(-6, 30):
        world.spawn(Position(0.4 * k, -0.1), Box(0.4, 0.2), Fixed(), Material(friction=0))
    sled = rigid(world, Box(3.2, 0.2), 8, 0, 0.1, velocity=(3, 0))
    for place in lattice(12, 6, pitch=0.25) - (1.5, -0.2):
        rigid(world, Box(0.25, 0.25), 2, *place, velocity=(3, 0))
    world.run(2)
    assert sled[Velocity].x == pytest.approx(3, rel=0.01)


def test_each_disc_of_a_train_in_a_hoop_feels_its_centripetal_force():
    world, count = World(Collision(0), Integrator()), 320
    turns = np.exp(2j * np.pi * np.arange(count) / count)
    radius = 2 * math.sin(math.pi / count)
    world.spawn(Position(0, 0), Curve.arc((0, 0), 2 + radius, 0, 2 * math.pi))
    places, heading = np.c_[turns.real, turns.imag], np.c_[-turns.imag, turns.real]
    discs = marbles(world, 2 * places, radius, 0.5, 3 * heading)
    world.run(0.7)
    felt = [np.linalg.norm(forces(disc).normal) for disc in discs[::16]]
    assert np.mean(felt) == pytest.approx(0.5 * 3**2 / 2, rel=0.01)


def test_eulers_disk_keeps_its_tilt_on_a_table_in_a_crowd():
    world, radius, tilt = yard(1, dt=1 / 60), 0.15, 0.8
    table_on_tiles(world)
    height = radius * math.sin(tilt)
    disk = rigid(world, Cylinder(radius, 0), 0.2, 0, 0.3 + height, 0)
    disk[Orientation] = Orientation(tilt - math.pi / 2, axis=(1, 0, 0))
    axis = disk[Orientation].matrix[:, 2]
    disk[AngularVelocity].vector = math.sqrt(4 * G / height) * ((0, 1, 0) - axis * axis[1])
    world.run(2)
    assert disk[Position].y - 0.3 == pytest.approx(height, rel=0.01)


def mean_distance_in_rectangle(width, depth):
    x, z = np.meshgrid(*((np.arange(1000) + 0.5) * side / 2000 for side in (width, depth)))
    return np.hypot(x, z).mean()


@pytest.mark.parametrize(
    ("shape", "mean_radius"),
    [
        (Cylinder(0.06, 0.03), 2 / 3 * 0.06),
        (Box(0.1, 0.1, 0.03), mean_distance_in_rectangle(0.1, 0.1)),
        (Box(0.3, 0.05, 0.03), mean_distance_in_rectangle(0.3, 0.05)),
    ],
    ids=["disc", "square", "plank"],
)
def test_a_face_that_spins_flat_is_braked_by_its_whole_area(shape, mean_radius, solver):
    world = World(Gravity(field=(0, -G)), WallBounce(bottom=0), Friction(0.4), RigidRotation())
    world.add(Integrator())
    body = rigid(world, shape, 2, 0, 0.015, 0)
    body[Orientation] = Orientation(math.pi / 2, axis=(1, 0, 0))
    body[AngularVelocity].y = 30
    world.run(0.1)
    braking = 0.4 * 2 * G * mean_radius / body[Inertia].zz
    lost = 30 - body[AngularVelocity].y
    assert lost == pytest.approx(0.1 * braking, rel=1e-5 if solver == "auto" else 0.01)
    assert body[Velocity].speed < 1e-6


def test_a_load_off_the_centre_does_not_turn_a_sliding_tray(solver):
    """Friction acts through the centre of pressure, which is under the common centre of mass."""
    world = yard(0.3)
    tray = rigid(world, Box(1, 0.02, 1), 1, 0, 0.01, 0, velocity=(2, 0))
    tray[Material] = Material(friction=0.3)
    load = rigid(world, Box(0.2, 0.02, 0.2), 3, 0, 0.03, 0.3, velocity=(2, 0))
    load[Material] = Material(friction=2)
    world.system(WallBounce).friction = 0.3
    world.run(0.4)
    assert tray[Velocity].x == pytest.approx(
        2 - 0.4 * 0.3 * G, rel=1e-6 if solver == "auto" else 0.01
    )
    assert abs(tray[AngularVelocity].y) < (1e-5 if solver == "auto" else 1e-2)
