"""Piles, stacks and jointed crowds, beside Box2D 3 and Box3D; and a cloth, beside the clock.

    python benchmarks/crowds.py [--peer-python PATH] [--rounds N] [pile pyramid worms balls ...]

Name an interpreter that has pyb2d3 and robox3d. It runs in a process of its own, through
crowds_peers.py.
"""

import argparse
import sys
import time
from functools import partial

import numpy as np
from scipy.spatial import KDTree

import newtonia as nt
from harness import Report, best_of, run_peer, seconds

OVERLAP = "overlap: most {:.2%}, per body {:.2%}"
COMMON = {"gravity": 9.81, "size": 1.0, "mass": 1.0, "duration": 5, "hinges": []}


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


def worms_scene(rows=30, length=10):
    """Strings of discs, hinged with stops, that fall on each other askew."""
    starts = np.random.default_rng(0).uniform(1, 2 * length, rows)
    places = np.array(
        [(x + 1.1 * k, 1 + 1.5 * y) for y, x in enumerate(starts) for k in range(length)]
    )
    hinges = [(k - 1, k, places[k] - (0.55, 0)) for k in range(len(places)) if k % length]
    scene = {"round": True, "walled": True, "friction": 0.3, "hinges": hinges, "stop": 0.5}
    return COMMON | scene | {"places": places, "width": 3.2 * length}


def solid_scene(side, is_round):
    """Balls or cubes on a loose grid in space, shaken so that they land off centre."""
    places = 1.3 * (np.indices((side,) * 3).reshape(3, -1).T + 0.5)
    places += np.random.default_rng(0).uniform(-0.14, 0.14, places.shape)
    scene = {"round": is_round, "walled": True, "friction": 0.5, "duration": 3}
    return COMMON | scene | {"places": places, "width": 1.3 * side}


def build(scene):
    dimensions = scene["places"].shape[1]
    sides = {"left": 0, "right": scene["width"]} if scene["walled"] else {}
    if dimensions == 3:
        sides |= {"back": 0, "front": scene["width"]}
    world = nt.World(
        nt.Gravity(field=(0, -scene["gravity"])),
        nt.WallBounce(bottom=0, restitution=0, **sides),
        nt.Collision(0),
        nt.Friction(scene["friction"]),
        nt.RigidRotation(),
        nt.Integrator(),
        *([nt.Joints()] if scene["hinges"] else []),
    )
    size, mass = scene["size"], scene["mass"]
    shape = nt.Radius(size / 2) if scene["round"] else nt.Box(*[size] * dimensions)
    is_disc = scene["round"] and dimensions == 2
    inertia = nt.Inertia.disc(mass, size / 2) if is_disc else nt.Inertia.of(shape, mass)
    parts = {nt.Velocity: (0, 0), nt.Mass: mass, type(shape): shape, nt.Inertia: inertia}
    bodies = world.spawn_many(
        {nt.Position: scene["places"], nt.Orientation: nt.Orientation(), **parts}
    )
    for first, second, pin in scene["hinges"]:
        limits = -scene["stop"], scene["stop"]
        world.spawn(nt.Hinge(bodies[first], bodies[second], at=pin, limits=limits))
    return world, bodies


def run_ours(scene):
    world, bodies = build(scene)
    nt.energy(world)  # builds the plan
    began = time.process_time()
    world.run(scene["duration"])
    return {
        "seconds": time.process_time() - began,
        "places": world.array(nt.Position)[:, : scene["places"].shape[1]],
        "angles": [body[nt.Orientation].angle for body in bodies],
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


def gap(scene, run):
    """The widest of the hinges."""
    places = np.array(run["places"]) @ (1, 1j)
    turns = np.exp(1j * np.array(run["angles"]))
    first, second, _ = zip(*scene["hinges"], strict=True)
    arm = 0.55 * scene["size"]
    return (np.abs((places + arm * turns)[[*first]] - (places - arm * turns)[[*second]]).max(),)


def squash(scene, run):
    """How far the median column is short of its full height, in sides. A few are still toppling."""
    layers = round(len(scene["places"]) ** (1 / 3))
    tops = np.sort(np.array(run["places"])[:, 1])[-(layers**2) :] / scene["size"]
    return (layers - 0.5 - np.median(tops),)


def compare(report, options, work, scene, error, words):
    run_ours(scene | {"duration": 1})  # compiles
    name = "box2d" if scene["places"].shape[1] == 2 else "box3d"
    peer = partial(run_peer, options.peer_python, "crowds_peers.py", name, scene)
    ours, theirs = best_of(partial(run_ours, scene), peer, rounds=options.rounds)
    sides = (f"{seconds(r['seconds'])}\n{words.format(*error(scene, r))}" for r in (ours, theirs))
    report.add(work, *sides, theirs["seconds"] / ours["seconds"], at_least=2)
    share = error(scene, ours)[0] / error(scene, theirs)[0]
    report.add(f"Our {error.__name__}, against theirs", "", "", share, at_most=1)


def pile(report, options):
    compare(report, options, "4,900 discs settle for 5 s", pile_scene(), overlap, OVERLAP)


def pyramid(report, options):
    work, words = "A pyramid of 820 boxes stands for 5 s", "sag {:.2%}, spread {:.2%}"
    compare(report, options, work, pyramid_scene(), sag, words)


def worms(report, options):
    work = "30 worms of 10 hinged discs fall for 5 s"
    compare(report, options, work, worms_scene(), gap, "gap {:.0e} m")


def balls(report, options):
    compare(report, options, "2,197 balls settle for 3 s", solid_scene(13, True), overlap, OVERLAP)


def cubes(report, options):
    work = "1,000 cubes fall into columns for 3 s"
    compare(report, options, work, solid_scene(10, False), squash, "squashed by {:.2%}")


def draped_cloth(side):
    """Two metres square and half a kilogram, just above a ball."""
    floor = nt.WallBounce(bottom=0, restitution=0)
    contacts = floor, nt.Collision(0), nt.Friction(0.5)
    world = nt.World(nt.Gravity(field=(0, -9.81)), nt.Springs(), *contacts, nt.Integrator())
    world.spawn(nt.Position(0, 0.5), nt.Radius(0.5), nt.Fixed())
    across, spacing = np.linspace(-1, 1, side, retstep=True)
    places = [(x, 1.1, z) for x in across for z in across]
    parts = {nt.Velocity: (0, 0), nt.Mass: 0.5 / side**2, nt.Radius: 0.45 * spacing}
    knots = world.spawn_many({nt.Position: places, **parts})
    for a, b in sorted(KDTree(places).query_pairs(1.5 * spacing)):
        is_thread = b - a in (1, side)
        world.spawn(nt.Spring(knots[a], knots[b], stiffness=10 if is_thread else 1, damping=0.005))
    return world


def cloth(report, options):
    draped_cloth(20).run(0.3)  # compiles
    world = draped_cloth(50)
    began = time.process_time()
    world.run(1)
    taken = time.process_time() - began
    account = nt.energy(world)
    ours = f"{seconds(taken)}\naccount out by {abs(account.error / account.dissipated):.0e}"
    report.add("A cloth of 2,500 masses drapes for 1 s", ours, "real time", 1 / taken, at_least=1)


def main():
    rows = {row.__name__: row for row in (pile, pyramid, worms, balls, cubes, cloth)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", default=list(rows))
    parser.add_argument("--peer-python", default=sys.executable)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    report = Report("Crowds, beside Box2D 3 and Box3D: processor time")
    for name in options.rows:
        rows[name](report, options)
    report.show()


if __name__ == "__main__":
    main()
