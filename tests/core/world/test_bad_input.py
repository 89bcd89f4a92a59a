"""Bad input is refused with advice, and a failed run leaves its last good step."""

import math
import warnings

import numpy as np
import pytest

from newtonia import (
    Drag,
    Inertia,
    Integrator,
    Mass,
    Name,
    Orientation,
    Position,
    Radius,
    SceneError,
    SceneWarning,
    SimulationError,
    System,
    Velocity,
    World,
)


@pytest.mark.parametrize("kind", [Mass, Radius])
@pytest.mark.parametrize("value", [0, -1, math.nan, math.inf, "heavy", "2", None, [1], 1j])
def test_a_bad_size_is_refused_on_creation_and_on_assignment(kind, value):
    with pytest.raises(SceneError, match=kind.__name__):
        kind(value)
    body = World().spawn(kind(3))
    with pytest.raises(SceneError, match=kind.__name__):
        body[kind].value = value
    assert body[kind].value == 3


@pytest.mark.parametrize("moments", [(1, 1, 3), (0,), (-1,), (0, 0, 2), (1, 1, 1, 2), (1, 2)])
def test_an_impossible_inertia_is_refused(moments):
    with pytest.raises(SceneError):
        Inertia(*moments)


def test_an_assignment_cannot_make_an_inertia_impossible():
    body = World().spawn(Inertia(1, 2, 3))
    with pytest.raises(SceneError, match="principal moments"):
        body[Inertia].zz = 3.1
    body[Inertia].zz = 2.5
    assert body[Inertia] == Inertia(1, 2, 2.5)


def test_a_slip_suggests_the_nearest_name():
    world = World(Drag())
    ball = world.spawn(Position(0, 0), Name("Earth"))
    with pytest.raises(SceneError, match="Did you mean 'x'"):
        ball[Position].X = 1
    with pytest.raises(SceneError, match="Did you mean 'rk4'"):
        Integrator("rk5")
    with pytest.raises(SceneError, match="Did you mean 'Earth'"):
        world["Eatrh"]
    with pytest.raises(SceneError, match="Did you mean 'linear'"):
        world.system(Drag).liner = 1


@pytest.mark.parametrize(
    "slip",
    [
        lambda: World(dt=0),
        lambda: World(dt="fast"),
        lambda: World(seed=-1),
        lambda: World(Integrator(), Integrator("rk4")),
        lambda: World().run(-1),
        lambda: World().run(math.inf),
        lambda: World().run(1, until=False),
        lambda: World().spawn(Mass(1), Mass(2)),
        lambda: World().system(Drag),
        lambda: World().remove(Drag()),
        lambda: Drag(linear=-1),
        lambda: Drag(wind=3),
        lambda: Integrator(tolerance=0),
        lambda: Integrator(lambda x: x),
    ],
)
def test_slips_are_refused_where_they_are_made(slip):
    with pytest.raises(SceneError):
        slip()


@pytest.mark.parametrize(
    ("components", "systems", "message"),
    [
        ([Position(0, 0), Velocity(1, 0)], [], "no Integrator"),
        ([Position(0, 0), Mass(1)], [Integrator()], "no Velocity"),
        ([Inertia(1)], [], "no RigidRotation"),
    ],
)
def test_a_doubtful_scene_warns_once_at_the_users_line(components, systems, message):
    world = World(*systems)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for _ in range(3):
            world.spawn(*components)
            world.run(0.1)
    assert [(w.category, w.filename) for w in caught] == [(SceneWarning, __file__)]
    assert message in str(caught[0].message)


def test_drag_needs_a_mass():
    world = World(Drag(linear=1), Integrator())
    body = world.spawn(Position(0, 0), Velocity(1, 0), Name("dust"))
    with pytest.raises(SceneError, match=r"Drag.*dust"):
        world.step()
    body[Mass] = Mass(1)
    world.run(1)
    assert body[Velocity].x == pytest.approx(math.exp(-1))


def test_a_failing_rule_is_named_and_keeps_its_traceback():
    class Clumsy(System):
        def process(self, dt):
            return 1 / 0

    with pytest.raises(SimulationError, match="Clumsy raised ZeroDivisionError") as caught:
        World(Clumsy()).step()
    assert isinstance(caught.value.__cause__, ZeroDivisionError)


def test_a_blow_up_leaves_the_last_good_step():
    world = World(Drag(linear=1000), Integrator("euler"), dt=1)
    body = world.spawn(Position(0, 0), Velocity(1, 0), Mass(1), Name("stone"))
    with (
        pytest.warns(SceneWarning, match="too long"),
        pytest.raises(SimulationError, match="stone"),
    ):
        world.run(1000)
    # Each Euler step multiplies the velocity by 1 − 1000.
    assert body[Velocity].x == pytest.approx((-999.0) ** world.time)
    assert world.time > 40


def test_a_mover_that_would_overflow_stays_where_it_was():
    world = World(Integrator(), dt=1)
    world.spawn_many({Position: np.zeros((2, 2)), Velocity: [(1, 0), (1e308, 0)]})
    with pytest.raises(SimulationError, match=r"time 1.*largest number"):
        world.run(5)
    assert (world.time, world.array(Position)[:, 0].tolist()) == (1, [1, 1e308])


def test_an_angle_in_degrees_is_doubted():
    with pytest.warns(SceneWarning, match="radians"):
        Orientation(90)


def test_a_vector_component_is_not_mistaken_for_a_list():
    with pytest.raises(SceneError, match="Unpack"):
        Position((1, 2))
    for slip in (list, lambda position: position[0]):
        with pytest.raises(TypeError, match="vector"):
            slip(Position(1, 2))
