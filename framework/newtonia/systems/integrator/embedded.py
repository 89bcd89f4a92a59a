"""An embedded Runge–Kutta pair: two answers from the same stages, which differ by the error.

A pair may also have a dense output, and give way to an implicit method while the motion is stiff.
"""

import math
from collections.abc import Sequence

import numpy as np

from newtonia.core.base.tolerances import (
    DEFAULT_TOLERANCE,
    FREE_TOLERANCE,
    LEAST_ROUNDING,
    ROUNDING_FLOOR,
    SMALLEST_IMPLICIT_TOLERANCE,
)
from newtonia.core.jit import Floats, Hook, Record, call, kernel, lazy_hook
from newtonia.core.numerics.vectors import copy_into
from newtonia.core.plan.checkpoint import remember_selected
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.state import State, set_time
from newtonia.systems.integrator import dense_output, radau_iia, runge_kutta, sticking
from newtonia.systems.integrator.dense_output import Dense
from newtonia.systems.integrator.equations import pack, rate, selected_length, unpack
from newtonia.systems.integrator.error_size import error_size
from newtonia.systems.integrator.lookout import Lookout, clear_time, finished_lookout, is_watching
from newtonia.systems.integrator.runge_kutta import (
    Stages,
    Weights,
    build_stages,
    stage_rate,
    try_step,
    weigh,
)
from newtonia.systems.integrator.sticking import GOLDEN_RATIO, is_stuck
from newtonia.systems.integrator.stiffness import (
    LIMITING_ERROR,
    Stiffness,
    choose_method,
    note_signs,
    return_to_explicit,
)
from newtonia.systems.integrator.strides import Stride, Strides, build_strides, may_run_ahead

WIDEST_GAP = 0.27  # between the stages of Dormand and Prince, as a share of the stride
NUDGE = 2.0**-40
NUDGE_EVERY = 8


class Embedded(Record):
    stride: Stride
    stages: Stages
    tolerance: float  # of a stride that ends with the world's step
    free_tolerance: float
    error: Floats
    forgets: bool = False  # each call of the integrator starts with the explicit method
    first_same_as_last: bool = False  # the dense output has found the next stride's first stage
    nudges: Floats = Record.blank()  # of the positions, no two alike
    nudge_in: int = 0  # so many attempts
    omega_squared: float = 0.0
    lookout: Lookout
    suspect_until: float = 0.0  # the end of the last stride that failed, or passed a switch
    remove_drift: Hook
    find_sticking: Hook = Record.blank()
    dense: Dense = Record.blank()
    stiffness: Stiffness = Record.blank()
    attempt_implicit: Hook = Record.blank()  # given the tolerance
    read_implicit: Hook = Record.blank()


def build_pair(
    plan: Plan, tolerance: float | None, a: Sequence[Weights], *more: Weights
) -> Embedded:
    """`more` has the weights of the answer, and then those of each estimate of the error."""
    if not plan.constraints:
        leave_out_links(plan)
    stages = build_stages(plan.state, a, *more)
    return Embedded(
        stride=Stride(),
        stages=stages,
        remove_drift=plan.remove_drift,
        lookout=plan.shared(finished_lookout),
        tolerance=tolerance or DEFAULT_TOLERANCE,
        free_tolerance=tolerance or FREE_TOLERANCE,
        error=np.zeros(len(stages.y)),
    )


def leave_out_links(plan: Plan) -> None:
    """A net has twice as many springs as bodies, and each has a row that would be zeros in y."""
    state = plan.state
    plan.census.keep_rows(state, "selected", plan.store.role_mask("position") | state.torqued)
    state.selected_count = len(state.selected)


def add_dense_output(
    plan: Plan, method: Embedded, a: Sequence[Weights], d: Sequence[Weights]
) -> None:
    if may_run_ahead(plan):
        method.dense = dense_output.build(method.stages, a, d)
        moves = np.repeat(plan.state.moves[plan.state.selected] | bool(plan.constraints), 3)
        if plan.state.is_roomy:
            moves = np.ones(plan.state.position.size, np.bool_)
        method.nudges = NUDGE * moves * (2 * (np.arange(len(moves)) * GOLDEN_RATIO % 1) - 1)
        # A force in Python may have changed meanwhile.
        method.first_same_as_last = not any(force.push.calls_python for force in plan.forces)
        method.first_same_as_last &= not plan.remove_drift
        plan.keep("embedded", method.dense, "terms", "k", "is_found")
        plan.keep("embedded", method, "nudge_in", "omega_squared")


def add_implicit_method(plan: Plan, method: Embedded) -> None:
    """It is built, and compiled, only when the motion first proves stiff."""
    state = plan.state
    method.stiffness = Stiffness.of(plan)
    shared = method.stride, method.stages, method.stiffness.band, method.dense.terms
    method.attempt_implicit = lazy_hook(state, lambda: radau_iia.build_attempt(plan, *shared))
    method.read_implicit = lazy_hook(state, lambda: radau_iia.build_reading(plan, *shared))


def build_embedded(plan: Plan, method: Embedded, order: int) -> Hook:
    if not plan.uniform:  # so some force could flip
        stuck = method.stages.sticking
        stuck.cluster = np.full(len(method.stages.y), sticking.NONE)
        stuck.jump = np.zeros(len(method.stages.y))
        plan.keep("embedded", method, "suspect_until")
        plan.keep("sticking", stuck, "length", "cluster", "jump", "is_dissipative")
        plan.require_sound("sticking.cluster", sticking.are_clusters)
        method.find_sticking = lazy_hook(plan.state, lambda: build_sticking(plan, method))
    strides = Strides(
        stride=method.stride,
        begin=plan.bind(begin, method),
        attempt=plan.bind(attempt, method),
        read=plan.bind(read, method),
        order=order,
        safety=0.9,
        fastest_growth=5.0,
        find_sticking=method.find_sticking,
        remembers=may_run_ahead(plan),  # or else each call may be for another island
    )
    if strides.remembers:
        plan.keep("embedded", method.stages, "y", "trial")
        plan.keep(
            "embedded", method.stiffness, "implicit", "signs", "disappointments", "explicit_step"
        )
    method.forgets = not strides.remembers
    return build_strides(plan, strides, "embedded", dense=len(method.dense.terms) > 0)


@kernel
def begin(method: Embedded, state: State) -> None:
    stride = method.stride
    stages = method.stages
    stiffness = method.stiffness
    if stride.h == 0.0:
        pack(state, stages.y)
        rate(state, stride.start, stages.y, stages.k[0])
        if is_stuck(stages.sticking, state):
            call(method.find_sticking, state)
        return_to_explicit(stiffness, state)
        stiffness.disappointments = method.nudge_in = 0
        return
    copy_into(stages.y, stages.trial[: selected_length(state)])
    if len(method.remove_drift.addresses):
        unpack(state, stages.y)
        set_time(state, stride.start)
        call(method.remove_drift, state)
        pack(state, stages.y)
    if is_stuck(stages.sticking, state):
        call(method.find_sticking, state)
    elif method.dense.is_found and method.first_same_as_last and not stiffness.implicit:
        unpack(state, stages.y)
        copy_into(stages.k[0], method.dense.k[0])
    else:
        rate(state, stride.start, stages.y, stages.k[0])
    choose_method(stiffness, state, stride)


def build_sticking(plan: Plan, method: Embedded) -> Hook:
    """It is built, and compiled, only when the strides first grow very short."""
    sticking.make_room(method.stages.sticking, len(method.stages.y))
    method.stages.point, method.stages.slope = np.zeros((2, len(method.stages.y)))
    method.stages.apply_filippov = plan.bind(runge_kutta.apply_filippov, method.stages)
    return plan.bind(find_sticking, method)


@kernel
def find_sticking(method: Embedded, state: State) -> None:
    """At the start of the current stride. The implicit method cannot follow a jump."""
    stages = method.stages
    start = method.stride.start
    sticking.find_clusters(stages.sticking, state, start, stages.y, stages.k[1:])
    stage_rate(stages, state, start, stages.y, stages.k[0])
    if is_stuck(stages.sticking, state):
        return_to_explicit(method.stiffness, state)


@kernel
def attempt(method: Embedded, state: State) -> float:
    error = try_stride(method, state)
    if not is_watching(method.lookout):
        return error
    stride = method.stride
    if error <= 1.0:
        look_along_stride(method, state)
    if not error <= 1.0 or stride.h > stride.longest:
        method.suspect_until = stride.start + stride.h
    return error


@kernel
def look_along_stride(method: Embedded, state: State) -> None:
    """It must end before anything switches, or else be so short that its stages miss nothing."""
    stride = method.stride
    fine = state.glance / WIDEST_GAP
    if stride.h <= fine and not method.lookout.finds_instants:
        return
    unpack(state, method.stages.y)
    set_time(state, stride.start)
    remember_selected(method.lookout.start, state)
    unpack(state, method.stages.trial)
    stride.longest = max(clear_time(method.lookout, state, stride.h), fine)
    stride.longest = min(stride.longest, method.lookout.switch)


@kernel(inline=True)
def try_stride(method: Embedded, state: State) -> float:
    stride = method.stride
    stages = method.stages
    tolerance = method.free_tolerance if stride.runs_free else method.tolerance
    if method.stiffness.implicit:
        return call(method.attempt_implicit, state, max(tolerance, SMALLEST_IMPLICIT_TOLERANCE))
    method.dense.is_found = False
    rounding = rounding_share(method, state) if stride.runs_free and stride.h > state.dt else 1.0
    if not try_step(stages, state, stride.start, stride.h):
        return math.inf
    error = estimate(method, state, tolerance, rounding)
    if LIMITING_ERROR < error <= 1.0 and method.stiffness.is_watched:
        weigh(stages, len(stages.k) + 1, stride.h, method.error[: selected_length(state)])
        note_signs(method.stiffness, state, method.error, stride.h)
    return error


@kernel
def rounding_share(method: Embedded, state: State) -> float:
    """(ω h)². Only its order of magnitude matters, so one ω serves for several strides."""
    if method.nudge_in == 0:
        method.omega_squared = find_omega_squared(method, state)
        method.nudge_in = NUDGE_EVERY
    method.nudge_in -= 1
    return min(1.0, max(LEAST_ROUNDING, method.omega_squared * method.stride.h**2))


@kernel(inline=True)
def find_omega_squared(method: Embedded, state: State) -> float:
    """The change of acceleration per change of position, by one nudge."""
    stages = method.stages
    near = method.error
    n = 3 * state.selected_count
    omega_squared = 0.0
    copy_into(near, stages.y)
    for j in range(n):
        near[j] += method.nudges[j] * (abs(near[j]) + state.length)
    stage_rate(stages, state, method.stride.start, near, stages.k[1])
    if state.length:
        for j in range(n):
            change = abs(stages.k[1, n + j] - stages.k[0, n + j])
            omega_squared = max(omega_squared, change / (NUDGE * (abs(stages.y[j]) + state.length)))
    return omega_squared


@kernel
def estimate(method: Embedded, state: State, tolerance: float, rounding: float) -> float:
    """The trial step's error, as a multiple of what is allowed."""
    stages = method.stages
    h = method.stride.h
    first = len(method.stages.k) + 1
    size = 0.0
    for i in range(first, len(stages.weights)):
        weigh(stages, i, h, method.error[: selected_length(state)])
        if is_stuck(stages.sticking, state) or may_hold_jump(method, state):
            drop_noise(method, state, tolerance)
        found = error_size(state, stages.y, stages.trial, method.error, h, tolerance, rounding)
        if i == first:
            size = found
        elif may_hold_jump(method, state):  # to which the finer estimate can be all but blind
            size = max(size, found)
        elif size > 0.0:  # DOP853 scales the first estimate by how it compares with a rougher one
            size /= math.sqrt(1.0 + 0.01 * (found / size) ** 2)
    return size


@kernel
def drop_noise(method: Embedded, state: State, tolerance: float) -> None:
    """A body that starts from rest has no speed yet beside which rounding would be small: that of
    the time at which a force switches, or that of forces which all but cancel."""
    stages = method.stages
    stride = method.stride
    positions = 3 * state.selected_count
    for j in range(positions, selected_length(state)):
        noise = ROUNDING_FLOOR * stride.start * abs(stages.trial[j] - stages.y[j]) / stride.h
        if is_stuck(stages.sticking, state):
            noise += tolerance * stages.sticking.jump[j] * state.dt
        if abs(method.error[j]) <= noise:
            method.error[j] = 0.0
        if j < 2 * positions and abs(method.error[j - positions]) <= noise * stride.h:
            method.error[j - positions] = 0.0


@kernel(inline=True)
def may_hold_jump(method: Embedded, state: State) -> bool:
    stride = method.stride
    return stride.start < method.suspect_until and stride.h * WIDEST_GAP <= 1.001 * state.glance


@kernel
def read(method: Embedded, state: State, s: float) -> None:
    stride = method.stride
    stiffness = method.stiffness
    if s == 1.0 or not len(method.dense.terms):
        unpack(state, method.stages.trial)
    elif stiffness.implicit:
        call(method.read_implicit, state, s)
    else:
        dense_output.interpolate(method.dense, method.stages, state, stride, s, method.error)
        unpack(state, method.error)
    if method.forgets:
        return_to_explicit(stiffness, state)
