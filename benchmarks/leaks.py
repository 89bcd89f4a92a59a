"""Memory over long use: the Python blocks held late in a run, beside those held early in it."""

import gc
import sys
from pathlib import Path

import numpy as np

from harness import Report
from newtonia import Gravity, Integrator, Mass, Position, System, Velocity, World


class Fountain(System):
    def __init__(self):
        self.drops = []

    def process(self, dt):
        for drop in self.drops:
            drop.destroy()
        self.drops = self.world.spawn_many({Position: np.ones((100, 2)), Velocity: (0, 1), Mass: 1})


def fountain():
    return World(Gravity(field=(0, -9.81)), Integrator(), Fountain())


def held():
    """Python's blocks, and the resident megabytes where Linux tells them."""
    gc.collect()
    status = Path("/proc/self/statm")
    pages = int(status.read_text().split()[1]) if status.exists() else 0
    return sys.getallocatedblocks(), pages * 4096 / 1e6


def compare(report, work, once, count):
    figures = []
    for share in (count // 10, count - count // 10):
        for _ in range(share):
            once()
        figures.append(held())
    early, late = (f"{blocks:,} blocks, {size:.0f} MB" for blocks, size in figures)
    growth = max(after / before for before, after in zip(*figures, strict=True) if before)
    report.add(work, f"at the end: {late}", f"a tenth in: {early}", growth, at_most=1.02)


if __name__ == "__main__":
    report = Report("Leaks")
    compare(report, "Spawn and destroy 100 a step, 100,000 steps", fountain().step, 100_000)
    compare(report, "Make, step and drop 10,000 worlds", lambda: fountain().run(2 / 60), 10_000)
    report.show()
