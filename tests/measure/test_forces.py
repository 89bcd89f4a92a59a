"""Reading one body's forces, acceleration, energy and momenta."""

import math

import attrs
import numpy as np
import pytest

from builders import Well
from newtonia import (
    AngularVelocity,
    Box,
    Collision,
    Drag,
    Fixed,
    Friction,
    Gravity,
    Hinge,
    Inertia,
    Joints,
    Motor,
    Orientation,
    PairForce,
    Pivot,
    Position,
    Radius,
    Rod,
    SceneError,
    Segment,
    Spring,
    Springs,
    Velocity,
    WallBounce,
    acceleration,
    angular_momentum,
    energy,
    forces,
    momentum,
)
from systems.machines.parts import G, body, near, shop


def test_a_ladder_against_a_smooth_wall():
    floor, wall = WallBounce(bottom=0, friction=1), WallBounce(left=0, friction=0)
    world = shop(floor, wall, Friction(), g=G)
    parts = Segment((-2, 0), (2, 0)), Inertia.box(10, 4, 0), Orientation(-math.pi / 3)
    ladder = body(world, (1, math.sqrt(3)), 10.0, *parts)
    world.run(1)
    found, push = forces(ladder), 5 * G / math.sqrt(3)
    assert found.friction == near([-push, 0, 0], 1e-7)
    assert found.normal == near([push, 10 * G, 0], 1e-7)
    assert (*found[wall], *found[floor]) == near((push, 0, 0, 0, 10 * G, 0), 1e-7)
    assert found[WallBounce] + found[Friction] + found[Gravity] == near(found.net)
    assert (*found.net, *found.torque) == near((0,) * 6)


def test_each_source_has_its_share_and_a_fixed_body_feels_the_reactions():
    world = shop(Collision(), Friction(0.2), Springs(), Drag(linear=3), g=G)
    floor = world.spawn(Position(0, -0.5), Box(20, 1), Fixed())
    block = body(world, (0, 0.25), 2.0, Box(1, 0.5), v=(1, 0))
    rider = body(world, (0, 0.75), 1.0, Box(0.5, 0.5), v=(2, 0))
    spring = world.spawn(Spring(block, (5, 0.25), 10, 4))
    found = forces(block)
    assert found[floor] == near([-0.6 * G, 3 * G, 0])
    assert found[rider] == near([0.2 * G, -G, 0])
    for source in (spring, spring[Spring], Springs, world.system(Springs)):
        assert found[source] == near([10, 0, 0])
    assert (*found[Drag], *found[Joints]) == near((-3, 0, 0, 0, 0, 0))
    assert acceleration(block) == near([(7 - 0.4 * G) / 2, 0, 0])
    assert forces(floor).net == near([0.6 * G, -3 * G, 0])
    assert spring[Spring].force == near([10, 0, 0])
    assert "Normal force" in repr(found)
    with pytest.raises(SceneError, match="WallBounce is no source"):
        found[WallBounce]


def test_a_pivot_bears_a_quarter_of_a_rod_that_is_let_go_level():
    world = shop(g=G)
    rod = body(world, (1, 0), 4.0, Inertia.box(4, 2, 0))
    pivot = world.spawn(Pivot(rod, at=(0, 0)))[Pivot]
    assert (*pivot.force, *pivot.torque) == near((0, G, 0, 0, 0, -G))
    assert (forces(rod).torque[2], acceleration(rod)[1]) == near((-G, -0.75 * G))


def test_a_links_force_is_that_on_its_first_end_whatever_that_is():
    world = shop(g=G)
    rod = world.spawn(Rod((0, 0), body(world, (0, -1), 2.0)))[Rod]
    assert (*rod.force, rod.tension) == near((0, -2 * G, 0, 2 * G))


def test_a_hinges_torque_has_its_spring_and_its_motor_in_it():
    world = shop()
    wheel = body(world, (0, 0), 1.0, Inertia(1))
    axle = world.spawn(Hinge(wheel, at=(0, 0), stiffness=3, rest=1), Motor(torque=4))
    assert axle[Hinge].torque == near([0, 0, 7])
    assert forces(wheel).torque == near([0, 0, 7])


def test_a_test_particle_has_an_acceleration_but_feels_no_force():
    world = shop(g=G)
    speck = world.spawn(Position(0, 0), Velocity(0, 0))
    assert acceleration(speck) == near([0, -G, 0])
    with pytest.raises(SceneError, match="has no Mass"):
        forces(speck)
    with pytest.raises(SceneError, match="takes a body"):
        forces(world)


def test_the_totals_of_one_body_and_of_several():
    world = shop(g=G)
    disc = body(world, (1, 2), 2.0, Radius(1), Inertia.disc(2, 1), AngularVelocity(3), v=(4, 0))
    other = body(world, (0, 0), 5.0, v=(0, 1))
    found = energy(disc)
    assert (found.translational, found.rotational, found.potential) == near((16, 4.5, 4 * G))
    assert (found.kinetic, found.total) == near((20.5, 20.5 + 4 * G))
    assert (energy(world).translational, energy(world).rotational) == near((18.5, 4.5))
    assert (*momentum(disc), *momentum([disc, other])) == near((8, 0, 0, 8, 5, 0))
    assert angular_momentum(disc)[2] == near(3 - 16)
    assert angular_momentum(disc, about=disc)[2] == near(3)
    assert angular_momentum(world, about=(1, 2))[2] == near(3 - 5)
    with pytest.raises(SceneError, match="Only a whole world"):
        _ = found.dissipated
    with pytest.raises(SceneError, match="a World, a body or a list"):
        energy("disc")


@attrs.define
class Repulsion(PairForce):
    def force(self, a, b, r):
        return 1 / r**2

    def potential(self, a, b, r):
        return 1 / r


def test_a_bodys_potential_energy_is_what_would_go_with_it():
    world = shop(Gravity(G=2, softening=0.1), Springs(), Well(3), Repulsion(), g=G)
    places = np.random.default_rng(1).normal(size=(4, 3))
    bodies = [body(world, place, 1.0 + k, Inertia(1)) for k, place in enumerate(places)]
    world.spawn(Spring(bodies[0], bodies[1], 7, 0.1))
    world.spawn(Spring(bodies[2], bodies[3], 5, 0.2))
    world.spawn(Hinge(bodies[0], bodies[2], at=(0, 0), stiffness=2, rest=1))
    assert energy(bodies).potential == near(energy(world).potential)
    for chosen in ([bodies[1]], bodies[:2]):
        rest = world.copy()
        for one in chosen:
            rest[one].destroy()
        assert energy(chosen).potential == near(energy(world).potential - energy(rest).potential)
