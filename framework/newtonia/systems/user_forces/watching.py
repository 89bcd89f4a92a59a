"""Watching a user's force along each stride, so that no brief pulse or narrow region is missed.

One with nothing in it that can switch needs no watching. One in plain Python is watched by its
margins. A compiled one, or one that calls what cannot be seen into, is sampled at every glance.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from newtonia.core.jit import Hook, Ints, Record, Vec, call, kernel
from newtonia.core.numerics.images import lengths_of, nearest_images
from newtonia.core.numerics.switches.looking import Look, look_at, stand_in_for
from newtonia.core.numerics.vectors import clear, dot, extent, put, row
from newtonia.core.plan.state import State
from newtonia.systems.integrator.lookout import (
    Lookout,
    add_watcher,
    keep_to_steps,
    lookout_of,
    place_on_way,
    watch_margins,
)
from newtonia.systems.user_forces.bodies import Bodies, Selection, some_of
from newtonia.systems.user_forces.tolerances import (
    MOST_SAMPLES,
    MOST_WATCHED,
    ROUGHNESS,
    SAMPLED_BODIES,
    SMALLEST_JUMP,
)

Evaluate = Callable[[Bodies], list[tuple[Any, ...]]]
"""Gives the user's methods, each with its arguments for these bodies."""


class Sampler(Record):
    lookout: Lookout
    push: Hook
    rows: Ints
    coarseness: float  # glances from one sample to the next


def call_each(calls: list[tuple[Any, ...]]) -> None:
    for function, *arguments in calls:
        stand_in_for(function)(*arguments)


def watch(
    selection: Selection, evaluate: Evaluate, push: Hook, work: int, pushed: Ints | None = None
) -> None:
    """`work` is the number of bodies or pairs that `push` goes through. It acts on the selected
    rows, unless on the `pushed` ones."""
    plan = selection.plan
    count = len(selection.rows)
    some = np.linspace(0, count - 1, min(count, MOST_WATCHED)).astype(np.int64)

    def look(elapsed: float) -> Look:
        call(selection.refresh, plan.state)
        bodies = selection.bodies if len(some) == count else some_of(selection.bodies, some)
        try:
            return look_at(elapsed, call_each, evaluate(bodies))
        except Exception:  # a true fault of the force's will come again, and be explained then
            return Look(elapsed, None, None, True, set())

    if not look(0.0).can_switch:
        return
    lookout = plan.shared(lookout_of)
    coarseness = max(1.0, work / SAMPLED_BODIES)
    sampler = Sampler(
        lookout=lookout,
        push=push,
        rows=selection.rows if pushed is None else pushed,
        coarseness=coarseness,
    )
    if len(some) < count:
        add_watcher(plan, plan.bind(keep_to_steps, lookout), Hook())
    if push.calls_python:
        watch_margins(plan, look, plan.bind(sample, sampler))
    else:
        add_watcher(plan, plan.bind(sample, sampler), Hook())


@kernel
def sample(sampler: Sampler, state: State) -> None:
    """The third differences of a smooth force are far smaller than its first or its second."""
    lookout = sampler.lookout
    apart = sampler.coarseness * state.glance
    if 4.0 * apart > state.dt:  # the stages of a step are as close
        keep_to_steps(lookout, state)
        return
    lookout.clear = min(lookout.clear, MOST_SAMPLES * apart)
    count = max(3, math.ceil(lookout.clear / apart))
    apart = lookout.clear / count
    last = slope = bend = 0.0
    for k in range(count + 1):
        place_on_way(lookout, state, k * apart)
        value, size = checksum_of_force(sampler, state)
        new_slope = value - last
        new_bend = new_slope - slope
        allowed = ROUGHNESS * max(abs(slope), abs(bend)) + SMALLEST_JUMP * size
        if k >= 3 and abs(new_bend - bend) > allowed:
            lookout.clear = (k - 3) * apart
            return
        last = value
        slope = new_slope
        bend = new_bend


@kernel(inline=True)
def checksum_of_force(sampler: Sampler, state: State) -> tuple[float, float]:
    """One number that changes with any part of it, and the size of its terms."""
    zero = Vec(0.0, 0.0, 0.0)
    for i in sampler.rows:
        put(state.acceleration, i, zero)
    clear(state.torque)
    clear(state.quantity_rates)
    call(sampler.push, state)
    total = size = 0.0
    for k, i in enumerate(sampler.rows):
        load = row(state.acceleration, i) + (row(state.torque, i) if len(state.torque) else zero)
        total += dot(Vec(1.0, math.sqrt(2.0), math.sqrt(3.0)), load) * math.sqrt(1.0 + k)
        size += extent(load) * math.sqrt(1.0 + k)
    for rate in state.quantity_rates:
        total += rate
        size += abs(rate)
    return total, size


def watch_methods(
    plugin: Any, names: list[str], selection: Selection, push: Hook, pushed: Ints | None = None
) -> None:
    """For those that take the bodies and the time."""
    state = selection.plan.state
    methods = [getattr(plugin, name) for name in names if hasattr(plugin, name)]

    def evaluate(bodies: Bodies) -> list[tuple[Any, ...]]:
        return [(method, bodies, state.time) for method in methods]

    watch(selection, evaluate, push, len(selection.rows), pushed)


def watch_pairs(force: Any, cutoff: float, selection: Selection, push: Hook) -> None:
    def evaluate(bodies: Bodies) -> list[tuple[Any, ...]]:
        first, second = np.triu_indices(len(bodies), 1)
        offsets = bodies.position[first] - bodies.position[second]
        r = np.linalg.norm(nearest_images(lengths_of(selection.plan.state.cell), offsets), axis=1)
        calls = [(force.force, some_of(bodies, first), some_of(bodies, second), r)]
        return calls if cutoff == math.inf else [(np.less, r, cutoff), *calls]

    count = len(selection.rows)
    watch(selection, evaluate, push, count * (count - 1) // 2)
