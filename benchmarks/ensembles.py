"""An ensemble on every core, beside the same runs one after another in this process."""

import os

import numpy as np

from harness import Report, best_times, seconds
from newtonia import Gravity, Integrator, Mass, Position, Velocity, World, ensemble

RUNS = 40


def five_bodies(rng):
    world = World(Gravity(G=1, softening=0.1), Integrator())
    world.spawn_many({Position: rng.normal(size=(5, 3)), Velocity: (0, 0), Mass: 1})
    world.run(300)
    return world.array(Position)


if __name__ == "__main__":
    results = {}

    def in_parallel():
        results["parallel"] = ensemble(five_bodies, RUNS)

    def in_turn():
        results["serial"] = [five_bodies(rng) for rng in np.random.default_rng(0).spawn(RUNS)]

    five_bodies(np.random.default_rng())
    (first,) = best_times(in_parallel, rounds=1)
    parallel, serial = best_times(in_parallel, in_turn, rounds=3)
    difference = np.abs(np.subtract(results["parallel"], results["serial"])).max()
    report = Report(f"{RUNS} runs of five bodies on {os.cpu_count()} cores, beside one core")
    ours = f"{seconds(parallel)}, largest difference {difference:g}"
    report.add("Workers running (speed)", ours, seconds(serial), serial / parallel, at_least=1.7)
    report.add("Starting the workers too (speed)", seconds(first), seconds(serial), serial / first)
    report.show()
