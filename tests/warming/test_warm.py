"""`newtonia warm`, and the catalogue of kernels that it shares with the wheel."""

import ast
import subprocess
import sys
from types import ModuleType

import numba
import pytest

from newtonia import SceneError
from newtonia.core.jit import kernel
from newtonia.core.jit.native import cache
from newtonia.core.jit.native.processors import Processor
from newtonia.core.plan.checkpoint import rewind
from newtonia.core.plan.state import tick
from newtonia.systems.gravity.direct import sum_all
from newtonia.warming import catalogue, workers

EVERY_DEMO = """
from newtonia import energy, save_image
from newtonia.core.base.discovery import DEMOS, announced
from newtonia.core.jit.native.kernels import Kernel
from newtonia.view.playback_speed import natural_speed

def refuse(kernel, arguments, _):
    raise SystemExit(f"{demo.name} compiles {kernel.__module__}.{kernel.__name__}{arguments}")

Kernel.build = refuse
for demo in announced(DEMOS):
    world = demo.load().build()
    save_image(world, "demo.png", 3 * natural_speed(world), size=(320, 180))
    energy(world)
    print(demo.name)
"""


def test_no_demo_compiles_a_kernel_after_warming(tmp_path):
    said = subprocess.check_output([sys.executable, "-m", "newtonia", "warm"], text=True)
    assert said.endswith("Every kernel is ready.\n")
    command = [sys.executable, "-c", EVERY_DEMO]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "bouncing-ball" in done.stdout


SYSTEM = """
from newtonia.core.jit import as_python, bind_lazily, kernel
from newtonia.core.plan import checkpoint

@kernel
def part(): ...

@kernel
def plain(): ...

@kernel
def rare():
    part()

def prepare(plan):
    as_python(plain)()
    return lambda: (bind_lazily(rare, plan, plan), plan.bind(checkpoint.rewind, plan))
"""


def test_the_catalogue_has_what_python_names_however_seldom_it_runs():
    exec(SYSTEM, vars(module := ModuleType("system")))
    assert set(catalogue.kernels_used(ast.parse(SYSTEM), module)) == {module.rare, rewind}


def test_a_kernel_whose_annotations_give_no_signature_is_named():
    def vague(things: list) -> None: ...

    with pytest.raises(TypeError, match="vague cannot be compiled ahead"):
        catalogue.signatures(kernel(vague))


@pytest.mark.parametrize(
    ("function", "portable", "expected"),
    [(tick, True, [1, 2]), (sum_all, True, [0, 1, 2]), (tick, False, [1]), (sum_all, False, [0])],
)
def test_a_kernel_is_shipped_for_the_best_level_that_it_gains_from_and_if_portable_all_below(
    tmp_path, monkeypatch, function, portable, expected
):
    levels = [Processor("generic", "," * n) for n in range(3)]  # three names for one
    monkeypatch.setattr(workers, "levels_within", lambda _: levels)
    (arguments,) = catalogue.signatures(function)
    workers.write_levels(tmp_path, portable, function, arguments)
    entry = function.entry(arguments)
    assert set(tmp_path.iterdir()) == {entry.path(tmp_path, levels[n]) for n in expected}


def test_warming_says_so_if_it_cannot_keep_its_work(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "file"))
    with pytest.raises(SceneError, match="set NUMBA_CACHE_DIR") as caught:
        workers.keep(tick, *catalogue.signatures(tick))
    assert str(cache.cache_folders()[0]) in str(caught.value)
