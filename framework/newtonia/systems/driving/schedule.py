"""Cutting each step into pieces over which every function of time is a polynomial.

Python fits them once for each piece, and the kernels then have values and derivatives at any time
within it. Most steps are one piece. A kink or a jump ends one, and so falls between two.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from newtonia.core.base.checks import Check, vector
from newtonia.core.base.errors import Fault, SceneError, SimulationError, blame
from newtonia.core.base.tolerances import CLOCK_SLACK, FALLBACK_STEP
from newtonia.core.jit import Hook, Record, Table, call, check_interrupt, kernel
from newtonia.core.numerics.chebyshev import ORDERS, TERMS, next_piece
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.stages import Stage
from newtonia.core.plan.state import State
from newtonia.systems.driving.polynomials import Polynomials

# A kink takes about a hundred fits to find, so this allows a few hundred in one step.
MOST_FITS = 30_000
TOO_ROUGH = (
    "{} has too many kinks, jumps or oscillations within one step. Use a shorter dt. It must give "
    "the same value whenever it is asked for the same time, so draw any random numbers beforehand."
)


class Pieces(Record):
    polynomials: Polynomials
    fit: Hook = Record.blank()  # given the time that is left, gives that for which they hold
    begin: Hook = Record.blank()  # given the piece's length
    place: Hook = Record.blank()  # moves the driven bodies to the state's time
    look: Hook = Record.blank()  # finds their accelerations, between steps
    finish: Hook = Record.blank()
    advance: Hook = Record.blank()
    has_functions: bool = False
    running: bool = False
    looked_at: float = 0.0
    fits: int = 0  # in this step


class Function(NamedTuple):
    label: str
    function: Any
    check: Check


class Schedule:
    """For `plan.shared`."""

    def __init__(self, plan: Plan) -> None:
        self.plan, self.polynomials = plan, Polynomials(width=1.0)
        self.pieces = Pieces(polynomials=self.polynomials, looked_at=math.nan)
        self.functions: list[Function] = []
        self.constants: list[float] = []  # for each row; NaN for a function's
        self.failure: Exception | None = None
        plan.restless = True
        plan.state.drive.follow = plan.bind(follow, self.pieces)
        plan.later(Stage.DRIVES, self.install)

    def add(self, setting: Any, check: Check, label: str) -> int:
        """A number, a vector or a function that gives one. Gives its first row."""
        first, count = len(self.constants), 3 if check is vector else 1
        if callable(setting):
            self.functions.append(Function(label, setting, check))
        self.constants += [math.nan] * count if callable(setting) else np.ravel(setting).tolist()
        return first

    def on(self, event: str, hook: Hook) -> None:
        """Add to `begin`, `place`, `look` or `finish`."""
        setattr(self.pieces, event, Hook.chain([getattr(self.pieces, event), hook]))

    def install(self) -> None:
        plan, p, count = self.plan, self.polynomials, len(self.constants)
        self.fitted = np.flatnonzero(np.isnan(self.constants))
        p.coefficients = np.outer(np.nan_to_num(self.constants), ORDERS == 0)
        p.degree, p.noise = np.zeros(count, np.int64), np.zeros(count)
        if self.functions:
            self.pieces.has_functions = True
            self.pieces.fit = Hook.python(self.fit, plan.state, timed=True)
            if plan.fixed_step:
                plan.add_time_scale("a function of time", self.shortest_time)
        if plan.advance:
            self.pieces.advance = plan.advance
            plan.advance = plan.bind(advance, self.pieces)

    def fit(self, left: float) -> float:
        p, now = self.polynomials, self.plan.state.time
        longest = max(left, self.plan.state.dt or FALLBACK_STEP)
        piece = next_piece(lambda times: self.sample(times, now + left), now, longest)
        if self.failure and not np.isfinite(piece.noise).all():
            raise self.failure
        p.start, p.width, self.failure = now, piece.width, None
        p.coefficients[self.fitted], p.noise[self.fitted] = piece.coefficients, piece.noise
        p.degree[self.fitted] = ((piece.coefficients != 0) * ORDERS).max(axis=1)
        return left if piece.end >= (now + left) * (1 - CLOCK_SLACK) else piece.end - now

    def sample(self, times: list[float], needed_until: float) -> Table:
        """A function need have no value before now, nor after the time that is being run."""
        self.pieces.fits += 1
        if self.pieces.fits > MOST_FITS:
            raise Fault(TOO_ROUGH.format(" or ".join(f.label for f in self.functions[:3])))
        values: list[Any] = []
        time = 0.0
        for label, function, check in self.functions:
            try:
                found = [check(function(time := t), "Its value") for t in times]
            except Exception as error:
                self.failure = explain(label, error, time)
                if self.plan.state.time <= time <= needed_until:
                    raise self.failure from error
                return np.full((TERMS, len(self.fitted)), math.nan)
            values += zip(*found, strict=True) if check is vector else [found]
        return np.array(values).T

    def shortest_time(self) -> float:
        """1/ω, from the ratio of the fifth derivative to the third, or the sixth to the fourth."""
        call(self.plan.state.drive.follow, self.plan.state)
        c, rate = np.abs(self.polynomials.coefficients), 0.0
        for low, high in zip(
            6 * c[:, 3] + 24 * c[:, 4], 120 * c[:, 5] + 720 * c[:, 6], strict=True
        ):
            rate = max(rate, math.sqrt(high / low) / self.polynomials.width if low else 0.0)
        return 1 / rate if rate else math.inf


def explain(label: str, error: Exception, time: float) -> Exception:
    if isinstance(error, SceneError) and "Its value" in str(error):
        problem = str(error).replace("Each part of Its", "Each part of its")
        return SimulationError(f"At time {time:.6g}: {label} has no usable value. {problem}")
    return blame(label, error, time)


@kernel
def follow(pieces: Pieces, state: State) -> None:
    """Between steps the components say where the bodies are, since they may have been edited."""
    if pieces.running:
        call(pieces.place, state)
    elif pieces.looked_at != state.time:
        pieces.fits = 0
        call(pieces.fit, state, 0.0)
        pieces.polynomials.start = pieces.looked_at = state.time
        call(pieces.look, state)


@kernel
def advance(pieces: Pieces, state: State, h: float) -> None:
    left, pieces.looked_at, pieces.fits = h, math.nan, 0
    for _ in range(MOST_FITS):  # each takes a fit at least, and those are counted
        span = call(pieces.fit, state, left) if pieces.has_functions else left
        pieces.polynomials.start, pieces.running = state.time, True
        call(pieces.begin, state, span)
        state.fresh = False
        call(pieces.advance, state, span)
        call(pieces.place, state)
        call(pieces.finish, state)
        left, pieces.running, state.drive.jolted, state.fresh = left - span, False, False, False
        if left <= 0.0:
            return
        check_interrupt()
