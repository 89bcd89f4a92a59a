"""Unsoftened star clusters through a crossing time, beside REBOUND's IAS15.

python benchmarks/clusters.py [--patience SECONDS]
"""

import argparse
import math
import time

import numpy as np
import rebound

import newtonia as nt
from harness import Report, seconds

CROSSING = 2 * math.sqrt(2)  # in Hénon's units
SIZES = (60, 70, 150, 300, 500, 502, 1000, 3000)


def plummer(count, seed=0):
    """Plummer's sphere, without its outermost hundredth."""
    rng, scale = np.random.default_rng(seed), 3 * math.pi / 16
    r = (rng.uniform(0, 0.99, count) ** (-2 / 3) - 1) ** -0.5
    speed = np.sqrt(2 * rng.beta(1.5, 4.5, count) / (scale * np.hypot(1, r)))
    directions = rng.normal(size=(2, count, 3))
    directions /= np.linalg.norm(directions, axis=2, keepdims=True)
    return scale * r[:, None] * directions[0], speed[:, None] * directions[1]


def run_ours(x, v, method="direct"):
    world = nt.World(nt.Gravity(G=1, method=method), nt.Integrator())
    world.spawn_many({nt.Position: x, nt.Velocity: v, nt.Mass: 1 / len(x)})
    start, began = nt.energy(world).total, time.process_time()
    world.run(CROSSING)
    return time.process_time() - began, abs(nt.energy(world).total / start - 1)


def run_theirs(x, v, patience):
    """If it has not finished by then, the time is a lower bound, and the error is so far."""
    simulation = rebound.Simulation()
    for (x1, x2, x3), (v1, v2, v3) in zip(x, v, strict=True):
        simulation.add(m=1 / len(x), x=x1, y=x2, z=x3, vx=v1, vy=v2, vz=v3)
    start, began = simulation.energy(), time.process_time()
    while simulation.t < CROSSING and time.process_time() - began < patience:
        simulation.steps(1)
    return time.process_time() - began, abs(simulation.energy() / start - 1), simulation.t


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--patience", type=float, default=60)
    patience, report = parser.parse_args().patience, Report("Clusters: processor time")
    run_ours(*plummer(200), "tree")  # loads the kernels
    for count in SIZES:
        spent, error = run_ours(*plummer(count))
        theirs, their_error, reached = run_theirs(*plummer(count), patience)
        done = "" if reached >= CROSSING else f" for the first {reached / CROSSING:.1%}"
        ours, peer = f"{seconds(spent)}, {error:.0e}", f"{seconds(theirs)}{done}, {their_error:.0e}"
        ratio = theirs * max(1, CROSSING / reached) / spent
        report.add(f"{count:,} stars", ours, peer, ratio, at_least=20 if count >= 300 else None)
    spent, error = run_ours(*plummer(3000), "tree")
    report.add("3,000 by the tree: its error", seconds(spent), "", error, at_most=1e-4)
    report.show()


if __name__ == "__main__":
    main()
