"""Joints: how a chain's cost grows with its length, and a double pendulum beside SciPy."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.integrate import solve_ivp

from harness import Report, best_times, seconds
from newtonia import Gravity, Integrator, Joints, Mass, Position, Rod, Velocity, World, energy

G = 9.81
STEPS, CHAIN_STEP = 200, 1e-4
DURATION, ROUNDS = 10.0, 15
LEVEL = np.array([[1.0, 0], [2, 0]])
TOLERANCES = [10 ** (-k / 6) for k in range(36, 82)] + [2.3e-14]

Work = Callable[[], np.ndarray]


def chain(points: np.ndarray, tolerance: float | None = None, dt: float | None = None) -> World:
    """Unit masses on rods, hung from the origin. The rods are spawned in no order."""
    world = World(Gravity(field=(0, -G)), Joints(), Integrator(tolerance=tolerance), dt=dt)
    bodies = world.spawn_many({Position: points, Velocity: (0, 0), Mass: 1.0})
    for k in np.random.default_rng(0).permutation(len(bodies)):
        world.spawn(Rod(bodies[k], bodies[k - 1] if k else (0, 0)))
    return world


def compare_chains(report: Report) -> None:
    slant = np.array([0.06, -0.08])
    worlds = [chain(np.outer(np.arange(1, n + 1), slant), dt=CHAIN_STEP) for n in (1000, 100)]
    times = best_times(*(partial(world.run, STEPS * CHAIN_STEP) for world in worlds))
    long, short = (
        f"{seconds(time / STEPS)}, energy {abs(energy(world).error / energy(world).total):.0e}"
        for time, world in zip(times, worlds, strict=True)
    )
    report.add("A step of 1,000 rods, against 100", long, short, times[0] / times[1], at_most=15)


def lagrange(_: float, y: np.ndarray) -> list[float]:
    """Two unit masses on unit rods, in angles from straight down."""
    a, b, da, db = y.tolist()
    c, s = math.cos(a - b), math.sin(a - b)
    first, second = -s * db * db - 2 * G * math.sin(a), s * da * da - G * math.sin(b)
    return [da, db, (first - c * second) / (2 - c * c), (2 * second - c * first) / (2 - c * c)]


def by_scipy(tolerance: float) -> np.ndarray:
    start = [math.pi / 2, math.pi / 2, 0, 0]
    found = solve_ivp(lagrange, (0, DURATION), start, "DOP853", rtol=tolerance, atol=tolerance)
    angles = found.y[:2, -1]
    return np.column_stack([np.sin(angles), -np.cos(angles)]).cumsum(axis=0)


def by_newtonia(tolerance: float | None, dt: float | None) -> Work:
    """Runs of worlds that stand ready, as SciPy's equations do."""
    worlds = [chain(LEVEL, tolerance, dt) for _ in range(ROUNDS + 2)]
    for world in worlds:
        energy(world)
    return lambda: finish(worlds.pop())


def finish(world: World) -> np.ndarray:
    world.run(DURATION)
    return world.array(Position)[:, :2]


def compare_double_pendulums(report: Report) -> None:
    truth = by_scipy(TOLERANCES[-1])  # the tightest that SciPy allows

    def error(work: Work) -> float:
        return float(np.abs(work() - truth).max())

    def compare(name: str, ours: Work, accuracy: float, at_least: float | None = None) -> None:
        theirs = (partial(by_scipy, tolerance) for tolerance in TOLERANCES)
        works = ours, next(work for work in theirs if error(work) <= accuracy)
        times = best_times(*works, rounds=ROUNDS)
        sides = [f"{seconds(t)}, error {error(w):.0e}" for t, w in zip(times, works, strict=True)]
        report.add(f"Double pendulum, {name}", *sides, times[1] / times[0], at_least=at_least)

    by_default = by_newtonia(None, None)
    accuracy = error(by_default)
    compare("default settings", by_default, accuracy, at_least=10)
    compare("with building the world", lambda: finish(chain(LEVEL)), accuracy)
    for goal in (1e-6, 1e-9):
        tuned = (by_newtonia(tolerance, 1.0) for tolerance in TOLERANCES)
        compare(
            f"tuned to {goal:.0e}", next(w for w in tuned if error(w) <= goal), goal, at_least=10
        )


if __name__ == "__main__":
    report = Report("Joints, and SciPy's DOP853 over 10 s")
    compare_chains(report)
    compare_double_pendulums(report)
    report.show()
