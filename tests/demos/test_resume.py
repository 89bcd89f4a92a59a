"""Every demo, saved midway and loaded in a new process, ends on the bits of the unbroken run."""

import json
import subprocess
import sys
import warnings

import pytest

from newtonia import SceneWarning, save
from newtonia.core.base.discovery import DEMOS, announced

OUTCOME = """
import hashlib
from newtonia import AngularVelocity, Orientation, Position, Velocity, energy

def outcome(world, steps):
    for _ in range(steps):
        world.step()
    motion = [world.array(kind) for kind in (Position, Velocity, Orientation, AngularVelocity)]
    digest = hashlib.sha256(b"".join(array.tobytes() for array in motion)).hexdigest()
    return [world.time, digest, repr(energy(world)), world.rng.random()]
"""
RESUME = """
import json, sys
from pathlib import Path
from newtonia import Impact, load
from newtonia_demos.epidemic import Illness

steps = json.loads(sys.argv[2])
worlds = {name: load(Path(sys.argv[1], name)) for name in steps}
worlds["epidemic"].on(Impact, worlds["epidemic"].system(Illness).pass_on)  # no handler is saved
print(json.dumps({name: outcome(worlds[name], steps[name]) for name in steps}))
"""


@pytest.fixture
def outcome():
    exec(OUTCOME, namespace := {})
    return namespace["outcome"]


@pytest.mark.filterwarnings("error:RigidRotation turns nothing")
def test_every_demo_resumes_in_a_new_process(tmp_path, outcome):
    demos = [demo for demo in announced(DEMOS) if demo.package == "newtonia"]
    assert len(demos) > 25
    steps, unbroken = {}, {}
    for demo in demos:
        world, midway = demo.load().build(), demo.load().build()
        steps[demo.name] = 10 if len(world.query()) > 500 else 100
        unbroken[demo.name] = outcome(world, 2 * steps[demo.name])
        for _ in range(steps[demo.name]):
            midway.step()
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "A snapshot holds no functions", SceneWarning)
            save(midway, tmp_path / demo.name)
    command = [sys.executable, "-c", OUTCOME + RESUME, tmp_path, json.dumps(steps)]
    assert json.loads(subprocess.check_output(command)) == unbroken
