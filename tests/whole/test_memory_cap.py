"""What is within Newtonia's limits but not within 2 GB is refused, with its cause."""

import os
import subprocess
import sys

import pytest

from newtonia import SceneError
from newtonia.core.base import memory

CAPPED = """
import resource
resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9, 2 * 10**9))
import numpy as np
from newtonia import *

def samples():
    record(World(), 1e8 - 2, every=1, x=lambda: 0)

def entities():
    World().spawn_many({Position: np.zeros((9_000_000, 2)), Velocity: (0, 0), Mass: 1})

def overlapping():
    world = World(Collision(), Integrator())
    places = world.rng.uniform(0, 1, (40_000, 2))
    world.spawn_many({Position: places, Velocity: (0, 0), Mass: 1, Radius: 1})
    world.step()

for work in (samples, entities, overlapping):
    try:
        work()
    except SceneError as error:
        print(error)
print(len(World().spawn_many({Position: np.zeros((100_000, 2))})))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="The cap on memory needs Linux.")
def test_samples_entities_and_overlaps_that_do_not_fit_are_refused():
    one_thread = dict.fromkeys(("OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"), "1")
    command = [sys.executable, "-c", CAPPED]
    printed = subprocess.check_output(command, env=os.environ | one_thread, text=True)
    samples, entities, overlapping, spawned = printed.splitlines()
    assert "samples would take" in samples and "Sample less often" in samples
    assert "9,000,000 entities would take" in entities
    assert "40,000 bodies lie on top" in overlapping
    assert spawned == "100000"


def test_a_containers_cap_counts(tmp_path, monkeypatch):
    (usage := tmp_path / "statm").write_text("0 0")
    (cap := tmp_path / "memory.max").write_text("200000000\n")
    monkeypatch.setattr(memory, "USAGE", usage)
    monkeypatch.setattr(memory, "CAPS", [cap])
    memory.require_memory(1e8, "It", "")
    with pytest.raises(SceneError, match="It would take another 190 MB"):
        memory.require_memory(1.9e8, "It", "")
    cap.write_text("max\n")
    memory.require_memory(1.9e8, "It", "")
