"""The demos of springs, spin and chaos show what they say they do."""

import math

import numpy as np
import pytest

from newtonia import Orientation, Position, Render, SceneError, Velocity, angular_momentum, energy
from newtonia_demos import chaos, double_pendulum, football, spinning_block, spring, top
from systems.joints.scenes import G, length_error, place


def test_the_spring_follows_its_sine():
    world = spring.build(mass=2, stiffness=18, amplitude=0.3, phase=0.4)
    world.run(5)
    assert world["mass"][Position].x == pytest.approx(0.3 * math.sin(15.4), rel=1e-10)


@pytest.mark.parametrize(("method", "kept"), [("auto", True), ("momentum", False)])
def test_the_blocks_energy_depends_on_the_scheme(method, kept):
    world = spinning_block.build(method)
    world.run(20)
    assert (abs(energy(world).error) < 0.01 * energy(world).total) == kept


def test_the_top_stays_up_only_while_it_spins():
    for spin, stays_up in ((70, True), (0, False)):
        world = top.build(spin)
        assert world.run(3, until=lambda w=world: w.array(Position)[0, 1] < 0) != stays_up


def test_the_footballs_nose_keeps_its_angle_to_the_spin():
    world = football.build()
    ball = world["ball"]
    world.run(2)
    spin = angular_momentum(world) - 0.42 * np.cross(place(ball), world.array(Velocity)[0])
    assert spin @ ball[Orientation].matrix[:, 0] == pytest.approx(0.0018 * 60, rel=1e-9)


@pytest.mark.parametrize("links", [1, 2, 7])
def test_a_pendulum_of_any_number_of_links_keeps_its_energy(links):
    world = double_pendulum.build(links)
    world.run(10)
    assert len(world.array(Position)) == links
    assert abs(energy(world).error) < 1e-8 * G
    assert length_error(world) < 1e-14


def test_too_few_are_refused():
    with pytest.raises(SceneError, match="at least one"):
        double_pendulum.build(0)
    with pytest.raises(SceneError, match="at least two"):
        chaos.build(1)


def test_the_chaotic_pendulums_part_as_the_ensemble_does():
    world = chaos.build(count=6, runs=2)
    (plot,) = world.system(Render)._extras
    (apart,) = plot.curves.values()
    assert 1e-7 < apart() < 1e-5
    assert 1e-7 < plot.theory(0) < 1e-5
    world.run(15)
    assert apart() > 0.1
    assert plot.theory(15) > 0.01
