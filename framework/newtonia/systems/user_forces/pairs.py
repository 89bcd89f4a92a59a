"""Going through the pairs of a `PairForce`, a batch at a time, always in the order (i, j)."""

import math
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from newtonia.core.jit import (
    Floats,
    Hook,
    Ints,
    Record,
    Shape,
    Vectors,
    call,
    check_interrupt,
    kernel,
)
from newtonia.core.numerics.images import nearest_image
from newtonia.core.numerics.vectors import add_to, clear, dot, row, unsigned
from newtonia.core.plan.state import State

Distances = Annotated[NDArray[np.float64], Shape("float64", (None,), readonly=True)]


class Batch(Record):
    """Some pairs, as indices into `rows`, and what the user's method has found for them."""

    rows: Ints
    position: Vectors
    first: Ints
    second: Ints
    distance: Floats
    r: Distances  # the same array, as the user sees it
    values: Floats
    totals: Vectors  # the force on each body so far
    refuse: Hook  # raises, naming the state's culprit and other
    count: int = 0
    virial: float = 0.0  # Σ r F so far


class Partners(Record):
    """For each i, the j > i that may be in range: `partner[start[i]:stop[i]]`, rising."""

    start: Ints
    stop: Ints
    partner: Ints


class Sweep(Record):
    batch: Batch
    partners: Partners
    work: Hook  # takes a batch
    cutoff: float


@kernel
def sweep_pairs(sweep: Sweep, state: State) -> float:
    """Give `work` every pair that is closer than the cut-off, and add up what it returns."""
    batch = sweep.batch
    start = sweep.partners.start
    stop = sweep.partners.stop
    position = batch.position
    first = batch.first
    second = batch.second
    distance = batch.distance
    partner = sweep.partners.partner
    limit = sweep.cutoff * sweep.cutoff
    count = 0
    total = 0.0
    for i in range(len(position)):
        here = row(position, i)
        for m in range(start[i], stop[i]):
            j = unsigned(partner[unsigned(m)])
            apart = nearest_image(state.cell, here - row(position, j))
            k = unsigned(count)
            squared = dot(apart, apart)
            first[k] = i
            second[k] = j
            distance[k] = squared
            count += not squared >= limit  # a NaN is passed on
            if count == len(first):
                total = total + hand_over(sweep, state, count)
                count = 0
                check_interrupt()
    return total + hand_over(sweep, state, count) if count else total


@kernel
def hand_over(sweep: Sweep, state: State, count: int) -> float:
    distance = sweep.batch.distance
    for k in range(count):
        distance[k] = math.sqrt(distance[k])
    sweep.batch.count = count
    return call(sweep.work, state)


@kernel
def clear_totals(batch: Batch, state: State) -> None:
    clear(batch.totals)
    batch.virial = 0.0


@kernel
def add_pair_forces(batch: Batch, state: State) -> None:
    first = batch.first
    second = batch.second
    r = batch.r
    values = batch.values
    position = batch.position
    totals = batch.totals
    virial = 0.0
    for k in range(batch.count):
        i = unsigned(first[k])
        j = unsigned(second[k])
        size = values[k] / r[k]
        if not abs(size) < math.inf:
            size = size_after_failure(batch, state, k)
        force = size * nearest_image(state.cell, row(position, i) - row(position, j))
        virial += size * r[k] * r[k]
        add_to(totals, i, force)
        add_to(totals, j, -force)
    batch.virial += virial


@kernel
def size_after_failure(batch: Batch, state: State, k: int) -> float:
    i = batch.rows[batch.first[k]]
    j = batch.rows[batch.second[k]]
    # A finite force between two bodies at one place has no direction, and so does nothing.
    if abs(batch.values[k]) < math.inf or not (state.moves[i] or state.moves[j]):
        return 0.0
    if batch.r[k] == 0.0:
        state.culprit = i
        state.other = j
        call(batch.refuse, state)
    return math.nan


@kernel
def add_pair_energies(batch: Batch, state: State) -> float:
    total = 0.0
    values = batch.values
    for k in range(batch.count):
        if not abs(values[k]) < math.inf:
            state.culprit = batch.rows[batch.first[k]]
            state.other = batch.rows[batch.second[k]]
            call(batch.refuse, state)
        total += values[k]
    return total
