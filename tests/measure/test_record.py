"""`record`: sampling a run without changing it."""

import csv
import math

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from builders import Jostle
from newtonia import (
    Drag,
    Gravity,
    Integrator,
    Mass,
    Position,
    SceneError,
    SimulationError,
    Velocity,
    WallBounce,
    World,
    energy,
    record,
)


def dropped(*more):
    world = World(Gravity(field=(0, -10)), Integrator(), *more)
    return world, world.spawn(Position(0, 1), Velocity(1, 0), Mass(1))


def test_samples_fall_on_the_times_asked_for_and_on_the_end():
    world, ball = dropped()
    world.run(0.25)
    r = record(world, 0.1, 0.03, y=lambda: ball[Position].y, clock=lambda: world.time)
    assert r["time"] == pytest.approx([0.25, 0.28, 0.31, 0.34, 0.35], rel=1e-15)
    assert r["clock"] == pytest.approx(r["time"], rel=1e-15)
    assert r["y"] == pytest.approx(1 - 5 * r["time"] ** 2, rel=1e-13)


@pytest.mark.parametrize(("duration", "every", "count"), [(2, 0.1, 21), (0.9, 0.3, 4), (0, 1, 1)])
def test_both_ends_are_included_once(duration, every, count):
    times = record(dropped()[0], duration, every)["time"]
    assert (len(times), times[0], times[-1]) == (count, 0, duration)


@pytest.mark.parametrize("every", [0.003, 0.1, 0.37])
def test_recording_changes_no_bit(every):
    plain, watched = (dropped(Drag(0.3), WallBounce(bottom=0), Jostle())[0] for _ in range(2))
    plain.run(1.234)
    record(watched, 1.234, every, e=lambda: energy(watched).total)
    assert watched.array(Position).tobytes() == plain.array(Position).tobytes()
    assert (energy(watched), watched.rng.random()) == (energy(plain), plain.rng.random())


def test_csv_has_units_exact_numbers_and_no_formulas(tmp_path):
    world, ball = dropped()
    quantities = {
        "r": lambda: ball[Position],
        "θ, tilt": (lambda: world.time / 3, "rad"),
        "=1+1": lambda: math.nan,
    }
    r = record(world, 0.2, 0.1, **quantities)
    r.to_csv(str(tmp_path / "fall.CSV"))
    rows = list(csv.reader((tmp_path / "fall.CSV").read_text("utf-8-sig").splitlines()))
    assert rows[0] == ["time (s)", "r.x (m)", "r.y (m)", "r.z (m)", "θ, tilt (rad)", "'=1+1"]
    assert [float(row[4]) for row in rows[1:]] == [0, 0.1 / 3, 0.2 / 3]
    assert pd.read_csv(tmp_path / "fall.CSV")["r.y (m)"].tolist() == pytest.approx([1, 0.95, 0.8])
    assert [path.name for path in tmp_path.iterdir()] == ["fall.CSV"]


def test_pandas_and_plots(tmp_path):
    world, ball = dropped()
    r = record(world, 1, 0.5, v=lambda: ball[Velocity].vector, y=lambda: ball[Position].y)
    assert r.to_pandas()["v.y"].tolist() == pytest.approx([0, -5, -10])
    figure = r.plot(path=tmp_path / "plot.PNG")
    assert figure.axes[1].lines[0].get_ydata() == pytest.approx([1, -0.25, -4])
    assert Image.open(tmp_path / "plot.PNG").format == "PNG"


def test_slips_are_refused_before_the_run():
    world, ball = dropped()
    for slip in (
        lambda: record(world, 1, 0),
        lambda: record(world, 1, 1e-12),
        lambda: record(world, 1, 0.1, y=ball[Position].y),
        lambda: record(world, 1, 0.1, y=lambda: "high"),
        lambda: record(world, 1, 0.1, time=lambda: 0),
    ):
        with pytest.raises(SceneError):
            slip()
    assert world.time == 0
    with pytest.raises(SceneError, match="Did you mean 'height'"):
        record(world, 0, 1, height=lambda: 1)["hieght"]


def test_a_quantity_that_changes_shape_is_named():
    world, _ = dropped()
    with pytest.raises(SimulationError, match=r"growing.*shape"):
        record(world, 1, 0.51, growing=lambda: np.zeros(1 + (world.time > 0.5)))
    assert world.time == 0.5


@pytest.mark.parametrize("decimal", [".", ","])
@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_no_way_of_splitting_a_heading_gives_a_formula(tmp_path, decimal, separator):
    names = ["x;=1+1;", "y,=1+1,", "z\t@a", "u\n-1", 'v;"+1']
    r = record(dropped()[0], 0, 1, **dict.fromkeys(names, lambda: 1))
    r.to_csv(path := tmp_path / "a.csv", decimal=decimal)
    with path.open(encoding="utf-8-sig", newline="") as file:
        cells = [cell for row in csv.reader(file, delimiter=separator) for cell in row]
    assert not [cell for cell in cells if cell.lstrip(' "').startswith(tuple("=+-@"))]
    assert "1+1" in "".join(cells)


def test_csv_with_decimal_commas_has_semicolons_and_the_same_numbers(tmp_path):
    world, ball = dropped()
    r = record(world, 0.2, 0.1, r=lambda: ball[Position], tiny=lambda: 1.5e-20)
    r.to_csv(path := tmp_path / "a.csv", decimal=",")
    assert path.read_text("utf-8-sig").splitlines()[1] == "0,0;0,0;1,0;0,0;1,5e-20"
    table = pd.read_csv(path, sep=";", decimal=",")
    assert table["r.y (m)"].tolist() == pytest.approx(r["r"][:, 1], rel=1e-15)
    with pytest.raises(SceneError, match="`decimal` must be"):
        r.to_csv(path, decimal=";")


@pytest.mark.parametrize("form", [list, tuple, np.float32, pd.Series, iter])
def test_given_times_count_from_now_in_any_order(form):
    (world, ball), (twin, _) = dropped(Drag(1e-30)), dropped(Drag(1e-30))
    world.run(1)
    r = record(world, form([0.375, 0.125, 0, 0.375, 0.0625]), y=lambda: ball[Position].y)
    assert r["time"].tolist() == [1.375, 1.125, 1, 1.375, 1.0625]
    assert r["y"] == pytest.approx(1 - 5 * r["time"] ** 2, rel=1e-12)
    twin.run(1)
    twin.run(0.375)
    assert world.array(Position).tobytes() == twin.array(Position).tobytes()


def test_times_may_start_late_and_a_quantity_may_be_called_times():
    world, ball = dropped()
    assert record(world, times=[2], y=lambda: ball[Position].y)["y"] == pytest.approx([-19])
    assert record(world, duration=1, every=1, times=lambda: 7)["times"].tolist() == [7, 7]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([0, math.nan],), r"times\[1\] is nan"),
        (([-0.1, 0],), "in the past"),
        (([],), "flat list"),
        (([[0, 1]],), "flat list"),
        (([0, 1], 0.1), "not both"),
        ((2,), "time between samples"),
    ],
)
def test_bad_times_are_refused(arguments, message):
    with pytest.raises(SceneError, match=message):
        record(dropped()[0], *arguments)


@pytest.mark.parametrize("stop", [KeyboardInterrupt, ZeroDivisionError])
def test_a_run_that_is_stopped_keeps_its_samples(stop):
    world = World(Integrator())
    cart = world.spawn(Position(0, 0), Velocity(2, 0))

    def place():
        if world.time > 0.35:
            raise stop
        return cart[Position].x

    with pytest.raises((KeyboardInterrupt, SimulationError)) as caught:
        record(world, 1, 0.1, x=place)
    assert caught.value.recording["x"] == pytest.approx([0, 0.2, 0.4, 0.6])
