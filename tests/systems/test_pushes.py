"""Applied forces, against closed forms."""

import math

import numpy as np
import pytest

from builders import bits, one_body
from newtonia import (
    AngularVelocity,
    Box,
    Collision,
    Friction,
    Gravity,
    Incline,
    Inertia,
    Integrator,
    Mass,
    Merge,
    Orientation,
    Position,
    Push,
    Pushes,
    Radius,
    RigidRotation,
    SceneError,
    SceneWarning,
    Velocity,
    WallBounce,
    World,
    acceleration,
    energy,
    forces,
    load,
    resting_on,
    rigid_body,
    save,
)
from newtonia.core.world.access import simulation_of
from textbook import BOTH_SOLVERS, approx, tiny

G = 9.81


def rough_world(*systems):
    gravity = Gravity(field=(0, -G))
    return World(gravity, Friction(0.2), Pushes(), RigidRotation(), Integrator(), *systems)


def crate_on_floor(force):
    world = rough_world(WallBounce(bottom=0))
    crate = world.spawn(Position(0, 0.1), *rigid_body(Box(0.4, 0.2), mass=2))
    return world, crate, world.spawn(Push(crate, force))


@BOTH_SOLVERS
def test_a_slanting_pull_lightens_the_crate():
    world, crate, push = crate_on_floor(Push.polar(10, degrees=30))
    world.run(2)
    assert crate[Velocity].x == approx(2 * 2.868127, rel=1e-6)
    assert forces(crate)[push] == pytest.approx([75**0.5, 5, 0])
    assert forces(crate).normal[1] == approx(2 * G - 5, rel=1e-9)
    assert energy(world).supplied == approx(75**0.5 * crate[Position].x, rel=1e-9)
    assert abs(energy(world).error) < tiny(1e-9) * energy(world).supplied


@BOTH_SOLVERS
def test_a_block_is_pushed_up_an_incline():
    world = rough_world(Collision())
    ramp = world.spawn(Incline(degrees=30, length=4))
    crate = Box(0.4, 0.2)
    block = world.spawn(*resting_on(ramp, crate, distance=1), *rigid_body(crate, mass=2))
    world.spawn(Push(block, Push.polar(15, degrees=30)))
    world.run(1)
    assert block[Velocity].vector == approx(Push.polar(0.8958582, degrees=30), rel=1e-6)
    assert block[Orientation].degrees == approx(30)


@BOTH_SOLVERS
def test_a_growing_push_starts_the_crate_when_it_passes_the_friction():
    world, crate, _ = crate_on_floor(lambda t: (2 * t, 0))
    world.run(4)
    assert crate[Velocity].x == approx((4 - 0.2 * G) ** 2 / 2, rel=1e-7)


@BOTH_SOLVERS
def test_an_edit_wakes_a_crate_that_has_long_been_at_rest():
    world, crate, push = crate_on_floor((1, 0))
    world.run(3)
    push[Push].force = 10, 0
    world.run(1)
    assert crate[Velocity].x == approx(5 - 0.2 * G, rel=1e-7)


def test_a_brief_pulse_gives_its_impulse():
    world, body = one_body(Pushes(), Integrator(), mass=2)
    world.spawn(Push(body, lambda t: (0, 1000, 0) if 1.234 < t < 1.237 else (0, 0, 0)))
    world.run(3)
    assert body[Velocity].y == pytest.approx(1.5, rel=1e-9)


def test_a_force_may_read_the_world():
    world, body = one_body(Pushes(), Integrator())
    world.spawn(Push(body, lambda t: -4 * body[Position].vector))
    world.run(2)
    assert body[Position].x == pytest.approx(math.cos(4), abs=1e-8)


def test_a_thruster_on_the_rim_gives_a_steady_torque():
    world = World(Pushes(), RigidRotation(), Integrator())
    wheel = world.spawn(Position(0, 0), Velocity(0, 0), Mass(1), Inertia(2))
    world.spawn(Push(wheel, (0, 3), at=(0.5, 0), turns=True))
    world.run(2)
    assert wheel[AngularVelocity].z == pytest.approx(1.5, rel=1e-9)
    assert forces(wheel).torque == pytest.approx([0, 0, 1.5])
    assert acceleration(wheel) == pytest.approx([-3 * math.sin(1.5), 3 * math.cos(1.5), 0])
    assert abs(energy(world).error) < 1e-8


def test_a_central_thruster_follows_a_steady_spin():
    world = World(Pushes(), RigidRotation(), Integrator())
    craft = world.spawn(Position(0, 0), *rigid_body(Radius(1), mass=1), AngularVelocity(0, 2, 0))
    world.spawn(Push(craft, (2, 0), turns=True))
    world.run(1)
    assert craft[Velocity].vector == pytest.approx([math.sin(2), 0, math.cos(2) - 1], abs=1e-9)


def test_editing_the_force_at_each_step_makes_no_new_plan():
    world, body = one_body(Pushes(), Integrator(), dt=0.125)
    push = world.spawn(Push(body, (0, 0)))[Push]
    plan = simulation_of(world).engine.ready()
    for k in range(8):
        push.force = k, 0
        world.step()
    assert simulation_of(world).engine.plan is plan
    assert body[Velocity].x == pytest.approx(3.5)
    assert energy(world).supplied == pytest.approx(3.5**2 / 2)


def test_pushes_come_and_go_and_change_their_kind():
    world, body = one_body(Pushes(), Integrator())
    other = world.spawn(Position(0, 0), Velocity(0, 0), Mass(1))
    first = world.spawn(Push(body, (1, 0)))
    for _ in range(3):
        extra = world.spawn(Push(body, (0, 2)))
        world.run(0.5)
        extra.destroy()
        world.run(0.5)
    first[Push].body = other
    world.run(1)
    first[Push].force = lambda t: (0, t)
    world.run(1)
    assert world.array(Velocity) == pytest.approx(np.array([[3, 3, 0], [1, 4.5, 0]]))
    other.destroy()
    assert not first.alive


def test_a_push_is_saved_and_copied(tmp_path):
    world, _, _ = crate_on_floor((9, 1))
    world.run(0.5)
    save(world, tmp_path / "crate.newtonia")
    worlds = world, world.copy(), load(tmp_path / "crate.newtonia")
    for each in worlds:
        each.run(0.5)
    assert len(set(map(bits, worlds))) == 1


def test_a_push_goes_on_after_a_merge():
    world = World(Pushes(), Merge(), Integrator())
    light = world.spawn(Position(0, 0), Velocity(0, 0), Mass(1), Radius(0.1))
    heavy = world.spawn(Position(1, 0), Velocity(0, 0), Mass(3), Radius(0.1))
    world.spawn(Push(light, (2, 0)))
    world.run(2)
    assert heavy[Velocity].x == pytest.approx(1)


def test_slips_are_named():
    world, body = one_body(Integrator())
    with pytest.raises(SceneError, match="needs a direction"):
        Push(body, 10)
    with pytest.warns(SceneWarning, match="looks like radians"):
        Push.polar(10, degrees=math.pi / 6)
    world.spawn(Push(body, (1, 0)))
    with pytest.warns(SceneWarning, match="no Pushes"):
        world.step()
