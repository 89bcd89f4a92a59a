"""Piles and gases of discs, beside pymunk and Box2D at 60 Hz.

    python benchmarks/contacts.py [--pymunk-python PATH] [--discs N]

arcade pins an old pymunk, so name an interpreter that has a current one. Each peer runs in a
process of its own, through contacts_peers.py.
"""

import argparse
import math
import sys
import time
from functools import partial

import numpy as np
from scipy.spatial import KDTree

import newtonia as nt
from harness import Report, best_of, run_peer, seconds

RADIUS, MASS, G = 0.5, 1.0, 9.81


def pile(count):
    """Discs on a grid of 1.1, shaken a little so that the columns fall over."""
    side = round(math.sqrt(count))
    places = 1.1 * (np.indices((side, side))[::-1].reshape(2, -1).T + 0.5)
    places[:, 0] += np.random.default_rng(0).uniform(-0.04, 0.04, len(places))
    scene = {"gravity": G, "friction": 0.3, "restitution": 0.0, "duration": 10, "lid": False}
    return scene | {"places": places, "velocities": 0 * places, "width": 1.1 * side}


def gas(count):
    """Discs at 10 m/s that cover a tenth of their box."""
    side, spacing = round(math.sqrt(count)), RADIUS * math.sqrt(10 * math.pi)
    places = spacing * (np.indices((side, side))[::-1].reshape(2, -1).T + 0.5)
    angles = np.random.default_rng(0).uniform(0, 2 * math.pi, len(places))
    velocities = 10 * np.column_stack([np.cos(angles), np.sin(angles)])
    scene = {"gravity": 0.0, "friction": 0.0, "restitution": 1.0, "duration": 5, "lid": True}
    return scene | {"places": places, "velocities": velocities, "width": spacing * side}


def build(scene):
    width, bounce = scene["width"], scene["restitution"]
    top = width if scene["lid"] else None
    walls = nt.WallBounce(left=0, right=width, bottom=0, top=top, restitution=bounce)
    world = nt.World(walls, nt.Collision(bounce), nt.Integrator())
    parts = {nt.Position: scene["places"], nt.Velocity: scene["velocities"]}
    if scene["gravity"]:
        world.add(nt.Gravity(field=(0, -scene["gravity"])))
    if scene["friction"]:
        world.add(nt.Friction(scene["friction"]))
        world.add(nt.RigidRotation())
        parts[nt.Inertia] = nt.Inertia.disc(MASS, RADIUS)
    world.spawn_many(parts | {nt.Mass: MASS, nt.Radius: RADIUS})
    return world


def run_ours(scene):
    build(scene).run(0.5)  # compiles
    world = build(scene)
    start, began = nt.energy(world).total, time.process_time()
    world.run(scene["duration"])
    spent = time.process_time() - began
    return {
        "name": "",
        "seconds": spent,
        "places": world.array(nt.Position)[:, :2],
        "kinetic": nt.energy(world).kinetic,
        "account": abs(nt.energy(world).error) / start,
    }


def run_discs(peer, python, scene):
    return run_peer(python, "contacts_peers.py", peer, scene | {"radius": RADIUS, "mass": MASS})


def describe(scene, result):
    """The time for each simulated second, the overlaps as a share of a diameter, and the energy."""
    places = np.array(result["places"])
    pairs = KDTree(places).query_pairs(2 * RADIUS, output_type="ndarray")
    depth = 1 - np.linalg.norm(places[pairs[:, 0]] - places[pairs[:, 1]], axis=1) / (2 * RADIUS)
    text = f"{result['name']} {seconds(result['seconds'] / scene['duration'])}\n".lstrip()
    text += f"overlap: most {depth.max(initial=0):.2%}, per disc {depth.sum() / len(places):.2%}\n"
    if scene["restitution"] == 1:
        start = MASS / 2 * (scene["velocities"] ** 2).sum()
        return text + f"energy error {abs(result['kinetic'] / start - 1):.1e}"
    text += f"kinetic energy left {result['kinetic'] / len(places):.1e} J per disc"
    return text + (f"\nenergy account error {result['account']:.1e}" if "account" in result else "")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pymunk-python", default=sys.executable)
    parser.add_argument("--discs", type=int, default=10_000)
    options = parser.parse_args()
    report = Report("Contacts: processor time for each simulated second")
    for make, target in ((pile, 3), (gas, 2)):
        scene, work = make(options.discs), f"{make.__name__} of {options.discs:,}"
        small = make(options.discs // 10)
        ours, fewer, pymunk, box2d = best_of(
            partial(run_ours, scene),
            partial(run_ours, small),
            partial(run_discs, "pymunk", options.pymunk_python, scene),
            partial(run_discs, "box2d", sys.executable, scene),
        )
        for theirs, least in ((pymunk, target), (box2d, None)):
            ratio = theirs["seconds"] / ours["seconds"]
            report.add(work, describe(scene, ours), describe(scene, theirs), ratio, at_least=least)
        ratio = ours["seconds"] / fewer["seconds"] * 10 * len(small["places"]) / options.discs
        work = f"{make.__name__}: ten times the discs"
        report.add(work, describe(scene, ours), describe(small, fewer), ratio, at_most=15)
    report.show()


if __name__ == "__main__":
    main()
