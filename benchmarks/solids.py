"""Solids and tracks: a heap of cubes beside MuJoCo, a larger heap, and tracks of many points.

    python benchmarks/solids.py [--peer-python PATH] [--rounds N] [heap growth tracks]

Name an interpreter that has mujoco. It runs in a process of its own, through solids_peers.py.
"""

import argparse
import math
import sys
import time
from functools import partial

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

import newtonia as nt
from harness import Report, best_of, run_peer, seconds

G, SIDE, FRICTION = 9.81, 0.2, 0.5


def timed_run(world, duration):
    nt.energy(world)  # builds the plan
    began = time.process_time()
    world.run(duration)
    return time.process_time() - began


def cubes(across, along, walled, high=6):
    """A block of tilted cubes above the floor z = 0, with walls around it or none."""
    rng = np.random.default_rng(0)
    places = (np.mgrid[:across, :along, :high].reshape(3, -1).T * 1.8 + 1) * SIDE
    turns = Rotation.random(len(places), rng=rng).as_quat(scalar_first=True)
    places += rng.uniform(-0.03, 0.03, places.shape) * SIDE
    room = [(1.8 * count + 0.2) * SIDE for count in (across, along)] if walled else None
    return {
        "room": room,
        "places": places,
        "turns": turns,
        "side": SIDE,
        "friction": FRICTION,
        "duration": 3,
    }


def drop(scene):
    contacts = nt.WallBounce(back=0, restitution=0), nt.Collision(0), nt.Friction(FRICTION)
    world = nt.World(nt.Gravity(field=(0, 0, -G)), *contacts, nt.RigidRotation(), nt.Integrator())
    if room := scene["room"]:
        world.add(nt.WallBounce(left=0, right=room[0], bottom=0, top=room[1], restitution=0))
    cube, bodies = nt.Box(SIDE, SIDE, SIDE), []
    for place, quaternion in zip(scene["places"], scene["turns"], strict=True):
        parts = nt.Velocity(0, 0), nt.Mass(1), cube, nt.Inertia.of(cube, 1)
        bodies.append(world.spawn(nt.Position(*place), *parts))
        bodies[-1][nt.Orientation].quaternion = quaternion
    spent = timed_run(world, scene["duration"])
    turns = [body[nt.Orientation].quaternion for body in bodies]
    return {"seconds": spent, "places": world.array(nt.Position), "turns": turns}


def deepest_overlap(run):
    """As a share of a side, by the separating axis theorem."""
    places = np.array(run["places"]) / SIDE
    axes = Rotation.from_quat(run["turns"], scalar_first=True).as_matrix().transpose(0, 2, 1)
    a, b = KDTree(places).query_pairs(math.sqrt(3), output_type="ndarray").T
    crossed = np.cross(axes[a, :, None], axes[b, None]).reshape(-1, 9, 3)
    tried = np.concatenate([axes[a], axes[b], crossed], axis=1)
    lengths = np.linalg.norm(tried, axis=2)
    reach = sum(np.abs(tried @ axes[k].transpose(0, 2, 1)).sum(axis=2) for k in (a, b)) / 2
    apart = np.abs(np.einsum("pkx,px->pk", tried, places[a] - places[b]))
    depths = np.where(lengths > 1e-9, (reach - apart) / np.maximum(lengths, 1e-9), np.inf)
    return max(
        depths.min(axis=1).max(), (np.abs(axes[..., 2]).sum(axis=1) / 2 - places[:, 2]).max()
    )


def described(run):
    return f"{seconds(run['seconds'])}, overlap {deepest_overlap(run):.2%}"


def heap(report, options):
    for walled, where in ((True, "in a tray"), (False, "on an open floor")):
        drop(scene := cubes(6, 6, walled))
        peer = partial(run_peer, options.peer_python, "solids_peers.py", "mujoco", scene)
        ours, theirs = best_of(partial(drop, scene), peer, rounds=options.rounds)
        work, ratio = f"216 cubes {where}, beside MuJoCo", theirs["seconds"] / ours["seconds"]
        report.add(work, described(ours), described(theirs), ratio, at_least=3)
        report.add("Our overlap, against 1 %", "", "", deepest_overlap(ours) / 0.01, at_most=1)


def growth(report, options):
    sides = (partial(drop, cubes(*size, True)) for size in ((18, 20), (6, 6)))
    large, small = best_of(*sides, rounds=options.rounds)
    ratio = large["seconds"] / small["seconds"]
    report.add(
        "2,160 cubes in a tray, beside 216", described(large), described(small), ratio, at_most=15
    )


def ride(track, shape):
    world = nt.World(
        nt.Gravity(field=(0, -G)), nt.Collision(0), nt.RigidRotation(), nt.Integrator()
    )
    world.spawn(track)
    world.spawn(nt.Position(0, 0.1), nt.Velocity(2, 0), nt.Mass(1), shape, nt.Inertia.of(shape, 1))
    spent, account = timed_run(world, 10), nt.energy(world)
    return {"seconds": spent, "lost": (account.dissipated + abs(account.error)) / 2}


def valley(kind, count):
    x = np.linspace(-5, 5, count)
    return kind(np.column_stack([x, 1 - np.cos(x / 2)]))


def tracks(report, options):
    ball, box = nt.Radius(0.1), nt.Box(0.2, 0.2)
    level, line = (
        nt.Polyline([(x, 0) for x in np.linspace(-1, 21, 1101)]),
        nt.Segment((-1, 0), (21, 0)),
    )
    for work, many, few, shape in (
        (
            "A ball on a Curve of 10,000 points, beside 100",
            valley(nt.Curve, 10_000),
            valley(nt.Curve, 100),
            ball,
        ),
        ("A box on the same", valley(nt.Curve, 10_000), valley(nt.Curve, 100), box),
        (
            "A ball on a Polyline of 10,000 corners, beside 100",
            valley(nt.Polyline, 10_000),
            valley(nt.Polyline, 100),
            ball,
        ),
        ("A ball over 1,000 level joins, beside one Segment", level, line, ball),
        ("A box on the same", level, line, box),
    ):
        runs = best_of(
            partial(ride, many, shape), partial(ride, few, shape), rounds=options.rounds + 1
        )
        sides = (f"{seconds(run['seconds'])}, energy lost {run['lost']:.0e}" for run in runs)
        report.add(work, *sides, runs[0]["seconds"] / runs[1]["seconds"], at_most=3)


def main():
    rows = {row.__name__: row for row in (heap, growth, tracks)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", default=list(rows))
    parser.add_argument("--peer-python", default=sys.executable)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    report = Report("Solids and tracks: processor time")
    for name in options.rows:
        rows[name](report, options)
    report.show()


if __name__ == "__main__":
    main()
