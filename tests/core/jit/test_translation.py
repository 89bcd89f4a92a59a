"""Where the bridge takes a short cut through Numba, a kernel still does what Python does."""

import gc
import math

import numba
import numpy as np
import pytest

from newtonia.core.jit import as_python, kernel


@kernel
def shuffle(cube, i, j):
    cube[i, j, -1] += cube[np.uint64(1), 0, j]
    cube[-2, i, np.int32(j)] = cube[0][i][j] + 0.5
    return cube[j, -1, i]


@pytest.mark.parametrize("index", [(0, 1), (-1, -2), (1, -1)])
@pytest.mark.parametrize("dtype", [float, np.int32, bool])
@pytest.mark.parametrize("order", "CF")
def test_items_are_read_and_written_as_in_numpy(index, dtype, order):
    ours, theirs = (np.arange(24).reshape(2, 3, 4).astype(dtype, order) for _ in range(2))
    assert shuffle(ours, *index) == as_python(shuffle)(theirs, *index)
    assert (ours == theirs).all()


@kernel
def extremes(a, b):
    return min(a, b), max(a, b), max(a, 0, b), min((a, b))


@pytest.mark.parametrize("pair", [(1, 2.5), (-3, -4), (math.nan, 1.0), (1.0, math.nan)])
def test_min_and_max_are_pythons(pair):
    np.testing.assert_equal(extremes(*pair), as_python(extremes)(*pair))


def test_bounds_are_checked_on_request(monkeypatch):
    monkeypatch.setattr(numba.config, "BOUNDSCHECK", 1)
    with pytest.raises(IndexError):
        kernel(lambda values, i: values[i])(np.zeros(9)[:2], 2)


def test_compiling_leaves_the_collector_on_and_a_users_numba_whole():
    step = 1
    assert kernel(lambda x: max(x, step) + 1)(0) == 2
    assert gc.isenabled()
    assert numba.njit(lambda x: (np.ones(2) + max(x, 1)).sum())(0) == 4


@kernel
def tail(values):
    return values[1:]


def test_an_array_may_be_returned_to_a_kernel_but_not_to_python():
    assert kernel(lambda values: tail(values)[0])(np.arange(3)) == 1
    with pytest.raises(TypeError, match="only another kernel"):
        tail(np.arange(3))


@kernel
def refuse_odd(n):
    if n % 2:
        raise ValueError("odd")
    return n // 2, n > 2


@kernel
def halve_all(values, wanted):
    if wanted:
        extra = len(values)
    total = 0
    for value in values:
        half, large = refuse_odd(value)
        total += half * large
    return total + extra if wanted else total


def test_variables_results_and_exceptions_pass_between_blocks_and_kernels():
    assert [halve_all(np.array([2, 4, 6]), wanted) for wanted in (True, False)] == [8, 5]
    with pytest.raises(ValueError, match="odd"):
        halve_all(np.array([2, 3]), False)
