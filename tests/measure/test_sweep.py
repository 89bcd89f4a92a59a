"""`sweep`: every combination of settings, as a table."""

import math
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
import pytest

from newtonia import (
    Gravity,
    Integrator,
    Position,
    SceneError,
    SceneWarning,
    SimulationError,
    Velocity,
    World,
    sweep,
)


@pytest.fixture
def threads():
    with ThreadPoolExecutor(2) as pool:
        yield pool


def test_ranges_on_every_core_are_the_textbooks():
    def landing(angle, g, speed):
        world = World(Gravity(field=(0, -g)), Integrator())
        ball = world.spawn(
            Position(0, 0), Velocity(speed * math.cos(angle), speed * math.sin(angle))
        )
        world.run(20, until=lambda: ball[Position].y < 0)
        return {"place": ball[Position], "time": world.time}

    table = sweep(landing, angle=np.array([0.9, 0.3, 0.6]), g=(10, 2), speed=4)
    assert list(table) == ["angle", "g", "speed", "place", "time"]
    assert table["angle"].tolist() == [0.9, 0.9, 0.3, 0.3, 0.6, 0.6]
    assert table["place"][:, 0] == pytest.approx(16 * np.sin(2 * table["angle"]) / table["g"])
    (axis,) = table.plot("time").axes
    assert [text.get_text() for text in axis.get_legend().get_texts()] == ["g=10", "g=2"]
    assert axis.lines[1].get_ydata() == pytest.approx(4 * np.sin([0.3, 0.6, 0.9]))


def test_failed_runs_are_kept_apart(threads):
    with pytest.warns(SceneWarning, match="1 of 3 runs failed.*x=0 raised ZeroDivisionError"):
        table = sweep(lambda x: 1 / x, threads, x=[2, 0, 4])
    assert (table["x"].tolist(), table["result"].tolist()) == ([2, 4], [0.5, 0.25])
    ((choice, error),) = table.failures
    assert (choice, type(error)) == ({"x": 0}, ZeroDivisionError)
    assert str(table).splitlines() == ["x  result", "2     0.5", "4    0.25", "Failed runs: 1"]
    with pytest.raises(SimulationError, match="Every run of the sweep failed"):
        sweep(lambda x: 1 / x, threads, x=[0])


def test_text_stays_text_in_a_table(threads, tmp_path):
    table = sweep(lambda way, wind: len(way) / 2, threads, way=["rk4", "=1+1"], wind=[(1, 0)])
    table.to_csv(tmp_path / "a.csv", decimal=",")
    lines = (tmp_path / "a.csv").read_text("utf-8-sig").splitlines()
    assert lines == ["way;wind.x;wind.y;result", "rk4;1;0;1,5", "'=1+1;1;0;2,0"]
    assert table.to_pandas().set_index("way")["result"].to_dict() == {"rk4": 1.5, "=1+1": 2}
    assert table.plot(path=tmp_path / "a.png").axes[0].get_xlabel() == "way"


def test_no_result_is_lost_whatever_its_form(threads):
    class Pair(NamedTuple):
        n: int
        rest: list

    table = sweep(lambda n: Pair(-n, [0] * n), threads, n=range(1, 3))
    assert (table["result n"].tolist(), table["rest"].tolist()) == ([-1, -2], [[0], [0, 0]])
    assert np.isnan(sweep(lambda n: n or None, threads, n=[0, 1])["result"]).tolist() == [1, 0]


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({}, "needs values"),
        ({"angel": [1], "g": 1}, "Did you mean 'angle'"),
        ({"angle": [1]}, "missing a required argument: 'g'"),
        ({"angle": [], "g": 1}, "no values"),
        ({"angle": range(2000), "g": range(2000)}, "at most 1,000,000"),
        ({"angle": [1], "g": 1, "executor": 4}, "must be a concurrent"),
    ],
)
def test_slips_are_refused_before_any_run(values, message):
    with pytest.raises(SceneError, match=message):
        sweep(lambda angle, g: 0, **values)
