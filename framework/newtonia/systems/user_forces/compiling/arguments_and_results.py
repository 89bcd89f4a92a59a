"""Kernels on either side of a compiled method: they fetch its arguments and store its result.

Each store says whether the result had the right shape.
"""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from newtonia.core.jit import Floats, Ints, IntTable, Record, Shape, Table, kernel
from newtonia.core.plan.state import State
from newtonia.systems.user_forces.pairs import Batch

Column = Annotated[NDArray[np.float64], Shape("float64", (None, 1))]
Stack = Annotated[NDArray[np.float64], Shape("float64", (None, None, None))]
FlagTable = Annotated[NDArray[np.bool_], Shape("bool", (None, None))]


@kernel(inline=True)
def store_forces(result: Table, out: Table) -> bool:
    if len(result) != len(out) or not 2 <= result.shape[1] <= 3:
        return False
    for i in range(len(out)):
        out[i, 0] = result[i, 0]
        out[i, 1] = result[i, 1]
        out[i, 2] = result[i, 2] if result.shape[1] == 3 else 0.0
    return True


@kernel(inline=True)
def store_torques(result: Table, out: Table) -> bool:
    return result.shape[1] == 3 and store_forces(result, out)


@kernel(inline=True)
def store_each(result: Floats, out: Floats) -> bool:
    if len(result) != len(out):
        return False
    for i in range(len(out)):
        out[i] = result[i]
    return True


@kernel(inline=True)
def store_total(result: float, out: Floats) -> bool:
    for i in range(len(out)):
        out[i] = 0.0 if i else result
    return True


@kernel(inline=True)
def store_alike(result: float, out: Floats) -> bool:
    for i in range(len(out)):
        out[i] = result
    return True


@kernel(inline=True)
def store_table(result: Table, out: Floats) -> bool:
    if result.size != len(out):
        return False
    for i in range(len(result)):
        for j in range(result.shape[1]):
            out[i * result.shape[1] + j] = result[i, j]
    return True


@kernel(inline=True)
def store_gradients(result: Table, out: Floats) -> bool:
    if 3 * len(result) != len(out) or not 2 <= result.shape[1] <= 3:
        return False
    for i in range(len(result)):
        out[3 * i] = result[i, 0]
        out[3 * i + 1] = result[i, 1]
        out[3 * i + 2] = result[i, 2] if result.shape[1] == 3 else 0.0
    return True


@kernel(inline=True)
def store_stacked_gradients(result: Stack, out: Floats) -> bool:
    size = 3 * result.shape[1]
    stored = size * len(result) == len(out)
    if stored:
        for i in range(len(result)):
            stored &= store_gradients(result[i], out[size * i : size * (i + 1)])
    return bool(stored)


class Take(Record):
    rows: Ints
    length: Ints  # the word that holds the target's length
    batch: Batch


class TakeColumn(Take):
    source: Column
    target: Column


class TakeFloats(Take):
    source: Table
    target: Table


class TakeInts(Take):
    source: IntTable
    target: IntTable


class TakeFlags(Take):
    source: FlagTable
    target: FlagTable


@kernel
def take_rows(take: TakeColumn | TakeFloats | TakeInts | TakeFlags, state: State) -> None:
    """Fill one array of `a` or `b` for a batch of pairs."""
    source = take.source
    target = take.target
    rows = take.rows
    take.length[0] = count = take.batch.count
    for k in range(count):
        for j in range(source.shape[1]):
            target[k, j] = source[rows[k], j]
