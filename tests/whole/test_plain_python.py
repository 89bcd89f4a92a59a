"""Machine code does what the same kernels do as plain Python, with no short cut through Numba."""

import json
import os
import subprocess
import sys

import pytest

from whole import small_scenes


@pytest.fixture(scope="module")
def plain():
    command, environment = [sys.executable, small_scenes.__file__], {"NUMBA_DISABLE_JIT": "1"}
    return json.loads(subprocess.check_output(command, env=os.environ | environment))


@pytest.mark.parametrize("name", small_scenes.SCENES | small_scenes.WITH_FUNCTIONS)
def test_a_scene_moves_alike(plain, name):
    for ours, theirs in zip(small_scenes.outcome(name), plain[name], strict=True):
        assert ours == pytest.approx(theirs, rel=1e-9, abs=1e-9)
