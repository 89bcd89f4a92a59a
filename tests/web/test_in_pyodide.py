"""Under Node, in the Python that a page has: every demo and lesson, beside its native run."""

import json
import subprocess
import sys

import numpy as np
import pytest

from newtonia.core.jit.webassembly import MODULE
from newtonia.web.publishing.bundles import bundle
from newtonia.web.publishing.imports import Imports
from newtonia.web.publishing.kernels import linked_kernels
from newtonia.web.publishing.programs import run_in_node
from newtonia.web.publishing.runtime import runtime
from newtonia.web.publishing.scenes import find_sources, gather

pytestmark = pytest.mark.browser

# What both Pythons run. Half a second of watching, since many demos are chaotic.
OUTCOME = """
from newtonia import Position, Velocity, energy
from newtonia.core.world.access import simulation_of
from newtonia.view.playback_speed import natural_speed

def outcome(world):
    world.run(0.5 * natural_speed(world))
    in_substeps = bool(simulation_of(world).engine.plan.approximation())
    state = world.array(Position).tolist(), world.array(Velocity).tolist()
    return world.time, *state, in_substeps
"""
EVERY_SCENE = """
import json, pathlib, warnings
from newtonia.web.live.stage import Stage

warnings.simplefilter("error")
found = {}
for name, script in json.loads(pathlib.Path("/host/scripts.json").read_text()).items():
    stage = Stage(json.dumps(script))
    stage.run(stage.script.code, True)
    frames = [json.loads(stage.frame("[[], 1280, 720, 0.03]")[0]) for _ in range(3)]
    errors = [frame["error"] for frame in frames if frame["error"]]
    world = stage.script.build(pathlib.Path("/scene"))
    found[name] = errors, frames[-1]["time"], outcome(world)
pathlib.Path("/host/found.json").write_text(json.dumps(found))
"""
# Of a scene's size. WebAssembly has no fused multiply-add, so the last bit may differ. The exact
# solver keeps it at that. In sub-steps it decides whether a contact is found a moment sooner.
ALIKE = {False: 1e-9, True: 1e-3}


@pytest.fixture(scope="module")
def shared():
    return runtime()


def test_every_demo_and_lesson_plays_and_matches_its_native_run(shared, tmp_path):
    sources, files = find_sources([]), {}
    for source in sources:
        files |= gather(source, Imports(source.script, source.folder)).files
    (tmp_path / "scripts.json").write_text(json.dumps({s.name: s.script for s in sources}))
    run_in_node(OUTCOME + EVERY_SCENE, [shared, bundle(files)], tmp_path)
    found, native = json.loads((tmp_path / "found.json").read_text()), {}
    exec(OUTCOME, native)
    wrong = {}
    for source in sources:
        errors, time_shown, (time, positions, velocities, _) = found[source.name]
        end, *state, in_substeps = native["outcome"](source.script.build(source.folder))
        wanted = np.concatenate([state[0], end * np.array(state[1])], axis=None)
        got = np.concatenate([positions, end * np.array(velocities)], axis=None)
        miss = np.nanmax(abs(got - wanted), initial=0) / np.nanmax(abs(wanted), initial=1e-300)
        is_alike = miss <= ALIKE[in_substeps] and (np.isnan(got) == np.isnan(wanted)).all()
        if errors or time_shown <= 0 or time != pytest.approx(end, rel=1e-12) or not is_alike:
            wrong[source.name] = errors, time_shown, miss
    assert wrong == {}
    assert {"pile", "lesson-1"} < set(found)


def test_pyodide_has_every_function_that_the_kernels_call(shared, tmp_path):
    """One that it lacked would fail only when some rare scene reached it."""
    (tmp_path / MODULE).write_bytes(linked_kernels()[MODULE])
    listing = f"""
    const wanted = WebAssembly.Module.imports(new WebAssembly.Module(fs.readFileSync("{MODULE}")));
    for (const {{ kind, name }} of wanted) if (kind === "function") console.log(name);
    """
    names = subprocess.check_output(["node", "-e", listing], cwd=tmp_path, text=True).split()
    script = f"""
import ctypes
print([name for name in {[*names, "none"]} if not hasattr(ctypes.pythonapi, name)])
"""
    assert "PyErr_CheckSignals" in names
    assert run_in_node(script, [shared], tmp_path) == "['none']\n"


BEYOND_THE_DEMOS = """
import numpy as np
from newtonia import *

def kicked(force):
    world = World(force, Integrator())
    ball = world.spawn(Position(0, 0), Velocity(0, 0), Mass(2))
    world.run(10)
    return ball[Velocity].x

class Kick(Force):
    def force(self, bodies, time):
        return np.tile([1000.0 if 7.0031 < time < 7.0051 else 0.0, 0, 0], (len(bodies), 1))

class Broken(Force):
    def force(self, bodies, time):
        return bodies.position * (1 if time < 1 else {}["late"])

def complaint(work):
    try:
        work()
    except SimulationError as error:
        return str(error)

def fall(height):
    world = World(Gravity(field=(0, -10)), Integrator())
    ball = world.spawn(Position(0, height), Velocity(0, 0), Mass(1), Color("teal"))
    world.run(10, until=lambda: ball[Position].y < 0)
    return world.time

def plunge():
    world = World(Gravity(G=1), Integrator())
    for x in (-1, 1):
        world.spawn(Position(x, 0), Velocity(0, 0), Mass(1))
    world.run(10)

assert abs(kicked(Kick()) - 1) < 1e-6, "a brief pulse is missed"
assert "KeyError: 'late'" in complaint(lambda: kicked(Broken()))
assert abs(fall(5) - 1) < 1e-9
assert ensemble(lambda rng: round(fall(20), 9), 2) == [2, 2]
assert Color("teal") == Color("#008080") == Color((0, 128, 128))
print(complaint(plunge))
"""


def test_pulses_conditions_and_errors_pass_through_the_kernels_as_they_do_here(shared, tmp_path):
    said = run_in_node(BEYOND_THE_DEMOS, [shared], tmp_path)
    native = subprocess.check_output([sys.executable, "-c", BEYOND_THE_DEMOS], text=True)
    assert said == native
    assert said.startswith("At time 2.2")  # π / √2
