"""What passes through what, when it enters a sensor, and users' laws of contact."""

import math

import numpy as np
import pytest

import newtonia as nt
from builders import bits
from newtonia import (
    Box,
    Collision,
    ContactLaw,
    Entered,
    Gravity,
    Integrator,
    Layer,
    Left,
    Mass,
    Position,
    Radius,
    SceneError,
    Sensor,
    Velocity,
    WallBounce,
    World,
    component,
    energy,
)

G = 9.81
both_solvers = pytest.mark.parametrize("solver", ["auto", "substeps"])


def ball(world, place, velocity, *more, radius=0.1):
    return world.spawn(Position(*place), Velocity(*velocity), Mass(1), Radius(radius), *more)


def log_of(world, *kinds):
    log = []
    for kind in kinds:
        world.on(kind, log.append)
    return log


@both_solvers
@pytest.mark.parametrize(
    ("first", "second", "passes"),
    [
        (Layer("a", "b"), Layer("b"), True),
        (Layer("a"), Layer("b", ["a"]), True),
        (Layer("a", "a"), Layer("a"), True),
        (Layer("a", "a"), Layer("b"), False),
        (Layer("a", "a"), nt.Color("red"), False),
        (Sensor(), nt.Color("red"), True),
    ],
)
def test_two_pass_if_either_ignores_the_other(first, second, passes, solver):
    world = World(Collision(), Integrator(), solver=solver)
    mover = ball(world, (0, 0), (1, 0), first)
    ball(world, (1, 0), (0, 0), second)
    world.run(2)
    assert mover[Velocity].x == pytest.approx(float(passes), abs=1e-6)


def test_a_layer_can_be_changed_during_a_run():
    world = World(Collision(), Integrator())
    mover = ball(world, (0, 0), (1, 0), Layer("ghost", "wall"))
    for x in (1, 3):
        world.spawn(Position(x, 0), Box(0.2, 2), Layer("wall"))
    world.run(2)
    mover[Layer].ignores = ()
    world.run(1)
    assert mover[Position].x == pytest.approx(2.6)


def test_a_layer_that_nobody_has_is_refused():
    world = World(Collision(), Integrator())
    ball(world, (0, 0), (1, 0), Layer("ghost", "ghosts"))
    with pytest.raises(SceneError, match="Did you mean 'ghost'"):
        world.step()


@both_solvers
@pytest.mark.parametrize("shape", [Box(0.02, 1), Box(0.02, 1, 1), Radius(0.01)])
@pytest.mark.parametrize("start", [-1, -2.3, -7.77])
def test_a_bullet_is_timed_through_a_thin_sensor(start, shape, solver):
    world = World(Collision(), Integrator(), solver=solver)
    gate, bullet = world.spawn(Position(0, 0), shape, Sensor()), ball(world, (start, 0), (300, 0))
    log = log_of(world, Entered, Left)
    world.run(0.1)
    assert [(type(e), e.sensor, e.body) for e in log] == [
        (Entered, gate, bullet),
        (Left, gate, bullet),
    ]
    assert log[0].time == pytest.approx((-start - 0.11) / 300, rel=1e-7)
    assert log[1].time - log[0].time == pytest.approx(0.22 / 300, rel=1e-6)


def test_a_bounce_inside_one_step_is_followed_and_told_in_order():
    world = World(Gravity(field=(0, -G)), Collision(), WallBounce(bottom=0), Integrator(), dt=1)
    world.spawn(Position(0, 0), Box(2, 0.4), Sensor())
    ball(world, (0, 1.1), (0, 0))
    log = log_of(world, Entered, Left, nt.Impact)
    world.step()
    enters, lands = math.sqrt(1.6 / G), math.sqrt(2 / G)
    assert [e.time for e in log] == pytest.approx([enters, lands, 2 * lands - enters], rel=1e-7)
    assert log[1].speed == pytest.approx(G * lands)


def test_sensors_change_no_motion_and_count_a_crowd():
    worlds = [
        World(Gravity(field=(0, -G)), Collision(0.2), WallBounce(0, 3, 0), Integrator())
        for _ in "ab"
    ]
    for world in worlds:
        places = np.indices((9, 9)).reshape(2, -1).T * 0.3 + world.rng.uniform(0.2, 0.25, (81, 2))
        world.spawn_many({Position: np.add(places, (0, 2)), Velocity: (0, 0), Mass: 1, Radius: 0.1})
    gate = worlds[0].spawn(Position(1.5, 0), Box(4, 3), Sensor())
    log = log_of(worlds[0], Entered, Left)
    for world in worlds:
        world.dt = 1 / 60
        world.run(1.2)
    assert np.array_equal(worlds[0].array(Position)[:81], worlds[1].array(Position))
    assert sum(1 if isinstance(e, Entered) else -1 for e in log) == len(nt.touching(gate)) > 60


def test_a_moving_sensor_edits_and_copies():
    world = World(Collision(), Integrator())
    world.spawn(nt.Driven(lambda time: (time, 0)), Radius(0.4), Sensor())
    post = world.spawn(Position(1, 0), Radius(0.1))
    assert world.run(2, until=Entered)
    world.run(0.7 - world.time)
    twin = world.copy()
    logs = [log_of(each, Entered, Left) for each in (world, twin)]
    post[Position].y = 5
    world.run(1)
    twin.run(1)
    assert [[(type(e), round(e.time, 6)) for e in log] for log in logs] == [
        [(Left, 0.7)],
        [(Left, 1.5)],
    ]


@component
class Special:
    pass


class Softer(ContactLaw):
    requires = (Special,)

    def restitution(self, bodies, contacts):
        return 1 - 0.05 * contacts.speed


@pytest.mark.parametrize(
    ("solver", "more"), [("auto", ()), ("auto", (nt.Drag(1e-12),)), ("substeps", ())]
)
def test_a_restitution_that_falls_with_the_speed(solver, more):
    systems = Gravity(field=(0, -G)), WallBounce(bottom=0), Softer(), Integrator()
    world = World(*systems, *more, solver=solver)
    ball(world, (0, 2.1), (0, 0), Special())
    log = log_of(world, nt.Impact)
    world.run(3)
    speed = math.sqrt(4 * G)
    time = speed / G
    assert len(log) > 3
    for impact in log:
        assert (impact.time, impact.speed) == pytest.approx((time, speed), rel=1e-6)
        speed *= 1 - 0.05 * speed
        time += 2 * speed / G
    assert energy(world).dissipated == pytest.approx(2 * G - speed**2 / 2)


class OneWay(ContactLaw):
    requires = (Special,)

    def touches(self, bodies, contacts):
        return contacts.normal[:, 1] < -0.5


@both_solvers
@pytest.mark.parametrize("shape", [Radius(0.1), Box(0.2, 0.2)])
def test_one_rises_through_a_platform_as_another_lands(solver, shape):
    world = World(Gravity(field=(0, -G)), Collision(0.5), OneWay(), Integrator(), solver=solver)
    platform = world.spawn(Position(0, 1), Box(4, 0.2), Special())
    riser = world.spawn(Position(-1, 0), Velocity(0, 6), Mass(1), shape)
    world.spawn(Position(1, 1.3), Velocity(0, 0), Mass(1), shape)
    world.run(0.18)
    assert riser not in nt.touching(platform)
    twin, log = world.copy(), log_of(world, nt.Impact)
    world.run(3)
    twin.run(3)
    assert bits(twin) == bits(world)
    assert world.array(Position)[1:, 1] == pytest.approx(1.2, abs=1e-4)
    first = next(impact for impact in log if impact.a is riser)
    assert first.time == pytest.approx((6 + math.sqrt(36 - 2.4 * G)) / G, rel=1e-5)
    assert len(nt.touching(platform)) == 2


def test_a_restitution_out_of_range_is_refused():
    world = World(WallBounce(bottom=0), Softer(), Integrator())
    ball(world, (0, 1), (0, -30), Special())
    with pytest.raises(nt.SimulationError, match=r"Softer\.restitution returned -0\.5"):
        world.run(1)
