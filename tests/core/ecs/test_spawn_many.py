"""`spawn_many`: many entities from arrays, lists and table columns."""

import numpy as np
import pandas as pd
import pytest

from newtonia import (
    AngularVelocity,
    Fixed,
    Inertia,
    Mass,
    Name,
    Orientation,
    Position,
    SceneError,
    Velocity,
    World,
)

POINTS = [[1, 2], [3, 4], [5, 6]]
TABLE = pd.DataFrame({"x": [1, 3, 5], "y": [2, 4, 6], "m": [7, 8, 9]}, index=[30, 20, 10])


@pytest.mark.parametrize(
    "points",
    [
        POINTS,
        tuple(map(tuple, POINTS)),
        np.array(POINTS, np.float32),
        np.asfortranarray(POINTS),
        TABLE[["x", "y"]],
        (TABLE.x, TABLE.y),
        [Position(*point) for point in POINTS],
        [(1, 2), (3, 4, 0), (5, 6)],
    ],
)
@pytest.mark.parametrize("masses", [[7, 8, 9], (7, 8, 9), range(7, 10), TABLE.m, TABLE[["m"]]])
def test_every_form_gives_the_same_world(points, masses):
    world = World()
    bodies = world.spawn_many({Position: points, Mass: masses})
    assert world.array(Position).tolist() == [[1, 2, 0], [3, 4, 0], [5, 6, 0]]
    assert [body[Mass].value for body in bodies] == [7, 8, 9]


@pytest.mark.parametrize("velocity", [(1, 2, 3), [1, 2, 3], np.arange(1, 4), Velocity(1, 2, 3)])
def test_a_single_value_goes_to_all(velocity):
    world = World()
    world.spawn_many({Position: POINTS, Velocity: velocity, Mass: np.float32(2), Fixed: Fixed()})
    assert world.array(Velocity).tolist() == [[1, 2, 3]] * 3
    assert world.array(Mass).tolist() == [2] * 3
    assert len(world.query(Fixed)) == 3


def test_values_mean_what_they_mean_to_the_constructor():
    bodies = World().spawn_many(
        {Name: ["a", "b"], Inertia: 2, Orientation: [0.5, 1.0], AngularVelocity: np.array([3, 4])}
    )
    assert bodies[1][Name].text == "b"
    assert bodies[1][Inertia] == Inertia(2)
    assert bodies[1][Orientation].angle == pytest.approx(1.0)
    assert bodies[1][AngularVelocity] == AngularVelocity(0, 0, 4)


def test_no_rows_make_no_entities():
    assert list(World().spawn_many({Position: np.zeros((0, 2)), Mass: 1})) == []


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({Position: POINTS, Mass: [1, 2]}, "3 of Position, 2 of Mass"),
        ({Position: POINTS, Mass: [1, -2, 3]}, "index 1"),
        ({Position: POINTS, Mass: [1, 2, np.nan]}, "index 2"),
        ({Position: POINTS, Mass: "heavy"}, "must be a number"),
        ({Position: np.zeros((2, 5))}, "Position"),
        ({Position: (1, 2)}, "use spawn"),
        ({Position: np.broadcast_to(0.0, (10**8, 2))}, "at most"),
    ],
)
def test_bad_input_spawns_nothing(given, message):
    world = World()
    with pytest.raises(SceneError, match=message):
        world.spawn_many(given)
    assert world.query() == []
