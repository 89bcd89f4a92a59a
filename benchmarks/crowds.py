"""A pile of discs and a pyramid of boxes, beside Box2D 3, which has one thread.

    python benchmarks/crowds.py [--peer-python PATH] [--rounds N] [pile threads pyramid]

Name an interpreter that has pyb2d3. It runs in a process of its own, through crowds_peers.py.
"""

import argparse
import sys
import time
from functools import partial

import numba
import numpy as np
from scipy.spatial import KDTree

import newtonia as nt
from harness import Report, best_of, run_peer, seconds

OVERLAP = "overlap: most {:.2%}, per disc {:.2%}"
COMMON = {"gravity": 9.81, "size": 1.0, "mass": 1.0, "duration": 5}


def pile_scene(side=70):
    """Discs on a grid of 1.1, shaken a little so that the columns fall over."""
    places = 1.1 * (np.indices((side, side))[::-1].reshape(2, -1).T + 0.5)
    places[:, 0] += np.random.default_rng(0).uniform(-0.04, 0.04, len(places))
    scene = {"round": True, "walled": True, "friction": 0.3}
    return COMMON | scene | {"places": places, "width": 1.1 * side}


def pyramid_scene(base=40):
    """Squares that just touch, each over the joint between two below."""
    places = [(k + 0.5 + row / 2, row + 0.5) for row in range(base) for k in range(base - row)]
    scene = {"round": False, "walled": False, "friction": 0.6}
    return COMMON | scene | {"places": np.array(places), "width": float(base)}


def build(scene):
    sides = {"left": 0, "right": scene["width"]} if scene["walled"] else {}
    world = nt.World(
        nt.Gravity(field=(0, -scene["gravity"])),
        nt.WallBounce(bottom=0, restitution=0, **sides),
        nt.Collision(0),
        nt.Friction(scene["friction"]),
        nt.RigidRotation(),
        nt.Integrator(),
    )
    size, mass = scene["size"], scene["mass"]
    shape = nt.Radius(size / 2) if scene["round"] else nt.Box(size, size)
    inertia = nt.Inertia.disc(mass, size / 2) if scene["round"] else nt.Inertia.of(shape, mass)
    parts = {nt.Velocity: (0, 0), nt.Mass: mass, type(shape): shape, nt.Inertia: inertia}
    world.spawn_many({nt.Position: scene["places"], **parts})
    return world


def run_ours(scene, threads=1):
    numba.set_num_threads(min(threads, numba.config.NUMBA_NUM_THREADS))
    world = build(scene)
    nt.energy(world)  # builds the plan
    began = time.perf_counter(), time.process_time()
    world.run(scene["duration"])
    return {
        "elapsed": time.perf_counter() - began[0],
        "seconds": time.process_time() - began[1],
        "places": world.array(nt.Position)[:, :2],
    }


def overlap(scene, run):
    """The deepest, and the sum for each disc, as shares of a diameter."""
    places = np.array(run["places"]) / scene["size"]
    a, b = KDTree(places).query_pairs(1, output_type="ndarray").T
    depth = 1 - np.linalg.norm(places[a] - places[b], axis=1)
    return depth.max(), depth.sum() / len(places)


def sag(scene, run):
    """How far the top box has sunk, and the furthest that any has moved sideways, in sides."""
    moved = (np.array(run["places"]) - scene["places"]) / scene["size"]
    return -moved[-1, 1], np.abs(moved[:, 0]).max()


def by_the_clock(run):
    result = run()
    return result | {"seconds": result["elapsed"]}


def compare(report, options, work, scene, error, words, least, threads=1):
    run_ours(scene | {"duration": 1})  # compiles
    peer = partial(run_peer, options.peer_python, "crowds_peers.py", "box2d", scene)
    runs = partial(run_ours, scene, threads), peer
    if threads > 1:  # processor time would add up the threads' work
        runs = (partial(by_the_clock, run) for run in runs)
    ours, theirs = best_of(*runs, rounds=options.rounds)
    sides = (f"{seconds(r['seconds'])}\n{words.format(*error(scene, r))}" for r in (ours, theirs))
    report.add(work, *sides, theirs["seconds"] / ours["seconds"], at_least=least)
    share = error(scene, ours)[0] / error(scene, theirs)[0]
    report.add(f"Our {error.__name__}, against theirs", "", "", share, at_most=1)


def pile(report, options):
    compare(report, options, "4,900 discs settle for 5 s", pile_scene(), overlap, OVERLAP, least=2)


def threads(report, options):
    work = "The discs on two threads, by the clock"
    compare(report, options, work, pile_scene(), overlap, OVERLAP, least=3, threads=2)


def pyramid(report, options):
    work, words = "A pyramid of 820 boxes stands for 5 s", "sag {:.2%}, spread {:.2%}"
    compare(report, options, work, pyramid_scene(), sag, words, least=1)


def main():
    rows = {row.__name__: row for row in (pile, threads, pyramid)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", default=list(rows))
    parser.add_argument("--peer-python", default=sys.executable)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    report = Report("Crowds, beside Box2D 3: processor time")
    for name in options.rows:
        rows[name](report, options)
    report.show()


if __name__ == "__main__":
    main()
