"""The fingerprint of what a kernel is compiled from."""

import sys
import types

import pytest

from newtonia.core.jit.native.sources import fingerprint

BOTTOM = """
import numpy as np
from newtonia.core.jit import kernel
LIMIT, WEIGHTS, UNUSED = {limit}, np.array([1.0] * 2000 + [{weight}] + [1.0] * 2000), {unused}
@kernel(inline={inline})
def clip(x):
    return min(x, LIMIT) * WEIGHTS[0] {operator} 1
def describe():
    return {unused}
"""
TOP = """
from newtonia.core.jit import kernel
from newtonia.bottom import clip
import newtonia.bottom as bottom
@kernel
def top(x):
    return {call}(x)
"""
FIRST = {"limit": 1, "weight": 1.0, "unused": 1, "inline": False, "operator": "+"}


def fingerprint_with(monkeypatch, call, **changes):
    bottom, top = types.ModuleType("newtonia.bottom"), {"__name__": "newtonia.top"}
    exec(BOTTOM.format(**FIRST | changes), vars(bottom))
    monkeypatch.setitem(sys.modules, bottom.__name__, bottom)
    exec(TOP.format(call=call), top)
    return fingerprint(top["top"].py_func)


@pytest.mark.parametrize("call", ["clip", "bottom.clip"])
@pytest.mark.parametrize(
    "change", [{"limit": 2}, {"weight": 2.0}, {"inline": True}, {"operator": "-"}]
)
def test_it_covers_all_that_a_kernel_reaches(monkeypatch, call, change):
    assert fingerprint_with(monkeypatch, call, **change) != fingerprint_with(monkeypatch, call)


def test_it_leaves_out_the_rest_of_their_files(monkeypatch):
    assert fingerprint_with(monkeypatch, "clip", unused=2) == fingerprint_with(monkeypatch, "clip")
