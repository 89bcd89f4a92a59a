"""Many straight-line movers, beside the same in plain esper: stepping, spawning and memory."""

import gc
import subprocess
import sys

import esper
import numpy as np

from harness import Report, best_times, seconds
from newtonia import Integrator, Position, Velocity, World

COUNT = 100_000
DT = 1 / 60


class Vector:
    __slots__ = ("x", "y", "z")

    def __init__(self, x, y, z):
        self.x, self.y, self.z = x, y, z


class Place(Vector):
    __slots__ = ()


class Motion(Vector):
    __slots__ = ()


class Move(esper.Processor):
    def process(self, dt):
        for _, (place, motion) in esper.get_components(Place, Motion):
            place.x += motion.x * dt
            place.y += motion.y * dt
            place.z += motion.z * dt


def starts(count):
    return np.random.default_rng(0).uniform(-1, 1, (2, count, 3))


def spawn_ours(x, v):
    world = World(Integrator(), dt=DT)
    world.spawn_many({Position: x, Velocity: v})
    return world


def spawn_plain(x, v):
    for place, motion in zip(x, v, strict=True):
        esper.create_entity(Place(*place), Motion(*motion))


def stepping(report):
    x, v = starts(COUNT)
    world = spawn_ours(x, v)
    spawn_plain(x.tolist(), v.tolist())
    esper.add_processor(Move())
    steps, rounds = 20, 5

    def step_ours():
        for _ in range(steps):
            world.step()

    def step_plain():
        for _ in range(steps):
            esper.process(DT)

    ours, plain = best_times(step_ours, step_plain, rounds=rounds)
    exact = x + v * steps * rounds * DT
    our_error = np.abs(world.array(Position) - exact).max()
    places = sorted(esper.get_component(Place))
    plain_error = np.abs([(p.x, p.y, p.z) for _, p in places] - exact).max()
    report.add(
        f"Step {COUNT:,} movers (speed)",
        f"{seconds(ours / steps)}, error {our_error:.0e}",
        f"{seconds(plain / steps)}, error {plain_error:.0e}",
        plain / ours,
        at_least=50,
    )


def spawning(report):
    x, v = starts(COUNT)
    rows = x.tolist(), v.tolist()
    ours = plain = float("inf")
    for _ in range(5):
        esper.clear_database()
        gc.collect()
        ours = min(ours, *best_times(lambda: spawn_ours(x, v), rounds=1))
        gc.collect()
        plain = min(plain, *best_times(lambda: spawn_plain(*rows), rounds=1))
    report.add(f"Spawn {COUNT:,} (time)", seconds(ours), seconds(plain), ours / plain, at_most=2)


def peak_memory(side):
    """Run in a process of its own, on Linux or macOS."""
    import resource

    x, v = starts(1_000_000)
    if side == "ours":
        spawn_ours(x, v).run(1)
    else:
        spawn_plain(x.tolist(), v.tolist())
        Move().process(DT)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(peak / (1e9 if sys.platform == "darwin" else 1e9 / 1024))


def memory(report):
    ours, plain = (
        float(subprocess.check_output([sys.executable, __file__, side]))
        for side in ("ours", "plain")
    )
    work = "A million movers (memory; the target is 1.5 GB)"
    report.add(work, f"{ours:.2f} GB", f"{plain:.2f} GB", ours / plain, at_most=1.5 / plain)


if __name__ == "__main__":
    if len(sys.argv) > 1:
        peak_memory(sys.argv[1])
    else:
        report = Report(f"Beside plain esper {esper.version}")
        for measure in (stepping, spawning, memory):
            measure(report)
        report.show()
