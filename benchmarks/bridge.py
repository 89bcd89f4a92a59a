"""What each short cut in `lowering.py` and `resolving.py` saves, beside Numba's own way.

    python benchmarks/bridge.py                 # all
    python benchmarks/bridge.py aliasing calls  # those

Two processes, one of them with a short cut taken out, take turns to compile some of the kernels;
or to run some scenes, if it is meant to speed those up. Times are the processor's.
"""

import sys
import time
from multiprocessing import Pool
from pathlib import Path

import numba
import numpy as np
from numba.core.lowering import Lower

import newtonia as nt
from harness import Report, seconds
from newtonia.core.jit.native import cache, lowering, parts, resolving
from newtonia.core.jit.native.lowering import LeanLower
from newtonia.core.jit.native.processors import this_processor
from newtonia.warming.catalogue import signatures, whole_kernels
from newtonia_demos import double_pendulum, solar_system

SAMPLE = whole_kernels()[::16]


def numbas(*names):
    return [(LeanLower, name, getattr(Lower, name)) for name in names]


# For each short cut, the replacements that take it out.
SHORT_CUTS = {
    "remembering": [
        (resolving.RememberingFunction, "get_call_type", numba.types.Function.get_call_type)
    ],
    "extremes": [(resolving, "EXTREMES", {})],
    "resolving": [(parts, "remembering", lambda context: context)],
    "variables": numbas("_find_singly_assigned_variable"),
    "allocas": numbas("alloca_lltype"),
    "calls": numbas("_lower_call_normal"),
    "items": numbas("lower_expr", "lower_setitem"),
    "unrolling": numbas("lower_block"),
    "aliasing": [(lowering, "tell_words_from_items", lambda function: None)],
}
FOR_RUNNING = {"aliasing"}


def compiling(index):
    kernel, start = SAMPLE[index], time.process_time()
    kernel.build(signatures(kernel)[0], this_processor())
    return time.process_time() - start


def movers():
    world = nt.World(nt.Gravity(field=(0, -9.81)), nt.Drag(linear=0.1), nt.Integrator("verlet"))
    places = world.rng.normal(size=(10_000, 3))
    world.spawn_many({nt.Position: places, nt.Velocity: places, nt.Mass: 1})
    return world


def pile():
    systems = nt.Collision(), nt.Friction(), nt.WallBounce(left=0, right=31, bottom=0)
    world = nt.World(nt.Gravity(field=(0, -9.81)), *systems, nt.Integrator(), solver="substeps")
    places = 0.6 + np.indices((30, 30)).reshape(2, -1).T + world.rng.uniform(0, 0.05, (900, 2))
    world.spawn_many({nt.Position: places, nt.Velocity: (0, 0), nt.Mass: 1, nt.Radius: 0.45})
    return world


SCENES = {
    "10,000 movers": (movers, 100),
    "a pile of 900": (pile, 120),
    "the planets": (lambda: solar_system.build(moon=False, method="radau"), 20_000),
    "a double pendulum": (double_pendulum.build, 1000),
}


def running(scene):
    build, steps = SCENES[scene]
    world = build()
    world.step()
    start = time.process_time()
    world.run(steps * world.dt)
    return time.process_time() - start


def take_out(name):
    cache.cache_folders, cache.SHIPPED = list, Path(__file__)  # so that nothing is found or kept
    for replacement in SHORT_CUTS.get(name, ()):
        setattr(*replacement)


def compare(report, name):
    with Pool(1, take_out, [""]) as ours, Pool(1, take_out, [name]) as theirs:

        def add(task, work, cases, summary):
            turns = [[side.apply(work, [case]) for side in (ours, theirs)] for case in cases]
            with_it, without = summary(turns, axis=0)
            report.add(f"{name}: {task}", seconds(with_it), seconds(without), without / with_it)

        if name in FOR_RUNNING:
            for scene in SCENES:
                add(scene, running, [scene] * 25, np.median)
        else:
            add(f"compiling {len(SAMPLE)} kernels", compiling, range(len(SAMPLE)), np.sum)


if __name__ == "__main__":
    report = Report("The bridge to Numba: time without a short cut, over time with it")
    for name in sys.argv[1:] or SHORT_CUTS:
        compare(report, name)
    report.show()
