"""Cutting each step into pieces over which every function of time is a polynomial.

Python fits them once for each piece, and the kernels then have values and derivatives at any time
within it. A kink or a jump ends one, and so falls between two. Where the integrator strides past
the world's steps, a piece lasts for many of them.
"""

import math
from typing import Any

import numpy as np

from newtonia.core.base.checks import Check, vector
from newtonia.core.base.errors import BadInputInRun, Fault, SceneError, SimulationError, blame
from newtonia.core.base.tolerances import CLOCK_SLACK, FALLBACK_STEP
from newtonia.core.jit import Floats, Hook, Record, Table, call, check_interrupt, kernel
from newtonia.core.numerics.chebyshev import ORDERS, TERMS, Piece, next_piece
from newtonia.core.numerics.vectors import clear
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.stages import Stage
from newtonia.core.plan.state import State
from newtonia.systems.driving.functions import Function, checksum_of, first_miss
from newtonia.systems.driving.polynomials import Polynomials
from newtonia.systems.integrator.strides import may_run_ahead

# A kink takes about a hundred fits to find, so this allows a few hundred in one step.
MOST_FITS = 30_000
TOO_ROUGH = (
    "{} has too many kinks, jumps or oscillations within one step. Use a shorter dt. It must give "
    "the same value whenever it is asked for the same time, so draw any random numbers beforehand."
)


READS_THE_WORLD = (
    "At time {:.6g}: {} has given two values for one time. A speed or a place may depend on its "
    "time alone. For feedback, use a Motor's torque or force, or let a rule set a variable that "
    "the function reads. For the time use its own argument, and draw any random numbers beforehand."
)
LONGEST_PIECE = 4096.0  # in steps


class Pieces(Record):
    polynomials: Polynomials
    fit: Hook = Record.blank()  # given the time that is left, gives that for which they hold
    have_changed: Hook = Record.blank()  # whether the functions have, since they were fitted
    require_unchanged: Hook = Record.blank()
    begin: Hook = Record.blank()  # given the piece's length
    place: Hook = Record.blank()  # moves the driven bodies to the state's time
    look: Hook = Record.blank()  # finds their accelerations, between steps
    finish: Hook = Record.blank()
    advance: Hook = Record.blank()
    has_functions: bool = False
    outlast_steps: bool = False
    running: bool = False
    looked_at: float = 0.0
    fits: int = 0  # in this step

    constants: Floats = Record.blank()  # for each row; NaN for a function's
    peak: Floats = Record.blank()  # the largest value with which each row has begun a piece

    # The current piece:
    end: float = 0.0
    edits: int = 0  # the state's count
    last_width: float = 0.0  # of the last that was stepped through
    checked_at: float = 0.0
    checksum: float = 0.0  # of the functions and their margins at that time


class Schedule:
    """For `plan.shared`."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.polynomials = Polynomials(width=1.0)
        self.pieces = Pieces(polynomials=self.polynomials, looked_at=math.nan)
        self.functions: list[Function] = []
        self.constants: list[float] = []  # for each row; NaN for a function's
        self.remembered: list[tuple[Record, tuple[str, ...]]] = []  # by `begin`, for its piece
        self.failure: Exception | None = None
        plan.restless = True
        plan.state.drive.follow = plan.bind(follow, self.pieces)
        plan.later(Stage.DRIVES, self.install)

    def add(self, setting: Any, check: Check, label: str) -> int:
        """A number, a vector or a function that gives one. Gives its first row."""
        first = len(self.constants)
        count = 3 if check is vector else 1
        if callable(setting):
            self.functions.append(Function(label, setting, check))
        self.constants += [math.nan] * count if callable(setting) else np.ravel(setting).tolist()
        return first

    def on(self, event: str, hook: Hook) -> None:
        """Add to `begin`, `place`, `look` or `finish`."""
        setattr(self.pieces, event, Hook.chain([getattr(self.pieces, event), hook]))

    def install(self) -> None:
        plan = self.plan
        p = self.polynomials
        count = len(self.constants)
        self.fitted = np.flatnonzero(np.isnan(self.constants))
        p.coefficients = np.outer(np.nan_to_num(self.constants), ORDERS == 0)
        p.degree = np.zeros(count, np.int64)
        p.noise = np.zeros(count)
        self.pieces.peak = np.zeros(count)
        self.pieces.constants = np.array(self.constants)
        plan.upkeep.derive(plan.bind(look_again, self.pieces))
        if self.functions:
            plan.keep("pieces", self.pieces, "peak")
            self.pieces.has_functions = True
            self.pieces.fit = Hook.python(self.fit, plan.state, timed=True)
            self.pieces.have_changed = Hook.python(self.have_changed, plan.state)
            self.pieces.require_unchanged = Hook.python(self.require_unchanged, plan.state)
            if plan.fixed_step:
                plan.add_time_scale("a function of time", self.shortest_time)
        if may_run_ahead(plan) and not plan.fixed_step:
            self.pieces.outlast_steps = True
            plan.keep("pieces", self.pieces, "end", "edits", "last_width", "checked_at", "checksum")
            plan.keep("polynomials", p, "coefficients", "degree", "noise", "start", "width")
            plan.require_sound("polynomials.degree", lambda degree: np.isin(degree, ORDERS).all())
            for record, fields in self.remembered:
                plan.keep("driven", record, *fields)
        if plan.advance:
            self.pieces.advance = plan.advance
            plan.advance = plan.bind(advance, self.pieces)

    def fit(self, left: float) -> float:
        p = self.polynomials
        now = self.plan.state.time
        piece = self.next_piece(left)
        p.start = now
        p.width = piece.width
        self.failure = None
        p.coefficients[self.fitted] = piece.coefficients
        p.noise[self.fitted] = piece.noise
        p.degree[self.fitted] = ((piece.coefficients != 0) * ORDERS).max(axis=1)
        self.pieces.checked_at = now + 0.9 * (piece.end - now)
        self.pieces.checksum = sum(self.checksums())
        is_enough = piece.end >= (now + left) * (1 - CLOCK_SLACK)
        return max(left, piece.end - now) if is_enough else piece.end - now

    def next_piece(self, left: float) -> Piece:
        state = self.plan.state
        now = state.time
        step = state.dt or FALLBACK_STEP
        longest = max(left, step)
        if self.pieces.outlast_steps and self.pieces.edits == state.edits:
            longest = max(step, min(2 * self.pieces.last_width, LONGEST_PIECE * step))
        while True:  # each turn shortens it, and `sample` counts the fits
            piece = next_piece(
                lambda times: self.sample(times, now + left),
                now,
                longest,
                self.pieces.peak[self.fitted],
            )
            if self.failure and not np.isfinite(piece.noise).all():
                raise self.failure
            missed = first_miss(self.functions, piece, now, state.glance or step, step)
            if missed == math.inf:
                return piece
            longest = missed - now

    def checksums(self) -> list[float]:
        return [checksum_of(function, self.pieces.checked_at) for function in self.functions]

    def have_changed(self) -> bool:
        return sum(self.checksums()) != self.pieces.checksum

    def require_unchanged(self) -> None:
        """By the motion alone, since nothing else has run meanwhile."""
        if self.have_changed():
            labels = " or ".join(function.label for function in self.functions[:3])
            raise BadInputInRun(READS_THE_WORLD.format(self.plan.state.time, labels))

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
        c = np.abs(self.polynomials.coefficients)
        rate = 0.0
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
def look_again(pieces: Pieces, _: State) -> None:
    pieces.looked_at = math.nan


@kernel(inline=True)
def load_constants(pieces: Pieces) -> None:
    p = pieces.polynomials
    for k, constant in enumerate(pieces.constants):
        if not math.isnan(constant):
            clear(p.coefficients[k, : p.degree[k] + 1])
            p.coefficients[k, 0] = constant
            p.degree[k] = 0
            p.noise[k] = 0.0


@kernel(inline=True)
def still_holds(pieces: Pieces, state: State) -> bool:
    """Whether the current piece serves on from the state's time."""
    is_inside = pieces.polynomials.start <= state.time < pieces.end * (1.0 - CLOCK_SLACK)
    is_kept = pieces.outlast_steps and pieces.edits == state.edits and is_inside
    return is_kept and not call(pieces.have_changed, state)


@kernel
def follow(pieces: Pieces, state: State) -> None:
    """Between steps the components say where the bodies are, since they may have been edited."""
    if pieces.running:
        call(pieces.place, state)
    elif pieces.looked_at != state.time:
        pieces.looked_at = state.time
        if not still_holds(pieces, state):
            pieces.fits = 0
            load_constants(pieces)
            call(pieces.fit, state, 0.0)
            pieces.polynomials.start = state.time
            pieces.end = 0.0
        call(pieces.look, state)


@kernel(inline=True)
def begin_piece(pieces: Pieces, state: State, left: float) -> float:
    """Gives its length."""
    load_constants(pieces)
    span = call(pieces.fit, state, left) if pieces.has_functions else math.inf
    pieces.polynomials.start = state.time
    pieces.end = state.time + span
    pieces.edits = state.edits
    pieces.last_width = span
    for k in range(len(pieces.peak)):
        pieces.peak[k] = max(pieces.peak[k], abs(pieces.polynomials.coefficients[k, 0]))
    call(pieces.begin, state, min(span, left))
    return span


@kernel
def advance(pieces: Pieces, state: State, h: float) -> float:
    """Gives the time that the piece and the current stride still cover."""
    left = h
    known = 0.0
    pieces.looked_at = math.nan
    pieces.fits = 0
    for _ in range(MOST_FITS):  # each takes a fit at least, and those are counted
        if still_holds(pieces, state):
            is_enough = pieces.end >= (state.time + left) * (1.0 - CLOCK_SLACK)
            span = left if is_enough else pieces.end - state.time
        else:
            span = min(left, begin_piece(pieces, state, left))
        pieces.running = True
        state.drive.known_until = pieces.end
        state.fresh = False
        known = call(pieces.advance, state, span)
        call(pieces.place, state)
        call(pieces.finish, state)
        pieces.running = state.drive.jolted = state.fresh = False
        call(pieces.require_unchanged, state)
        left -= span
        if left <= 0.0:
            break
        check_interrupt()
    return min(known, pieces.end - state.time) if pieces.outlast_steps else 0.0
