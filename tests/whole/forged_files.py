"""Forging each stored number of some scenes in turn: opening and running them never crashes.

    python tests/whole/forged_files.py             # every scene
    python tests/whole/forged_files.py wire heap   # those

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

import newtonia as nt
from newtonia.storage import container

PATIENCE = 0.3  # seconds of processor time
FAR = {"f": (1e9, -1e9, math.nan), "i": (0x30000000_30000000, -0x30000000_30000000, 10**9)}
CUBE = [(x, y, z) for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5)]


def on_earth(*systems, **options):
    return nt.World(nt.Gravity(field=(0, -9.81)), *systems, nt.Integrator(), **options)


def body(world, place, *parts):
    return world.spawn(nt.Position(*place), nt.Velocity(0, 0), nt.Mass(1), *parts)


def solid(world, place, shape):
    return body(world, place, shape, nt.Inertia.of(shape, 1))


def planets(method):
    world = nt.World(nt.Gravity(G=1), nt.Integrator(method), dt=0.05)
    places, speeds = [(0, 0), (1, 0), (4, 0)], [(0, 0), (0, 1), (0, 0.5)]
    world.spawn_many({nt.Position: places, nt.Velocity: speeds, nt.Mass: [1, 1e-3, 1e-3]})
    return world


def wire():
    world = on_earth(nt.Joints())
    track = world.spawn(nt.Position(0, 0), nt.Polyline([(-3, 1), (0, 0), (3, 1)]))
    world.spawn(nt.Wire(body(world, (-3, 1)), track))
    return world


def machine():
    world = on_earth(nt.Joints(), nt.RigidRotation())
    wheel = solid(world, (0, 0), nt.Radius(0.5))
    world.spawn(nt.Hinge(wheel, at=(0, 0)), nt.Motor(speed=1), nt.Breakable(1e6))
    world.spawn(nt.Rope(body(world, (-0.5, -2)), body(world, (0.5, -2)), over=[wheel]))
    return world


def heap(solver="substeps"):
    systems = nt.Collision(), nt.Friction(), nt.WallBounce(bottom=0), nt.RigidRotation()
    world = on_earth(*systems, solver=solver)
    solid(world, (0, 0.5), nt.Polyhedron(CUBE))
    solid(world, (0, 1.3), nt.Radius(0.3))
    solid(world, (3, 0.5), nt.Polygon([(-0.5, -0.5), (0.5, -0.5), (0, 0.5)]))
    world.spawn(nt.Position(8, 3), nt.Curve.arc((0, 0), 2, -3, 0))
    solid(world, (8, 1.2), nt.Radius(0.2))
    return world


SCENES = {
    "fehlberg": lambda: planets("fehlberg"),
    "radau": lambda: planets("radau"),
    "wisdom-holman": lambda: planets("wisdom-holman"),
    "wire": wire,
    "machine": machine,
    "heap": heap,
    "exact-heap": lambda: heap("exact"),
}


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
        for node[key] in () if key in ("number", "at") else in_place_of(old):
            yield f"{name} = {str(node[key])[:30]}", arrays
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


def crashing_forgeries(scene, path, only=""):
    """Of those whose names hold the text `only`."""
    world = SCENES[scene]()
    for _ in range(5):
        world.step()
    nt.save(world, path)
    use(path)  # which loads the kernels for all the children
    _, document, arrays = container.read(path)
    for name, forged in forgeries(document, bytes(arrays)):
        if only in name:
            container.write(path, document, forged)
            if crashes(path):
                yield name


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    failed = False
    with tempfile.TemporaryDirectory() as scratch:
        for wanted in sys.argv[1:] or SCENES:
            scene, _, only = wanted.partition(":")
            for name in crashing_forgeries(scene, Path(scratch, "forged"), only):
                print(f"{scene} crashes with {name}", flush=True)
                failed = True
    sys.exit(failed)
