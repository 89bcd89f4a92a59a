"""What every benchmark shares: timing two sides in turn, and printing them side by side."""

import json
import math
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

from rich.console import Console
from rich.table import Table


def best_times(*works: Callable[[], object], rounds: int = 5) -> list[float]:
    """Each work's least time in seconds. They take turns, so that they meet the same machine."""
    best = [math.inf] * len(works)
    for _ in range(rounds):
        for index, work in enumerate(works):
            start = time.perf_counter()
            work()
            best[index] = min(best[index], time.perf_counter() - start)
    return best


def best_of(*sides, rounds=3):
    """Each side's quickest result. They take turns, so that they meet the same machine."""
    results = [[side() for side in sides] for _ in range(rounds)]
    return [min(runs, key=lambda run: run["seconds"]) for runs in zip(*results, strict=True)]


def run_peer(python, script, peer, scene):
    """Hand a scene as JSON to a script beside this one, in another interpreter."""
    command = [python, Path(__file__).with_name(script), peer]
    text = json.dumps(scene, default=lambda array: array.tolist())
    done = subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=True)
    return json.loads(done.stdout.splitlines()[-1])


def seconds(value: float) -> str:
    for unit, size in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)):
        if value >= size:
            return f"{value / size:.3g} {unit}"
    return f"{value / 1e-9:.3g} ns"


class Report:
    """A table of comparisons. Each side is its figure as text, with its error beside it."""

    def __init__(self, title: str) -> None:
        self.table = Table("Work", "Newtonia", "Peer", "Ratio", "Target", "Met", title=title)

    def add(
        self,
        work: str,
        ours: str,
        peer: str,
        ratio: float,
        *,
        at_least: float | None = None,
        at_most: float | None = None,
    ) -> None:
        target, met = "", ""
        if at_least is not None:
            target, met = f"≥ {at_least:g}", "yes" if ratio >= at_least else "NO"
        if at_most is not None:
            target, met = f"≤ {at_most:g}", "yes" if ratio <= at_most else "NO"
        self.table.add_row(work, ours, peer, f"{ratio:.3g}", target, met)

    def show(self) -> None:
        Console(width=160, markup=False).print(self.table)
