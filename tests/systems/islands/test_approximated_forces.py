"""Forces act in full, and are read in full, on an island that is approximated."""

import itertools

import numpy as np
import pytest
from scipy.linalg import expm

from builders import bits, is_approximate
from newtonia import (
    Box,
    Collision,
    Drag,
    Driven,
    Friction,
    Gravity,
    Integrator,
    Joints,
    Mass,
    Motor,
    Position,
    Radius,
    RigidRotation,
    Rod,
    Rope,
    Slider,
    Spring,
    Springs,
    Velocity,
    WallBounce,
    Weld,
    World,
    energy,
    forces,
    load,
    save,
)
from systems.islands.scenes import G, block, yard

CARS = 320


def train(world, first_mass=0.1, speed=0.0):
    """Too many discs for the direct solver, which rods join into one rigid body."""
    cars = [
        world.spawn(
            Position(x, 0.4), Velocity(speed, 0), Mass(0.1 if x else first_mass), Radius(0.4)
        )
        for x in range(CARS)
    ]
    for first, second in itertools.pairwise(cars):
        world.spawn(Rod(first, second))
    return cars[0], first_mass + 0.1 * (CARS - 1)


def loaded_tray(world, mass):
    tray = block(world, 0, -0.1, 40, 0.2, mass)
    places = [(0.12 * (k - (CARS - 1) / 2), 0.05) for k in range(CARS)]
    world.spawn_many({Position: places, Velocity: (0, 0), Mass: 0.01, Radius: 0.05})
    return tray, mass + 0.01 * CARS


@pytest.mark.parametrize(("mass", "damping"), [(1, 20), (1, 200), (0.1, 0)])
def test_a_stiff_spring_on_a_light_body_pulls_a_train_in_full(mass, damping):
    """Alone, the light body would give way within the step, and the force with it."""
    world = yard(0, Springs(), dt=1 / 60)
    first, whole = train(world, mass)
    world.spawn(Spring(first, (-10, 0.4), 100, rest_length=9, damping=damping))
    world.run(1)
    stretch = expm([[0, 1], [-100 / whole, -damping / whole]])[0, 0]
    assert is_approximate(world)
    assert first[Position].x + 1 == pytest.approx(stretch, abs=5e-4)
    assert abs(energy(world).error) < 1e-4 * 50


def test_a_damped_scale_reads_the_whole_weight():
    world = yard(0.4, floor=False)
    tray, whole = loaded_tray(world, 1)
    scale = world.spawn(Slider(tray, axis=(0, 1), stiffness=500, damping=60))
    world.run(3)
    assert is_approximate(world)
    assert scale[Slider].distance == pytest.approx(-whole * G / 500, rel=1e-6)


def test_drag_bears_none_of_the_weight_of_bodies_at_rest():
    world = yard(0.4, Drag(linear=0.03), floor=False, dt=1 / 60)
    tray, whole = loaded_tray(world, 1)
    weld = world.spawn(Weld(tray))
    world.run(2)
    assert is_approximate(world)
    assert weld[Weld].force[1] == pytest.approx(whole * G, rel=1e-9)


def test_balls_fall_freely_once_their_tray_is_gone():
    world = yard(0.4, Drag(linear=0.03), floor=False, dt=1 / 60)
    tray, _ = loaded_tray(world, 1)
    world.spawn(Weld(tray))
    world.run(1)
    tray.destroy()
    world.run(0.5)
    speed = G / 3 * (1 - np.exp(-3 * 0.5))
    assert world.array(Velocity)[:, 1] == pytest.approx(-speed, rel=1e-3)


def test_a_saved_scale_goes_on_with_the_same_bits(tmp_path):
    world = yard(0.4, floor=False)
    world.spawn(Slider(loaded_tray(world, 1)[0], axis=(0, 1), stiffness=500, damping=6))
    world.run(0.2)
    save(world, tmp_path / "scale")
    loaded = load(tmp_path / "scale")
    for each in (world, loaded):
        each.run(0.2)
    assert is_approximate(world)
    assert bits(loaded) == bits(world)


@pytest.mark.parametrize("restitution", [0, 0.5, 1])
def test_a_train_bounces_off_a_stop(restitution):
    world = yard(0)
    first, whole = train(world, speed=2)
    world.spawn(Slider(first, axis=(1, 0), limits=(-5, 0.51), restitution=restitution))
    world.run(0.5)
    assert is_approximate(world)
    assert world.array(Velocity)[:, 0] == pytest.approx(-2 * restitution, abs=1e-6)
    assert energy(world).dissipated == pytest.approx(2 * whole * (1 - restitution**2), abs=1e-4)


def test_a_winch_that_speeds_up_reads_the_whole_of_m_a():
    world = yard(0.1)
    first, whole = train(world)
    winch = world.spawn(Rope(first, (-50, 0.4)), Motor(speed=lambda time: -2 * time))
    world.run(1)
    assert is_approximate(world)
    assert winch[Rope].tension == pytest.approx(whole * (2 + 0.1 * G), rel=1e-6)


def test_balls_that_whirl_side_by_side_read_the_whole_centripetal_force():
    world = World(Collision(0), Joints(), Integrator())
    radius, rods = 0.9999 * 60 * np.sin(np.pi / CARS), []
    for turn in np.exp(2j * np.pi * np.arange(CARS) / CARS):
        motion = Position(60 * turn.real, 60 * turn.imag), Velocity(-20 * turn.imag, 20 * turn.real)
        rods.append(world.spawn(Rod(world.spawn(*motion, Mass(0.1), Radius(radius)), (0, 0))))
    world.run(0.5)
    assert is_approximate(world)
    assert rods[3][Rod].tension == pytest.approx(0.1 * 20**2 / 60, rel=1e-5)


@pytest.mark.parametrize("rolling", [0, 0.01])
def test_a_lift_that_speeds_up_presses_on_a_train_in_full(rolling):
    systems = Collision(0), Friction(0.5, rolling=rolling), Joints(), RigidRotation(), Integrator()
    world = World(Gravity(field=(0, -G)), *systems)
    first, _ = train(world)
    world.spawn(Box(400, 1), Driven(lambda time: (160, 1.5 * time**2 - 0.5)))
    world.run(1)
    assert is_approximate(world)
    assert forces(first).normal[1] == pytest.approx(0.1 * (G + 3), rel=1e-5)


@pytest.mark.parametrize("restitution", [0, 0.5, 1])
@pytest.mark.parametrize("gap", [0.51, 0.499, 0.5, 0.501])  # 0.5 is met just as a step ends
def test_a_heavy_train_with_a_light_nose_bounces_as_one_body(gap, restitution):
    world = yard(0, WallBounce(left=-0.4 - gap, restitution=restitution))
    _, whole = train(world, speed=-3)
    world.run(0.5)
    assert is_approximate(world)
    assert world.array(Velocity)[:, 0] == pytest.approx(3 * restitution, abs=1e-5)
    assert abs(energy(world).error) < 1e-6 * whole
