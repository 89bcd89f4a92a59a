"""What only a whole process shows: Ctrl-C, a terminal and kernels as plain Python."""

import os
import signal
import subprocess
import sys
import time

import pytest

from newtonia.core.base import progress

MOVER = """
from newtonia import Drag, Integrator, Mass, Position, Velocity, World
world = World(Drag(linear=1e-6), Integrator())
body = world.spawn(Position(0, 0), Velocity(1, 0), Mass(1))
world.step()
"""
INTERRUPTED = """
import math
from newtonia import Spring, Springs
world = World(Springs(), Integrator())
body = world.spawn(Position(1, 0), Velocity(0, 1), Mass(1))
world.spawn(Spring(body, (0, 0), stiffness=1, rest_length=0))  # it circles for ever
world.step()
print("running", flush=True)
try:
    world.run(1e12)
except KeyboardInterrupt:
    world.run(1)
    print(math.dist(body[Position].vector, (math.cos(world.time), math.sin(world.time), 0)))
"""


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send Ctrl-C to one child")
def test_ctrl_c_stops_a_compiled_run_and_the_world_goes_on():
    handler = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    command = [sys.executable, "-c", handler + MOVER + INTERRUPTED]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as child:
        try:
            assert child.stdout.readline() == "running\n"
            time.sleep(0.2)
            child.send_signal(signal.SIGINT)
            assert float(child.communicate(timeout=60)[0]) == pytest.approx(0, abs=1e-5)
        finally:
            child.kill()


JAMMED = """
from newtonia import *
walls = WallBounce(left=0, right=40, bottom=0, top=40)
world = World(walls, Collision(), RigidRotation(), Integrator(), dt=1e4, solver="substeps")
places = [(0.5 + k % 40, 0.5 + k // 40) for k in range(1600)]
speeds, shape = world.rng.normal(0, 50, (1600, 2)), Box(0.7, 0.7)
world.spawn_many({Position: places, Velocity: speeds, Mass: 1, Box: shape, Inertia: Inertia(0.1)})
world.run(0.01)
print("running", flush=True)
try:
    world.step()
except KeyboardInterrupt:
    print(world.time)
"""


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send Ctrl-C to one child")
def test_ctrl_c_ends_one_long_step_of_a_crowd():
    """The step would take days, and is taken back."""
    handler = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    command = [sys.executable, "-c", handler + JAMMED]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as child:
        try:
            assert child.stdout.readline() == "running\n"
            time.sleep(0.5)
            child.send_signal(signal.SIGINT)
            assert float(child.communicate(timeout=60)[0]) == 0.01
        finally:
            child.kill()


@pytest.mark.parametrize("terminal", [True, False])
def test_a_long_run_shows_a_bar_in_a_terminal_only(terminal, monkeypatch, capsys):
    monkeypatch.setattr(progress, "DELAY_SECONDS", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    monkeypatch.setenv("TERM", "xterm")
    exec(MOVER + "world.run(1)", {})
    assert ("Running" in capsys.readouterr().err) == terminal


def test_kernels_run_as_plain_python():
    script = MOVER + "world.run(1 - world.time); print(body[Velocity].x)"
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    printed = subprocess.check_output([sys.executable, "-c", script], env=environment)
    assert 1 - float(printed) == pytest.approx(1e-6)


def test_gravitys_threads_leave_the_start_method_free():
    script = """
import multiprocessing
from newtonia import Gravity, Mass, Position, Velocity, World, energy
world = World(Gravity(G=1))
world.spawn_many({Position: world.rng.random((3000, 3)), Velocity: (0, 0), Mass: 1})
print(energy(world).potential < 0, multiprocessing.get_start_method(allow_none=True))
"""
    assert subprocess.check_output([sys.executable, "-c", script]).split() == [b"True", b"None"]


def test_a_scene_file_may_run_an_ensemble_as_it_loads(tmp_path):
    (tmp_path / "dice.py").write_text("""
import multiprocessing
from newtonia import World, ensemble

assert multiprocessing.parent_process() is None, "a worker has imported the scene"

def throw(rng):
    return 6

print(sum(ensemble(throw, 3)))
build = lambda: World()
""")
    command = [sys.executable, "-m", "newtonia", "run", "dice.py", "--headless", "--for", "0"]
    assert subprocess.check_output(command, cwd=tmp_path, timeout=120).split()[0] == b"18"
