"""Contacts and joints together: stalls, the hand-over, a loaded bridge and a linkage.

    python benchmarks/islands.py [--peer-python PATH] [--seeds N] [stalls bricks bridge linkage]

Name an interpreter that has pyb2d3 and exudyn. Each peer runs in a process of its own, through
islands_peers.py.
"""

import argparse
import math
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
from scipy.integrate import solve_ivp

import newtonia as nt
from harness import Report, best_of, run_peer, seconds

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from whole.machines import Machine

G = 9.81


def timed_run(world, duration):
    nt.energy(world)  # builds the plan
    began = time.process_time()
    world.run(duration)
    return time.process_time() - began


def slowest_step(seed):
    world, slowest = Machine(seed).world, 0.0
    nt.energy(world)
    while world.time < 3:
        began = time.process_time()
        world.step()
        slowest = max(slowest, time.process_time() - began)
    return slowest


def stalls(report, options):
    """The worst scenes are timed again, so that loading a kernel does not count."""
    worst = sorted(range(options.seeds), key=slowest_step)[-20:]
    slowest, seed = max((min(slowest_step(seed) for _ in range(2)), seed) for seed in worst)
    work = f"The slowest step of {options.seeds:,} random machines"
    report.add(work, f"{seconds(slowest)}, seed {seed}", "50 ms", slowest / 0.05, at_most=1)


def yard(friction, *systems):
    contacts = nt.Collision(restitution=0), nt.Friction(friction)
    return nt.World(
        nt.Gravity(field=(0, -G)), *contacts, nt.RigidRotation(), nt.Integrator(), *systems
    )


def settle_bricks(count):
    columns = math.ceil(math.sqrt(count))
    world = yard(0.5, nt.WallBounce(left=0, right=0.6 * columns, bottom=0, restitution=0))
    places = 0.6 * (np.column_stack(np.divmod(np.arange(count), columns)[::-1]) + 0.5)
    for place in places + world.rng.uniform(-0.04, 0.04, places.shape):
        pose = nt.Position(*place), nt.Orientation(world.rng.uniform(-1, 1)), nt.Velocity(0, 0)
        world.spawn(*pose, nt.Mass(1), nt.Box(0.4, 0.2), nt.Inertia.box(1, 0.4, 0.2))
    spent, account = timed_run(world, 5), nt.energy(world)
    return {"seconds": spent, "error": abs(account.error) / account.dissipated}


def bricks(report, options):
    counts = 500, 12, 25, 50, 100, 250
    settle_bricks(50)
    most, *others = best_of(*(partial(settle_bricks, count) for count in counts))
    for count, fewer in zip(counts[1:], others, strict=True):
        sides = (f"{seconds(run['seconds'])}, account {run['error']:.0e}" for run in (fewer, most))
        ratio = fewer["seconds"] / most["seconds"]
        report.add(f"{count} bricks settle for 5 s, against 500", *sides, ratio, at_most=1.5)


def bridge_scene():
    turns = np.linspace(-0.4, 0.4, 60)
    pins = np.cumsum([(0, 0), *0.5 * np.column_stack([np.cos(turns), np.sin(turns)])], axis=0)
    discs = 0.5 * np.indices((30, 10)).reshape(2, -1).T + (pins[-1, 0] / 2 - 7.25, 0)
    discs += np.random.default_rng(0).uniform(-0.04, 0.04, discs.shape)
    sizes = {"plank": (0.5, 0.125), "plank_mass": 2.0, "radius": 0.2, "disc_mass": 1.0}
    return sizes | {"pins": pins, "turns": turns, "discs": discs, "friction": 0.6, "duration": 5}


def load_bridge(scene):
    world, pins, mass = yard(scene["friction"], nt.Joints()), scene["pins"], scene["plank_mass"]
    plank = (
        nt.Velocity(0, 0),
        nt.Mass(mass),
        nt.Box(*scene["plank"]),
        nt.Inertia.box(mass, *scene["plank"]),
    )
    centres = (pins[:-1] + pins[1:]) / 2
    planks = [
        world.spawn(nt.Position(*centre), nt.Orientation(turn), *plank)
        for centre, turn in zip(centres, scene["turns"], strict=True)
    ]
    for a, b, pin in zip([planks[0], *planks], [None, *planks[1:], None], pins, strict=True):
        world.spawn(nt.Pivot(a, b, at=pin))
    mass, radius = scene["disc_mass"], scene["radius"]
    disc = {nt.Mass: mass, nt.Radius: radius, nt.Inertia: nt.Inertia.disc(mass, radius)}
    world.spawn_many({nt.Position: scene["discs"], nt.Velocity: (0, 0), **disc})
    spent, poses = 0.0, []
    for _ in range(4 * scene["duration"]):
        spent += timed_run(world, 0.25)
        poses.append(
            [(p[nt.Position].x, p[nt.Position].y, p[nt.Orientation].angle) for p in planks]
        )
    return {"seconds": spent, "poses": poses}


def widest_joint(scene, result):
    poses = np.array(result["poses"])
    half = scene["plank"][0] / 2 * np.stack([np.cos(poses[..., 2]), np.sin(poses[..., 2])], axis=-1)
    lefts, rights = poses[..., :2] - half, poses[..., :2] + half
    gaps = [
        lefts[:, 1:] - rights[:, :-1],
        lefts[:, :1] - scene["pins"][0],
        rights[:, -1:] - scene["pins"][-1],
    ]
    return np.linalg.norm(np.concatenate(gaps, axis=1), axis=-1).max()


def bridge(report, options):
    scene = bridge_scene()
    load_bridge(scene)
    peer = partial(run_peer, options.peer_python, "islands_peers.py", "box2d", scene)
    ours, theirs = best_of(partial(load_bridge, scene), peer)
    sides = [
        f"{seconds(run['seconds'])}, joints open by {widest_joint(scene, run):.0e} m"
        for run in (ours, theirs)
    ]
    work = "300 discs fall on 60 pivoted planks, beside Box2D 3"
    report.add(work, *sides, theirs["seconds"] / ours["seconds"], at_least=0.33)
    tighter = widest_joint(scene, theirs) / widest_joint(scene, ours)
    report.add("How many times as tight its joints are", "", "", tighter, at_least=10)


def turn_double_four_bar():
    """IFToMM's benchmark: three cranks and two couplers, all uniform rods of 1 m and 1 kg."""
    world = nt.World(nt.Gravity(field=(0, -G)), nt.Joints(), nt.RigidRotation(), nt.Integrator())
    upright, level = nt.Inertia.box(1, 0, 1), nt.Inertia.box(1, 1, 0)
    cranks = [
        world.spawn(
            nt.Position(x, 0.5), nt.Velocity(0.5, 0), nt.Mass(1), upright, nt.AngularVelocity(-1)
        )
        for x in range(3)
    ]
    for x, crank in enumerate(cranks):
        world.spawn(nt.Pivot(crank, at=(x, 0)))
    for x in range(2):
        coupler = world.spawn(nt.Position(x + 0.5, 1), nt.Velocity(1, 0), nt.Mass(1), level)
        for end in (x, x + 1):
            world.spawn(nt.Pivot(coupler, cranks[end], at=(end, 1)))
    return {"seconds": timed_run(world, 10), "tip": 2 * cranks[0][nt.Position].vector[:2]}


def linkage(report, options):
    def rate(_, y):
        return y[1], 7 / 6 * G * math.sin(y[0])

    angle = solve_ivp(rate, (0, 10), (0, 1), "DOP853", rtol=1e-13, atol=1e-13).y[0, -1]
    turn_double_four_bar()
    peer = partial(run_peer, options.peer_python, "islands_peers.py", "exudyn", {"steps": 80_000})
    runs = best_of(turn_double_four_bar, peer)
    errors = [math.dist(run["tip"], (math.sin(angle), math.cos(angle))) for run in runs]
    sides = (
        f"{seconds(run['seconds'])}, error {e:.0e}" for run, e in zip(runs, errors, strict=True)
    )
    ratio = runs[1]["seconds"] / runs[0]["seconds"]
    report.add("The double four-bar for 10 s, beside Exudyn", *sides, ratio, at_least=20)
    report.add("Its error, against 6e-7", "", "", errors[0] / 6e-7, at_most=1)


def main():
    rows = {row.__name__: row for row in (stalls, bricks, bridge, linkage)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", default=list(rows))
    parser.add_argument("--peer-python", default=sys.executable)
    parser.add_argument("--seeds", type=int, default=2000)
    options = parser.parse_args()
    report = Report("Contacts and joints together: processor time")
    for name in options.rows:
        rows[name](report, options)
    report.show()


if __name__ == "__main__":
    main()
