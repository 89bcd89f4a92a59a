"""The lab, by CPU time: fitting beside SciPy, and a page beside a GIF."""

import tempfile
import time
from pathlib import Path

import numpy as np
from scipy.optimize import curve_fit

from harness import Report, seconds
from newtonia import (
    Collision,
    Drag,
    Gravity,
    Integrator,
    Mass,
    Position,
    Radius,
    Render,
    Trail,
    Velocity,
    WallBounce,
    World,
    fit,
    record,
    save_html,
    save_video,
)

TIMES, TRUE, SETS = np.arange(30) / 30, np.array([3.8e-4, 5.5]), 200


def timed(work):
    start = time.process_time()
    return work(), time.process_time() - start


def throw(drag, speed):
    world = World(Gravity(field=(0, -9.81)), Drag(quadratic=drag), Integrator())
    ball = world.spawn(Position(0, 0), Velocity(0, speed), Mass(0.0027))
    return record(world, TIMES, y=lambda: ball[Position].y)["y"]


def fitting(report):
    sets = throw(*TRUE) + np.random.default_rng(0).normal(0, 0.003, (SETS, len(TIMES)))

    def by_newtonia(measured):
        best = fit(throw, measured, {"drag": 0.0005, "speed": 5})
        return list(best.values.values()), list(best.errors.values())

    def by_scipy(measured):
        values, covariance = curve_fit(lambda _, *x: throw(*x), TIMES, measured, (0.0005, 5))
        return values, np.sqrt(np.diag(covariance))

    sides, times = [], []
    for method in (by_newtonia, by_scipy):
        found, spent = timed(lambda method=method: np.array([method(one) for one in sets]))
        within = (np.abs(found[:, 0] - TRUE) < found[:, 1]).mean(axis=0)
        sides.append(
            f"{seconds(spent / SETS)}, {within[0]:.1%} and {within[1]:.1%} within one error"
        )
        times.append(spent)
    report.add("A fit of drag and speed, beside curve_fit (time)", *sides, times[0] / times[1])


def ten_balls():
    walls, rng = WallBounce(left=0, right=10, bottom=0, top=6), np.random.default_rng(0)
    world = World(
        Gravity(field=(0, -9.81)), walls, Collision(), Integrator(), Render(velocities=True)
    )
    for k in range(10):
        motion = Position(0.5 + k, rng.uniform(2, 5)), Velocity(*rng.normal(0, 5, 2))
        world.spawn(*motion, Mass(1), Radius(0.2), Trail())
    return world


def handing_out(report, folder):
    sides, sizes = [], []
    for save, path in ((save_html, folder / "a.html"), (save_video, folder / "a.gif")):
        _, spent = timed(lambda save=save, path=path: save(ten_balls(), path, 10))
        sizes.append(path.stat().st_size)
        sides.append(f"{sizes[-1] / 1e6:.2f} MB in {seconds(spent)}")
    report.add("Ten balls for 10 s, a page beside a GIF (size)", *sides, sizes[0] / sizes[1])


if __name__ == "__main__":
    report = Report("The lab")
    with tempfile.TemporaryDirectory() as scratch:
        fitting(report)
        handing_out(report, Path(scratch))
    report.show()
