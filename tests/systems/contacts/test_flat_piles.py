"""A flat pile's contacts are coloured, and its pairs are kept. Neither may show in its motion."""

import os
import subprocess
import sys

import numba
import numpy as np
import pytest

from builders import solver_of
from newtonia import (
    Box,
    Collision,
    Friction,
    Gravity,
    Inertia,
    Integrator,
    Mass,
    Position,
    Radius,
    RigidRotation,
    Velocity,
    WallBounce,
    World,
    energy,
    load,
    save,
)
from newtonia.core.jit import as_python
from newtonia.core.jit.lanes import WIDTH
from newtonia.systems.substeps.colouring import BATCH, COLOURS
from newtonia.systems.substeps.table import last_table

SHAPES = pytest.mark.parametrize("shape", [Radius(0.5), Box(1, 1)], ids=["discs", "boxes"])


def pile(shape, rows=18):
    walls = WallBounce(left=0, right=21, bottom=0, restitution=0)
    systems = walls, Collision(0.2), Friction(0.3), RigidRotation(), Integrator()
    world = World(Gravity(field=(0, -9.81)), *systems)
    places = 1.05 * (np.indices((20, rows)).reshape(2, -1).T + 0.5)
    places += np.random.default_rng(0).uniform(-0.02, 0.02, places.shape)
    grain = {Mass: 1, type(shape): shape, Inertia: Inertia.of(shape, 1)}
    world.spawn_many({Position: places, Velocity: (0, 0), **grain})
    return world


def hub(count, radius=60.0):
    """Discs that touch a large one all round, and move in on it."""
    systems = Collision(0), Friction(0.3), RigidRotation(), Integrator()
    world = World(WallBounce(bottom=-radius - 1, restitution=0), *systems)
    world.spawn(Position(0, 0), Velocity(0, 0), Mass(count), Radius(radius))
    angle = np.linspace(0, 2 * np.pi, count, endpoint=False)
    outwards = np.column_stack([np.sin(angle), -np.cos(angle)])
    grain = {Mass: 1, Radius: 0.5, Inertia: Inertia.disc(1, 0.5)}
    speeds = -outwards * (1 + 0.5 * outwards[:, :1])
    world.spawn_many({Position: (radius + 0.5) * outwards, Velocity: speeds, **grain})
    return world


def assert_no_block_has_a_body_twice(world):
    sub = solver_of(world).stepper
    entries = sub.entries[: sub.entry_count]
    pairs = as_python(last_table)(sub.tables).pairs[entries["pair"]]
    block = entries["place"] // WIDTH
    sides = [*zip(block, pairs["a"], strict=True)]
    sides += zip(block[~entries["rigid"]], pairs["b"][~entries["rigid"]], strict=True)
    assert len(set(sides)) == len(sides)
    assert len(set(entries["place"])) == len(entries) > 300
    assert block.max() < sub.block_count


def bits(world):
    account = energy(world)
    motion = world.array(Position).tobytes(), world.array(Velocity).tobytes()
    return *motion, account.total, account.dissipated


@SHAPES
def test_each_contact_has_a_lane_and_no_block_has_a_body_twice(shape):
    world = pile(shape)
    world.run(0.75)
    assert_no_block_has_a_body_twice(world)


def test_a_body_with_more_contacts_than_there_are_colours_gets_every_impulse():
    world = hub(320)
    world.step()
    assert solver_of(world).stepper.entry_count >= 320 > COLOURS
    assert_no_block_has_a_body_twice(world)
    world.run(0.25)
    places = world.array(Position)
    assert np.linalg.norm(places[1:] - places[0], axis=1).min() > 60.5 - 0.01


@SHAPES
def test_a_pile_of_many_batches_leaves_few_lanes_empty(shape):
    world = pile(shape, rows=90)
    world.run(2)
    sub = solver_of(world).stepper
    assert sub.entry_count > 4 * BATCH
    assert sub.entry_count > 0.9 * WIDTH * sub.block_count
    assert_no_block_has_a_body_twice(world)


@SHAPES
def test_the_bits_do_not_depend_on_how_a_run_is_split_copied_or_saved(shape, tmp_path):
    whole, split = pile(shape), pile(shape)
    whole.run(2)
    for steps in (1, 37, 2, 50, 13, 17):
        save(split, tmp_path / "pile")
        twins = split.copy(), load(tmp_path / "pile")
        for world in (split, *twins):
            world.run(steps / 60)
        assert bits(twins[0]) == bits(twins[1]) == bits(split)
    assert bits(split) == bits(whole)


def test_the_bits_do_not_depend_on_the_number_of_threads():
    def final(threads):
        numba.set_num_threads(threads)
        world = pile(Radius(0.5))
        world.run(1)
        return bits(world)

    assert final(1) == final(numba.config.NUMBA_NUM_THREADS)


@SHAPES
def test_a_pile_moves_alike_when_kernels_run_as_plain_python(shape, tmp_path):
    world = pile(shape)
    world.run(0.1)
    save(world, tmp_path / "pile")
    script = "import newtonia as n; w = n.load('pile'); w.step(); n.save(w, 'pile')"
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    subprocess.run([sys.executable, "-c", script], env=environment, cwd=tmp_path, check=True)
    world.step()
    assert load(tmp_path / "pile").array(Velocity) == pytest.approx(world.array(Velocity), abs=1e-9)


def move_into_the_pile(world, grain):
    grain[Position].x, grain[Position].y = 15.2, 16.9


def make_heavy(world, grain):
    grain[Mass].value = 30


def throw(world, grain):
    grain[Velocity].x = 40


def make_smooth(world, grain):
    world.system(Friction).kinetic = 0.05


@SHAPES
@pytest.mark.parametrize("edit", [move_into_the_pile, make_heavy, throw, make_smooth])
def test_an_edit_in_place_acts_as_it_does_in_a_world_that_has_kept_nothing(shape, edit):
    world = pile(shape)
    world.run(3)
    untouched = world.copy()
    edit(world, world.query(Mass)[17][0])
    twin = world.copy()
    for each in (world, twin, untouched):
        each.run(0.25)
    assert bits(world) == bits(twin) != bits(untouched)
