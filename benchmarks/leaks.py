"""Memory over long use: the Python blocks held late in a run, beside those held early in it.

The window's part needs no display, since it makes each frame's shapes but does not paint them.
"""

import gc
import sys
from pathlib import Path

import numpy as np

from harness import Report
from newtonia import Gravity, Integrator, Mass, Position, System, Velocity, World
from newtonia.view.window.session import Session
from newtonia_demos import double_pendulum, gas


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


def watching(world):
    """Gives what plays a second in the window, in ten turns, and draws one frame."""
    session = Session(world)

    def second():
        for _ in range(10):
            session.player.play(0.1)
        session.frame((1280, 720), 0)

    return second


def compare(report, work, once, count, parts=10):
    figures = []
    for share in (count // parts, count - count // parts):
        for _ in range(share):
            once()
        figures.append(held())
    early, late = (f"{blocks:,} blocks, {size:.0f} MB" for blocks, size in figures)
    growth = max(after / before for before, after in zip(*figures, strict=True) if before)
    report.add(work, f"at the end: {late}", f"1/{parts} in: {early}", growth, at_most=1.02)


if __name__ == "__main__":
    report = Report("Leaks")
    compare(report, "Spawn and destroy 100 a step, 100,000 steps", fountain().step, 100_000)
    compare(report, "Make, step and drop 10,000 worlds", lambda: fountain().run(2 / 60), 10_000)
    for name, world in (("a double pendulum", double_pendulum.build), ("a gas", gas.build)):
        compare(report, f"Watch {name} for an hour", watching(world()), 3600, parts=6)
    report.show()
