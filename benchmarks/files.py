"""Reading, by CPU time: `read_data` beside pandas, and `load` beside pickle and at two sizes."""

import pickle
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas

from harness import Report, seconds
from newtonia import Integrator, Mass, Position, Velocity, World, load, read_data, save

HEADINGS = "Time (s)", "a (m)", "b (m)", "c (m)", "d (m)"


def timed(work, *arguments, **options):
    """The result, and the least time of three."""
    times = []
    for _ in range(3):
        result, start = None, time.process_time()
        result = work(*arguments, **options)
        times.append(time.process_time() - start)
    return result, min(times)


def reading(report, path, rows, separator, decimal):
    numbers = np.random.default_rng(0).normal(size=(rows, len(HEADINGS)))
    marks = {"sep": separator, "decimal": decimal}
    pandas.DataFrame(numbers, columns=HEADINGS).to_csv(
        path, index=False, float_format="%.9E", **marks
    )
    data, ours = timed(read_data, path)
    frame, theirs = timed(pandas.read_csv, path, **marks)
    errors = [np.abs(x - numbers[:, 4]).max() for x in (data["d"], frame["d (m)"])]
    sides = [f"{seconds(t)}, error {e:.1g}" for t, e in zip((ours, theirs), errors, strict=True)]
    work = f"{rows:,} rows of five, as 1{decimal}5{separator}2{decimal}5, beside pandas.read_csv"
    report.add(work, *sides, ours / theirs)


def loading(report, path, count):
    world = World(Integrator())
    places = world.rng.normal(size=(count, 3))
    world.spawn_many({Position: places, Velocity: places, Mass: 1})
    save(world, path)
    pickled = pickle.dumps(world)
    del world
    ours, theirs = timed(load, path)[1], timed(pickle.loads, pickled)[1]
    report.add(
        f"load of {count:,} bodies, beside pickle", seconds(ours), seconds(theirs), ours / theirs
    )
    return ours


if __name__ == "__main__":
    report = Report("Files: our time over the peer's")
    with tempfile.TemporaryDirectory() as scratch:
        for rows in (1000, 10**6):
            for marks in (",.", ";,"):
                reading(report, Path(scratch, "sensor.csv"), rows, *marks)
        small, large = (loading(report, Path(scratch, "world"), n) for n in (30_000, 300_000))
    work = "load of ten times the bodies"
    report.add(work, seconds(large), seconds(small), large / small, at_most=15)
    report.show()
