"""Laws that hold in every scene, tried on seeded random ones."""

import math

import numpy as np
import pytest

from builders import is_approximate
from newtonia import (
    AngularVelocity,
    Box,
    Collision,
    Friction,
    Gravity,
    Impact,
    Inertia,
    Integrator,
    Mass,
    Orientation,
    Polygon,
    Position,
    Radius,
    RigidRotation,
    Velocity,
    WallBounce,
    World,
    angular_momentum,
    energy,
    forces,
    load,
    momentum,
    record,
    save,
)

SIDE = 1.5  # of the cell in which each body starts


def random_shape(rng, mass, u, flat):
    kind, size = rng.integers(3) if flat else 0, rng.uniform(0.25, 0.5) * u
    if kind == 0:
        return Radius(size), Inertia.sphere(mass, size)
    if kind == 1:
        return Box(2 * size, size), Inertia.box(mass, 2 * size, size)
    angles = np.linspace(0, 2 * math.pi, rng.integers(3, 7), endpoint=False)
    return Polygon(size * np.column_stack([np.cos(angles), np.sin(angles)])), Inertia(
        mass * size**2 / 3
    )


def random_scene(seed, side, *, boxed):
    rng = np.random.default_rng(seed)
    u, flat, bounce = 10.0 ** rng.integers(-6, 7), seed % 4 != 3, rng.choice([0, 0.3, 0.8, 1])
    world = World(Collision(bounce), RigidRotation(), Integrator())
    if rng.random() < 0.7:
        kinetic = rng.uniform(0, 0.8)
        world.add(Friction(kinetic, kinetic * rng.choice([1, 1.4]), rng.choice([0, 0.03])))
    if boxed:
        edge = SIDE * side / 2 * u
        world.add(WallBounce(-edge, edge, -edge, edge, -edge, edge, restitution=bounce))
        world.add(Gravity(field=(0, -9.81 * u)))
    for cell in np.indices((side, side)).reshape(2, -1).T:
        mass, place = 10 ** rng.uniform(-1, 1), SIDE * u * (cell - (side - 1) / 2)
        velocity = rng.normal(0, 0.5 * u, 3) * (1, 1, 0 if flat else 0.1) - (*place, 0)
        turn = Orientation(rng.uniform(0, 6)), AngularVelocity(rng.normal(0, 2))
        shape = random_shape(rng, mass, u, flat and seed % 4 != 2)
        world.spawn(Position(*place), Velocity(*velocity), Mass(mass), *turn, *shape)
    return world, u


def outermost(world):
    """The largest coordinate that any body's surface has."""
    reach = [np.abs(place.vector).max() + r.value for _, place, r in world.query(Position, Radius)]
    outlines = [(body, np.array(shape.vertices)) for body, shape in world.query(Polygon)]
    signs = np.array([(1, 1), (1, -1), (-1, 1), (-1, -1)]) / 2
    outlines += [(body, signs * (box.width, box.height)) for body, box in world.query(Box)]
    for body, corners in outlines:
        turned = corners @ body[Orientation].matrix[:2, :2].T
        reach.append(np.abs(turned + body[Position].vector[:2]).max())
    return max(reach)


def check_open_scene(seed, side):
    world, u = random_scene(seed, side, boxed=False)
    start, linear, angular = energy(world).total, momentum(world), angular_momentum(world)
    typical, last = math.sqrt(start * world.array(Mass).sum()), start
    for _ in range(6):
        world.run(0.25)
        now = energy(world)
        assert now.total <= last + 1e-9 * start
        last = now.total
    assert now.dissipated > 0 or world.system(Collision).restitution == 1
    assert abs(now.error) < (0.02 if is_approximate(world) else 1e-9) * start
    assert momentum(world) == pytest.approx(linear, abs=1e-9 * typical)
    assert angular_momentum(world) == pytest.approx(angular, abs=1e-9 * typical * u * side)


def check_boxed_scene(seed, side):
    world, u = random_scene(seed, side, boxed=True)
    scale = 9.81 * u * u * side * world.array(Mass).sum()
    last = energy(world).total
    for _ in range(8):
        world.run(0.4)
        now = energy(world)
        assert now.total <= last + (1e-4 if is_approximate(world) else 1e-9) * scale
        assert outermost(world) <= SIDE * side / 2 * u * (1 + 1e-9)
        last = now.total
    assert abs(now.error) < (0.02 if is_approximate(world) else 1e-8) * scale
    assert abs(now.supplied) < 1e-8 * scale


@pytest.mark.parametrize("seed", range(16))
def test_a_few_bodies_in_the_open_keep_their_momenta_and_gain_no_energy(seed):
    check_open_scene(seed, 3)


@pytest.mark.parametrize("seed", range(8))
def test_a_crowd_in_the_open_keeps_its_momenta_and_gains_no_energy(seed):
    check_open_scene(seed, 18)


@pytest.mark.parametrize("seed", range(16))
def test_a_few_bodies_stay_in_their_box_and_gain_no_energy(seed):
    check_boxed_scene(seed, 2)


@pytest.mark.parametrize(("seed", "side"), [(seed, (5, 18)[seed // 4]) for seed in range(8)])
def test_a_crowd_stays_in_its_box_and_gains_no_energy(seed, side):
    check_boxed_scene(seed, side)


def motion(world):
    return [world.array(kind).tobytes() for kind in (Position, Velocity, Orientation)]


@pytest.mark.parametrize(("seed", "side"), [(0, 2), (2, 2), (3, 2), (1, 6), (2, 18), (3, 18)])
def test_looking_copying_and_splitting_change_no_bit(seed, side, tmp_path):
    plain, watched = (random_scene(seed, side, boxed=True)[0] for _ in range(2))
    step = plain.dt
    plain.run(150 * step)
    watched.run(70 * step)
    save(watched, tmp_path / "midway")
    copies = [watched.copy(), load(tmp_path / "midway")]
    watched.on(Impact, lambda _: None)
    record(watched, 20 * step, 7.3 * step, total=lambda: energy(watched).total)
    for body, _ in watched.query(Mass)[:3]:
        forces(body)
    watched.run(60 * step)
    for world in copies:
        world.run(80 * step)
    assert all(motion(world) == motion(plain) for world in (watched, *copies))
