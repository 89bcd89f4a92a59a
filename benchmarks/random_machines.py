"""Twenty random machines in 3D, each beside MuJoCo at a tiny step.

    python benchmarks/random_machines.py [--peer-python PATH]

Name an interpreter that has mujoco. Newtonia runs at its defaults. MuJoCo runs at two steps, and
the change between them is its own error. The two agree if they differ by no more than that change,
since a method of first order or better is nearer than that to the truth.
"""

import argparse
import math
import sys

import numpy as np

import newtonia as nt
from harness import Report, run_peer

G, DURATION, STEPS, ROUNDING = 9.81, 1.0, (4e-5, 1e-5), 1e-8
KINDS = "hinge", "hinge", "hinge", "slider", "slider", "pivot", "weld"
EXTRAS = "spring", "rod", "rope", "gear", "stops", "friction", None


def random_body(rng, bodies):
    """It hangs from an earlier body or from the world, so the bodies make a tree."""
    parent = int(rng.integers(-1, len(bodies)))
    at = rng.normal(0, 0.2, 3) + (bodies[parent]["place"] if parent >= 0 else 0)
    axis, turn = rng.normal(size=3), rng.normal(size=4)
    mass, squares = 10 ** rng.uniform(-0.5, 0.5), rng.uniform(0.01, 0.05, 3)
    kind = KINDS[rng.integers(len(KINDS) if len(bodies) > 2 else 5)]
    fittings = {"stiffness": 20.0, "damping": 0.3, "effort": 1.0}
    return {
        "parent": parent,
        "kind": kind,
        "at": at,
        "place": at + rng.normal(0, 0.3, 3),
        "axis": axis / np.linalg.norm(axis),
        "turn": turn / np.linalg.norm(turn),
        "mass": mass,
        "moments": mass * (squares.sum() - squares),
        "omega": rng.uniform(2, 9),
        "friction": 0.0,
        "limits": None,
        **{name: most * rng.random() * (rng.random() < 0.5) for name, most in fittings.items()},
    }


def random_machine(seed):
    """A tree of bodies, and one more part, which acts on a body that has a hinge or slider."""
    rng, bodies, extra = np.random.default_rng(seed), [], EXTRAS[seed % len(EXTRAS)]
    for _ in range(rng.integers(3, 7)):
        bodies.append(random_body(rng, bodies))
    scene = {"bodies": bodies, "extra": extra, "gravity": G, "duration": DURATION}
    if extra in ("spring", "rod", "rope"):
        held = max(range(3), key=lambda k: bodies[k]["parent"])
        anchor = bodies[held]["place"] + (*rng.normal(0, 0.3, 2), 1.0)
        span = math.dist(anchor, bodies[held]["place"])
        length = span + (0.1 if extra == "rope" else 0)
        scene.update(held=held, anchor=anchor, length=length, stiffness=40.0)
    elif extra == "gear":
        scene.update(ratio=rng.uniform(0.5, 2) * rng.choice([-1, 1]))
    elif extra == "stops":
        bodies[0]["limits"] = -0.3, 0.2
    elif extra == "friction":
        bodies[0]["friction"] = 0.5
    return scene


def joint_of(spec, body, parent):
    if spec["kind"] == "weld":
        return [nt.Weld(body, parent)]
    if spec["kind"] == "pivot":
        return [nt.Pivot(body, parent, at=spec["at"])]
    fittings = {name: spec[name] for name in ("axis", "stiffness", "damping", "friction", "limits")}

    def effort(time):
        return spec["effort"] * math.sin(spec["omega"] * time)

    if spec["kind"] == "hinge":
        return [nt.Hinge(body, parent, at=spec["at"], **fittings), nt.Motor(torque=effort)]
    return [nt.Slider(body, parent, **fittings), nt.Motor(force=effort)]


def last_places(scene):
    systems = nt.Gravity(field=(0, 0, -G)), nt.Springs(), nt.Joints(), nt.RigidRotation()
    world, bodies, joints = nt.World(*systems, nt.Integrator()), [], []
    for spec in scene["bodies"]:
        turn = nt.Orientation()
        turn.quaternion = spec["turn"]
        matter = nt.Mass(spec["mass"]), nt.Inertia(*spec["moments"])
        bodies.append(world.spawn(nt.Position(*spec["place"]), nt.Velocity(0, 0, 0), turn, *matter))
        parent = bodies[spec["parent"]] if spec["parent"] >= 0 else None
        joints.append(world.spawn(*joint_of(spec, bodies[-1], parent)))
    if scene["extra"] == "gear":
        world.spawn(nt.Gear(joints[0], joints[1], scene["ratio"]))
    elif "held" in scene:
        ends, length = (bodies[scene["held"]], scene["anchor"]), scene["length"]
        if scene["extra"] == "spring":
            world.spawn(nt.Spring(*ends, scene["stiffness"], length))
        else:
            world.spawn((nt.Rod if scene["extra"] == "rod" else nt.Rope)(*ends, length))
    world.run(DURATION)
    return np.array([body[nt.Position].vector for body in bodies])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer-python", default=sys.executable)
    options = parser.parse_args()
    report = Report("Random machines: how far the places differ from MuJoCo's at its finer step")
    for seed in range(20):
        scene = random_machine(seed)
        coarse, fine = (
            np.array(
                run_peer(options.peer_python, "machines_peers.py", "mujoco", {**scene, "dt": h})
            )
            for h in STEPS
        )
        ours, theirs = (np.abs(places - fine).max() for places in (last_places(scene), coarse))
        parts = [spec["kind"] for spec in scene["bodies"]] + [scene["extra"]]
        work = f"{seed}: {', '.join(filter(None, parts))}"
        report.add(work, f"{ours:.0e} m", f"{theirs:.0e} m", ours / (theirs + ROUNDING), at_most=1)
    report.show()


if __name__ == "__main__":
    main()
