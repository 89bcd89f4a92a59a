"""Long runs of planets and asteroids beside heyoka and WHFast, on one thread, by processor time.

`--peer-python` names an interpreter that has heyoka. WHFast is REBOUND's, at its defaults.
"""

import argparse
import math
import sys
import time

import numpy as np

from harness import Report, best_of, run_peer, seconds
from newtonia import Gravity, Mass, Position, Velocity, in_orbit
from newtonia_demos import solar_system
from orbits import motion_in, twin_of

YEAR = 365.25


def sun_and(*planets, method, dt=None):
    world = solar_system.build(method=method)
    for name in solar_system.BODIES.keys() - {"Sun", *planets}:
        world[name].destroy()
    world.dt = dt
    return world


def outer_planets(**options):
    return sun_and("Jupiter", "Saturn", "Uranus", "Neptune", **options)


def ours(world, duration):
    world = world.copy()
    world.run(0)
    began = time.process_time()
    world.run(duration)
    spent = time.process_time() - began
    return {"seconds": spent, "places": world.array(Position), "motions": world.array(Velocity)}


def by_rebound(world, duration, integrator="whfast"):
    peer = twin_of(world, integrator)
    began = time.process_time()
    peer.integrate(duration)
    spent = time.process_time() - began
    return dict(zip(("seconds", "places", "motions"), (spent, *motion_in(peer)), strict=True))


def total_energy(world, places, motions):
    """In extended precision, so that the sum adds no error of its own."""
    x, v, m = (np.array(a, np.longdouble) for a in (places, motions, world.array(Mass)))
    i, j = np.triu_indices(len(m), 1)
    depth = (m[i] * m[j] / np.sqrt(((x[i] - x[j]) ** 2).sum(axis=1))).sum()
    return (m * (v**2).sum(axis=1)).sum() / 2 - world.system(Gravity).G * depth


def add_row(report, work, runs, errors, target):
    sides = [f"{seconds(run['seconds'])}, {errors(run)}" for run in runs]
    report.add(work, *sides, runs[1]["seconds"] / runs[0]["seconds"], at_least=target)


def planets_errors(world, duration):
    """In the energy, and in the worst position against IAS15."""
    start = total_energy(world, *world.arrays(Position, Velocity))
    exact = by_rebound(world, duration, "ias15")["places"]

    def errors(run):
        drift = total_energy(world, run["places"], run["motions"]) / start - 1
        off = np.linalg.norm(run["places"] - exact, axis=1).max()
        return f"errors {abs(drift):.0e} and {off:.0e} au"

    return errors


def rounding(report, options):
    world, duration = outer_planets(method="auto"), 10_000 * YEAR
    names = "places", "motions", "masses"
    scene = dict(zip(names, world.arrays(Position, Velocity, Mass), strict=True))
    scene |= {"G": world.system(Gravity).G, "duration": duration, "rounds": 5}
    runs = best_of(
        lambda: best_of(lambda: ours(world, duration), rounds=5)[0],
        lambda: run_peer(options.peer_python, "planets_peers.py", "heyoka", scene),
    )
    work = "The outer planets for 10,000 years, beside heyoka"
    add_row(report, work, runs, planets_errors(world, duration), 0.7)


def long_run(report, options):
    world, duration = outer_planets(method="wisdom-holman", dt=100), 100_000 * YEAR
    runs = best_of(lambda: ours(world, duration), lambda: by_rebound(world, duration), rounds=5)
    work = "The same for 100,000 years in steps of 100 days, beside WHFast"
    add_row(report, work, runs, planets_errors(world, duration), 1.5)


def asteroids(report, options):
    world, duration = sun_and("Jupiter", method="wisdom-holman", dt=25), 200 * YEAR
    for _ in range(1000):
        shape = world.rng.uniform((2.1, 0, 0), (3.3, 0.2, 0.3))
        world.spawn(*in_orbit(world["Sun"], *shape, *world.rng.uniform(0, math.tau, 3)))
    runs = best_of(lambda: ours(world, duration), lambda: by_rebound(world, duration), rounds=5)
    exact = by_rebound(world, duration, "ias15")["places"]

    def errors(run):
        return f"median error {np.median(np.linalg.norm(run['places'] - exact, axis=1)):.0e} au"

    work = "The Sun, Jupiter and 1,000 asteroids for 200 years in steps of 25 days, beside WHFast"
    add_row(report, work, runs, errors, 3)


def main():
    rows = {row.__name__: row for row in (rounding, long_run, asteroids)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", default=list(rows))
    parser.add_argument("--peer-python", default=sys.executable)
    options = parser.parse_args()
    report = Report("Planets: speed as a multiple of the peer's")
    for name in options.rows:
        rows[name](report, options)
    report.show()


if __name__ == "__main__":
    main()
