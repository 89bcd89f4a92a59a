"""What never touches a crowd, and a force of zero, change nothing in it."""

import numpy as np
import pytest

from newtonia import Box, Force, Material, Position, Radius, Rod, Spring, Springs, Velocity
from systems.crowds.scenes import lattice, marbles, pavement, rigid
from systems.islands.scenes import pyramid, yard
from textbook import BOTH_SOLVERS

pytestmark = BOTH_SOLVERS


class Calm(Force):
    def force(self, bodies, time):
        return np.zeros_like(bodies.position)


def ball_on_a_pavement(world):
    pavement(world, mass=500)
    ball = rigid(world, Radius(0.05), 1, 1.03, 0.6, velocity=(1, 0))
    ball[Material] = Material(restitution=0.5)


def pendulum_on_a_pyramid(world):
    top = pyramid(world, 0, 10)[-1]
    world.spawn(Rod(rigid(world, Radius(0.05), 0.01, 4.5, 11.5, velocity=(0.5, 0)), top))


def spring_on_a_pavement(world):
    pavement(world, mass=500)
    world.spawn(Spring(rigid(world, Radius(0.05), 1, 1, 0.3), (3, 0.3), 20, rest_length=1.5))


def gas(world, speed=3):
    speeds = world.rng.normal(0, speed, (1000, 2))
    for ball in marbles(world, lattice(40, 25) - (-500, -1), 0.2, velocity=speeds):
        ball[Material] = Material(restitution=1, friction=0)


def heap(world):
    marbles(
        world, lattice(50, 20, pitch=0.41) + world.rng.uniform(0, 0.01, (1000, 2)) - (-500, 0), 0.2
    )


def result(scene, *systems, bystanders=None):
    world = yard(0.4, Springs(), *systems, dt=1 / 60)
    scene(world)
    count = len(world.array(Velocity))
    if bystanders:
        bystanders(world)
    world.run(0.75)
    return np.hstack([world.array(Position)[:count], world.array(Velocity)[:count]])


@pytest.mark.parametrize("scene", [ball_on_a_pavement, pendulum_on_a_pyramid, spring_on_a_pavement])
@pytest.mark.parametrize("bystanders", [None, gas, heap])
@pytest.mark.parametrize("forces", [(), (Calm,)], ids=["alone", "zero force"])
def test_a_crowd_moves_as_it_does_alone(scene, bystanders, forces):
    found = result(scene, *(force() for force in forces), bystanders=bystanders)
    assert np.abs(found - result(scene)).max() < 1e-8


@pytest.mark.parametrize("scene", [ball_on_a_pavement, pendulum_on_a_pyramid, spring_on_a_pavement])
def test_a_crowd_sits_out_the_slices_of_a_fast_gas(scene):
    found = result(scene, bystanders=lambda world: gas(world, speed=30))
    assert np.abs(found - result(scene)).max() < 1e-8


def test_a_block_that_waits_is_struck_on_time():
    """A bullet of 1 kg at 300 m/s meets a sliding block of 9 kg, in a step that a gas cuts."""
    world = yard(0, dt=1 / 60)
    bullet = rigid(world, Radius(0.05), 1, -3.85, 0.125, velocity=(300, 0))
    block = rigid(world, Box(0.3, 0.25), 9, 0, 0.125, velocity=(1, 0))
    bullet[Material] = block[Material] = Material(restitution=1, friction=0)
    gas(world, speed=30)
    world.run(1 / 60)
    struck_at, gained = 3.65 / 299, 2 * 299 / 10
    assert block[Position].x == pytest.approx(1 / 60 + gained * (1 / 60 - struck_at), rel=1e-3)
