"""What never touches a crowd, and a force of zero, change nothing in it."""

import numpy as np
import pytest

from newtonia import Force, Material, Position, Radius, Rod, Spring, Springs, Velocity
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


def gas(world):
    """It is so fast that its steps are cut into slices."""
    speeds = world.rng.normal(0, 30, (1000, 2))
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
