"""The other benchmarks' work with the kernels of the wheel, beside kernels compiled natively.

Run it with an interpreter into which Newtonia was installed by `pip install ".[benchmarks]"`.
"""

import functools
import sys
from pathlib import Path

import loky
import numpy as np

import contacts
import joints
import movers
import orbits
import plugins
from harness import Report, best_times, seconds
from newtonia import Gravity, Integrator
from newtonia.core.jit.native import cache
from newtonia_demos import double_pendulum, figure_eight, solar_system


def crowd(count, method):
    systems = Gravity(G=1, method=method), Integrator("verlet")
    return orbits.world_of(orbits.plummer(count), (0, 0, 0), 1 / count, *systems, dt=orbits.TINY)


def three_bodies():
    world = figure_eight.build()
    world.system(Integrator).method, world.dt = "verlet", 1 / 1024
    return world


def atoms():
    x = 1.12 * np.indices((20, 20, 25)).reshape(3, -1).T
    v = np.random.default_rng(0).normal(size=x.shape)
    return orbits.world_of(x, v, 1, plugins.Atoms(), Integrator(), dt=plugins.DT)


def chain():
    return joints.chain(np.outer(np.arange(1, 1001), (0.06, -0.08)), dt=joints.CHAIN_STEP)


# How to build each world, and the steps of one turn.
WORKS = {
    "100,000 movers": (lambda: movers.spawn_ours(*movers.starts(movers.COUNT)), 500),
    "A pile of 10,000": (lambda: contacts.build(contacts.pile(10_000)), 10),
    "A gas of 10,000": (lambda: contacts.build(contacts.gas(10_000)), 30),
    "Direct sum, 4,096": (lambda: crowd(4096, "direct"), 3),
    "Tree, 100,000": (lambda: crowd(100_000, "tree"), 1),
    "Three bodies": (three_bodies, 1_000_000),
    "The planets": (lambda: solar_system.build(moon=False, method="radau"), 20_000),
    "A double pendulum": (double_pendulum.build, 5000),
    "A chain of 1,000": (chain, 30),
    "10,000 atoms": (atoms, 15),
}


@functools.lru_cache(maxsize=1)
def world_for(work):
    return WORKS[work][0]()


def take_turn(work):
    world = world_for(work)
    world.run(WORKS[work][1] * world.dt)


def without_shipped_kernels():
    cache.SHIPPED = Path(__file__)  # which holds none


def main():
    if not cache.SHIPPED.is_dir():
        sys.exit("This installation has no shipped kernels. Install it without -e.")
    sides = [
        loky.ProcessPoolExecutor(1, initializer=start, env={"NUMBA_NUM_THREADS": "1"})
        for start in (None, without_shipped_kernels)
    ]
    report = Report("Shipped kernels beside native ones: time for the same steps")
    for work in WORKS:
        turns = [lambda s=side, w=work: s.submit(take_turn, w).result() for side in sides]
        best_times(*turns, rounds=1)
        # The motion goes on from turn to turn, so compare each turn with its twin.
        pairs = sorted((best_times(*turns, rounds=1) for _ in range(15)), key=lambda t: t[0] / t[1])
        shipped, native = pairs[len(pairs) // 2]
        report.add(work, seconds(shipped), seconds(native), shipped / native, at_most=1.1)
    report.show()


if __name__ == "__main__":
    from shipped import main  # by this name, the workers can import what they are sent

    main()
