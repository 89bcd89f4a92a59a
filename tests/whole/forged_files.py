"""Forging each stored number of some scenes in turn: opening and running them never crashes.

    python tests/whole/forged_files.py             # every scene
    python tests/whole/forged_files.py wire heap   # those
    python tests/whole/forged_files.py heap:traces # only the numbers with that in their names

Kernels check no bounds, so a number that they use as an index must be checked as it is loaded. An
error, a wrong run or a slow one is no failure here; only the end of the process is.
"""

import contextlib
import math
import os
import resource
import signal
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
from small_scenes import SCENES

import newtonia as nt
from newtonia.storage import container

PATIENCE = 0.3  # seconds of processor time
FAR = {"f": (1e9, -1e9, math.nan), "i": (0x30000000_30000000, -0x30000000_30000000, 10**9)}


def use(path):
    world = nt.load(path)
    world.step()
    world.step()
    nt.energy(world)


def crashes(path):
    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) not in (0, -signal.SIGVTALRM)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    signal.setitimer(signal.ITIMER_VIRTUAL, PATIENCE)
    with contextlib.suppress(BaseException):
        use(path)
    os._exit(0)


def places_in(node, name):
    """Each value's holder, key and name. Of a long list, the first items stand for all."""
    for key in node if isinstance(node, dict) else range(len(node))[:2]:
        yield node, key, f"{name}.{key}"
        if isinstance(node[key], dict | list):
            yield from places_in(node[key], f"{name}.{key}")


def forgeries(document, arrays):
    """Gives a name and the arrays for each. The document is changed in place meanwhile."""
    parts = {name: document[name] for name in ("history", "status", "clock")}
    parts |= {table["class"]: table for table in document["components"]}
    parts |= {system["object"]: system for system in document["systems"]}
    for node, key, name in [place for part in parts for place in places_in(parts[part], part)]:
        old = node[key]
        if isinstance(old, dict) and "array" in old:
            yield from forged_columns(old, arrays, name)
        for value in () if key in ("number", "at") else in_place_of(old):
            node[key] = value
            yield f"{name} = {str(value)[:30]}", arrays
        if node is document["history"]:
            del node[key]
            yield f"{name} left out", arrays
        node[key] = old


def in_place_of(value):
    if isinstance(value, list):
        return [], value[:-1], value[:1], value * 2
    if type(value) in (int, float):
        return 0, 1, 10**9, -(10**9), {"float": "nan"}
    return ()


def forged_columns(entry, arrays, name):
    dtype, shape = np.dtype(entry["array"]), entry["shape"]
    width = shape[-1] if len(shape) == 2 else 1
    for column in range(width if math.prod(shape) else 0):
        for value in FAR.get(dtype.kind, ()):
            forged = bytearray(arrays)
            np.frombuffer(forged, dtype, math.prod(shape), entry["at"])[column::width] = value
            yield f"{name}[{column}] = {value}", forged


def trials(scene, path, only=""):
    """Each forgery whose name holds the text `only`, and whether it crashes."""
    world = SCENES[scene]()
    for _ in range(5):
        world.step()
    nt.save(world, path)
    use(path)  # which loads the kernels for all the children
    _, document, arrays = container.read(path)
    for name, forged in forgeries(document, bytes(arrays)):
        if only in name:
            container.write(path, document, forged)
            yield name, crashes(path)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    failed = False
    with tempfile.TemporaryDirectory() as scratch:
        for wanted in sys.argv[1:] or SCENES:
            scene, _, only = wanted.partition(":")
            tried = list(trials(scene, Path(scratch, "forged"), only))
            crashing = [name for name, crashed in tried if crashed]
            print(
                f"{scene}: {len(tried)} forgeries, {len(crashing)} crashes", *crashing, sep="\n  "
            )
            sys.stdout.flush()
            failed |= bool(crashing)
    sys.exit(failed)
