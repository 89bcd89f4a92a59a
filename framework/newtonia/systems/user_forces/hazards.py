"""How far the integrator may stride under a user's force, and miss nothing that a step would meet.

A force may hold a brief pulse or a narrow region, which no error estimate sees unless a stage falls
inside it. So one that reads the time or a position gets no stride beyond dt. A `PairForce` reads a
distance, and is scanned over all that the stride could reach, as finely as the steps would.
"""

import functools
import math
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np
from numpy.polynomial.chebyshev import chebvander

from newtonia.core.jit import Floats, Hook, Record, Table, call, kernel
from newtonia.core.numerics.chebyshev import NODES, TERMS, TO_CHEBYSHEV
from newtonia.core.plan.state import State
from newtonia.systems.user_forces.bodies import Bodies, Selection, some_of
from newtonia.systems.user_forces.bytecode import names_used, uses_time
from newtonia.systems.user_forces.compiled import runs_compiled
from newtonia.systems.user_forces.tolerances import (
    FURTHEST_SCAN,
    MOST_SAMPLES,
    MOST_SCANNED_BODIES,
    SAMPLES_PER_STEP,
    SMOOTH_SHARE,
)

OUTSIDE = {"world", "time", "Position", "Orientation", "orientation"}


class Hidden:
    """Stands in for positions or a time. It has a shape, and notes any other use."""

    def __init__(self, shape: tuple[int, ...], uses: list[str]) -> None:
        self.shape, self.uses = shape, uses

    def __len__(self) -> int:
        return self.shape[0]

    def __array_function__(self, function: Any, _: Any, given: Any, named: Any) -> Any:
        if function not in (np.zeros_like, np.ones_like, np.empty_like, np.full_like, np.shape):
            self.refuse()
        return function(np.zeros(self.shape), *given[1:], **named)

    def refuse(self, *_: Any, **__: Any) -> NoReturn:
        self.uses.append("read")
        raise TypeError

    __array__ = __array_ufunc__ = __getattr__ = __bool__ = __eq__ = __hash__ = refuse


class Finding(Record):
    reads_more: bool = False  # than can be scanned
    ask: Hook = Record.blank()


def hiding(bodies: Bodies, names: tuple[str, ...], uses: list[str]) -> Bodies:
    def find(name: str) -> Any:
        return Hidden((len(bodies), 3), uses) if name in names else getattr(bodies, name)

    return Bodies(len(bodies), find)


def watch(selection: Selection, longest: Callable[[float, list[str]], float]) -> None:
    """`longest(h, uses)` calls the force. One that fails, or reads more, gets no stride."""
    plan, finding = selection.plan, Finding()
    plan.keep(f"hazard {len(plan.hazards)}", finding, "reads_more")

    def hazard(h: float) -> float:
        uses: list[str] = []
        clock_reads = plan.clock_reads
        try:
            with np.errstate(all="ignore"):
                found = longest(h, uses)
        except Exception:  # a true fault of the force's will come again, and be explained then
            found, uses = 0.0, ["failed"]
        finding.reads_more = bool(uses) or plan.clock_reads != clock_reads
        return 1 / found if found > 0 and not finding.reads_more else math.inf

    finding.ask = Hook.python(hazard, plan.state, timed=True)
    plan.hazards.append(plan.bind(unless_known, finding))


@kernel
def unless_known(finding: Finding, state: State, h: float) -> float:
    return math.inf if finding.reads_more else call(finding.ask, state, h)


def watch_force(force: Any, selection: Selection) -> bool:
    """Whether a `Force` may let the integrator run ahead."""
    methods = [name for name in ("force", "torque", "potential") if hasattr(force, name)]
    if any(uses_time(force, name) for name in methods):
        return False
    methods = [name for name in methods if name != "potential"]
    if names_used(force, *methods) & OUTSIDE:
        return False
    if all(runs_compiled(force, name) for name in methods):  # its text says all that it does
        return "position" not in names_used(force, *methods)

    def longest(h: float, uses: list[str]) -> float:
        for name in methods:
            getattr(force, name)(hiding(selection.bodies, ("position",), uses), Hidden((), uses))
        return math.inf

    watch(selection, longest)
    return True


def watch_pair_force(force: Any, selection: Selection, cutoff: float) -> bool:
    """Whether a `PairForce` may. Scanning would cost a compiled one more than it saves."""
    is_plain = not runs_compiled(force, "force") and len(selection.rows) <= MOST_SCANNED_BODIES
    if not is_plain or names_used(force, "force", "potential") & OUTSIDE:
        return False
    state, rows = selection.plan.state, selection.rows
    first, second = np.triu_indices(len(rows), 1)
    moving = state.moves[rows[first]] | state.moves[rows[second]]
    first, second = first[moving], second[moving]

    def is_smooth(low: Floats, high: Floats, samples: int, uses: list[str]) -> bool:
        shares, fit = scan_of(samples)
        r = (low + np.outer(shares, high - low)).ravel()
        a, b = (some_of(selection.bodies, np.tile(k, len(shares))) for k in (first, second))
        a, b = (hiding(side, ("position", "velocity"), uses) for side in (a, b))
        values = np.where(r < cutoff, force.force(a, b, r), 0.0).reshape(len(shares), -1)
        misfit = np.abs(fit @ values[:TERMS] - values[TERMS:]).max(axis=0)
        return bool((misfit <= SMOOTH_SHARE * np.abs(values[:TERMS]).max(axis=0)).all())

    def longest(h: float, uses: list[str]) -> float:
        motion = state.position, state.velocity, state.acceleration
        x, v, a = (part[rows[first]] - part[rows[second]] for part in motion)
        r = np.linalg.norm(x, axis=1)
        closing = (x * v).sum(axis=1) / r
        bending = np.linalg.norm(a, axis=1) + (v * v).sum(axis=1) / r  # at least d²r/dt²
        h = min(h, MOST_SAMPLES * state.dt / (SAMPLES_PER_STEP * len(r)))
        h = min(
            h, np.sqrt(FURTHEST_SCAN * r / bending).min(), (FURTHEST_SCAN * r / abs(closing)).min()
        )
        while h > 2 * state.dt:  # it halves, from a bounded start
            low = r + np.minimum(closing * h, 0) - bending * h * h
            high = r + np.maximum(closing * h, 0) + bending * h * h
            if is_smooth(
                low, high, 2 ** math.ceil(math.log2(SAMPLES_PER_STEP * h / state.dt)), uses
            ):
                return h
            h /= 2
        return 0.0

    watch(selection, longest if len(first) else lambda h, uses: math.inf)
    return True


@functools.cache
def scan_of(samples: int) -> tuple[Floats, Table]:
    """Chebyshev's nodes and then even ones, and the matrix that interpolates between the two."""
    even = np.linspace(0, 1, samples + 1)
    return np.concatenate([NODES, even]), chebvander(2 * even - 1, TERMS - 1) @ TO_CHEBYSHEV
