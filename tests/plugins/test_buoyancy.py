"""Bodies of every shape in water, against closed forms and sums over a grid."""

import math

import numpy as np
import pytest

from newtonia import (
    AngularVelocity,
    Box,
    Cylinder,
    Gravity,
    Integrator,
    Mass,
    Orientation,
    Polygon,
    Polyhedron,
    Position,
    Radius,
    RigidRotation,
    SceneWarning,
    Segment,
    Velocity,
    WallBounce,
    World,
    energy,
    forces,
    rigid_body,
)
from newtonia.systems.immersion import shape_force
from newtonia_plugins.buoyancy import Buoyancy, WaterDrag

G = 9.81
TETRAHEDRON = Polyhedron(0.5 * np.array([(1, 1, 1), (1, -1, -1), (-1, 1, -1), (-1, -1, 1)]))
LETTER_Z = Polygon(
    np.array([(-3, 2), (1, 2), (1, -1), (3, -1), (3, -2), (-1, -2), (-1, 1), (-3, 1)]) / 6
)
INSIDE = {
    "ball": (Radius(0.5), lambda x, y, z: x * x + y * y + z * z < 0.25),
    "brick": (Box(1, 0.5, 0.25), lambda x, y, z: (abs(y) < 0.25) & (abs(z) < 0.125)),
    "can": (Cylinder(0.4, 1), lambda x, y, z: x * x + y * y < 0.16),
    "tetrahedron": (
        TETRAHEDRON,
        lambda x, y, z: (abs(x + y) < 0.5 + z) & (abs(x - y) < 0.5 - z),
    ),
    "flat disc": (Cylinder(0.4, 0), lambda x, y, z: x * x + y * y < 0.16),
    "flat box": (Box(1, 0.5), lambda x, y, z: abs(y) < 0.25),
    "flat z": (
        LETTER_Z,
        lambda x, y, z: (abs(y) < 1 / 3) & ((abs(x) < 1 / 6) | ((x * y < 0) & (abs(y) > 1 / 6))),
    ),
}


def pool(*systems, field=(0, -G)):
    return World(Gravity(field=field), Buoyancy(), RigidRotation(), Integrator(), *systems)


@pytest.mark.parametrize("height", [0.1, -0.15, -3])
@pytest.mark.parametrize("name", INSIDE)
def test_the_upthrust_and_the_drag_are_sums_over_the_wet_part(name, height):
    shape, contains = INSIDE[name]
    is_flat = "flat" in name
    cells = (np.arange(600 if is_flat else 72) + 0.5) / (600 if is_flat else 72) - 0.5
    points = np.stack(np.meshgrid(cells, cells, 0.0 if is_flat else cells), -1).reshape(-1, 3)
    turn = Orientation(0.7, (0, 0, 1) if is_flat else (1, 2, 3))
    arms = points[contains(*points.T)] @ turn.matrix.T
    arms = arms[arms[:, 1] + height < 0]
    spin = np.array([0, 0, 2] if is_flat else [3, -1, 2])
    each = (
        (np.array([0, G, 0]) - 2 * np.add([1, 0.5, 0], np.cross(spin, arms))) * 1000 / len(points)
    )

    world = pool(WaterDrag())
    parts = rigid_body(shape, mass=1, velocity=(1, 0.5))
    found = forces(world.spawn(Position(5, height), turn, AngularVelocity(*spin), *parts))
    scale = np.abs(each).sum()
    assert found[Buoyancy] + found[WaterDrag] == pytest.approx(each.sum(axis=0), abs=4e-3 * scale)
    assert found.torque == pytest.approx(np.cross(arms, each).sum(axis=0), abs=1e-3 * scale)


@pytest.mark.parametrize("name", INSIDE)
def test_a_tumbling_body_keeps_its_energy_in_and_out_of_the_water(name):
    world = pool()
    spin = AngularVelocity(2) if "flat" in name else AngularVelocity(1, 3, 2)
    world.spawn(Position(0, 0.8), spin, *rigid_body(INSIDE[name][0], density=600))
    world.run(1.2)
    assert abs(energy(world).error) < 1e-9 * energy(world).total


def test_a_square_log_of_half_the_density_floats_corner_down():
    world = pool(WaterDrag())
    log = world.spawn(
        Position(0, 0), Orientation(degrees=5), *rigid_body(Box(0.2, 0.2, 2), density=500)
    )
    world.run(25)
    assert log[Orientation].degrees == pytest.approx(45, abs=1e-6)
    assert abs(energy(world).error) < 1e-8 * energy(world).dissipated


@pytest.mark.parametrize("field", [(0, -1.62, 0), (0, 0, -G), (3, -G, 0)])
def test_a_block_floats_as_deep_whatever_the_gravity(field):
    world = pool(WaterDrag(8000), field=field)
    ball = world.spawn(Position(0, 0), Velocity(0, 0), Mass(500 * math.pi / 750), Radius(0.1))
    turn = Orientation(math.atan2(field[0], 1 if field[2] else -field[1]))
    block = world.spawn(Position(0, 0), turn, Velocity(0, 0), Mass(4.8), Box(0.2, 0.2, 0.2))
    world.run(8)
    assert ball[Position].vector == pytest.approx([0, 0, 0], abs=1e-9)
    assert block[Position].vector == pytest.approx(
        0.02 * np.array(field) / math.hypot(*field), abs=1e-9
    )


def test_a_body_in_balance_at_the_origin_takes_long_strides(monkeypatch):
    """Nothing but its shape then says how large the rounding of its forces is."""
    find_parts, calls = shape_force.find_parts, iter(range(5000))
    monkeypatch.setattr(shape_force, "find_parts", lambda *args: (next(calls), find_parts(*args)))
    world = World(Gravity(field=(3, -G)), Buoyancy(), WaterDrag(8000), Integrator())
    ball = world.spawn(Position(0, 0), Velocity(0, 0), Mass(500 * math.pi / 750), Radius(0.1))
    world.run(1)
    assert ball[Position].vector == pytest.approx([0, 0, 0], abs=1e-12)


def test_edits_of_the_gravity_and_of_a_shape_are_followed_and_booked():
    world = pool(WallBounce(bottom=-9))
    block = world.spawn(Position(0, -2), *rigid_body(Box(1, 1, 1), density=1000))
    world.run(0.1)
    world.system(Gravity).field = 0, -2
    assert forces(block)[Buoyancy][1] == pytest.approx(2000)
    world.run(0.1)
    block[Box].width = 2
    assert forces(block)[Buoyancy][1] == pytest.approx(4000)
    world.system(Buoyancy).g = 3
    assert forces(block)[Buoyancy][1] == pytest.approx(6000)
    world.run(0.1)
    assert abs(energy(world).error) < 1e-6


def test_a_line_beside_a_ball_is_said_to_have_no_inside():
    world = pool()
    world.spawn(Position(0, 0), *rigid_body(Radius(0.1), density=500))
    world.spawn(Position(2, 0), *rigid_body(Segment((-1, 0), (1, 0)), mass=1))
    with pytest.warns(SceneWarning, match="Buoyancy does not act on a Segment.*thin Box"):
        world.step()
