"""Does the force keep momentum and angular momentum, where it should?"""

from collections.abc import Iterator

import numpy as np

from newtonia.cli.check.bench import Bench, Pose, in_words
from newtonia.cli.check.findings import Finding, agree, cancels
from newtonia.core.jit import Vectors


def examine_momenta(bench: Bench) -> Iterator[Finding]:
    if bench.paired:
        yield examine_third_law(bench)
    elif is_internal(bench):
        yield examine_net_force(bench)
        yield examine_net_torque(bench)
    elif all(cancels(moments(bench, pose)) for pose in bench.poses):
        yield Finding("ok", "It is an outside force, and keeps angular momentum about the origin.")
    else:
        yield Finding("ok", "It is an outside force, so it need not keep either momentum.")


def examine_third_law(bench: Bench) -> Finding:
    """The same bodies, spawned in the opposite order, swap a and b."""
    specimen = bench.specimen
    swapped = Bench(specimen._replace(bodies=specimen.bodies[::-1]))
    for pose in bench.poses:
        reverse = Pose._make([*(rows[::-1] for rows in pose[:-1]), pose.time])
        if not agree(bench.forces(pose), swapped.forces(reverse)[::-1]):
            return Finding(
                "FAULT",
                "The force changes when a and b swap places, against Newton's third law. The "
                "result would depend on which was spawned first. Treat a and b alike.",
            )
    return Finding("ok", "It obeys Newton's third law, and keeps momentum and angular momentum.")


def is_internal(bench: Bench) -> bool:
    """Whether the bodies act on each other, and on nothing else: only differences then matter."""
    mutual = False
    offset = np.array([0.37, -0.61, 0.0])
    for pose in bench.poses:
        forces = bench.forces(pose)
        shifted = pose._replace(
            position=pose.position + bench.length * offset,
            velocity=pose.velocity + bench.speed * offset,
        )
        if not agree(forces, bench.forces(shifted)):
            return False
        shifted.position[1:] = pose.position[1:]
        shifted.velocity[1:] = pose.velocity[1:]
        mutual |= not agree(forces[1:], bench.forces(shifted)[1:])  # as the first moves alone
    return mutual


def examine_net_force(bench: Bench) -> Finding:
    for pose in bench.poses:
        if not cancels(forces := bench.forces(pose)):
            return Finding(
                "FAULT",
                "The bodies act only on each other, but the forces add up to "
                f"{in_words(forces.sum(axis=0))} and not to zero, so momentum is not conserved. "
                "By Newton's third law, each push on one body needs an opposite one on the other.",
            )
    return Finding("ok", "The bodies act only on each other, and momentum is conserved.")


def moments(bench: Bench, pose: Pose) -> Vectors:
    """The terms of Σ r × F + Σ τ, with the two products of each cross product kept apart."""
    forces, torques = bench.loads(pose)
    r = pose.position
    ahead = [1, 2, 0]
    behind = [2, 0, 1]
    return np.concatenate(
        [r[:, ahead] * forces[:, behind], -r[:, behind] * forces[:, ahead], torques]
    )


def is_isotropic(bench: Bench) -> bool:
    """Whether the forces turn as the bodies are turned. Only then does Noether's theorem apply."""
    angle = 0.7
    cos = np.cos(angle)
    sin = np.sin(angle)
    rotation = np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])
    for pose in (pose.at_rest() for pose in bench.poses):
        turned = pose._replace(position=pose.position @ rotation)
        for body in range(len(pose.orientation)):
            turned = turned.turned(body, 2, angle)
        if not agree(bench.forces(pose) @ rotation, bench.forces(turned)):
            return False
    return True


def examine_net_torque(bench: Bench) -> Finding:
    if not all(cancels(moments(bench, pose.at_rest())) for pose in bench.poses):
        if not is_isotropic(bench):
            return Finding(
                "note",
                "It has favoured directions, as a periodic box or a lattice has, so it need not "
                "keep angular momentum. If it should have none, look for a slip in one axis.",
            )
        return Finding(
            "FAULT",
            "The bodies act only on each other, but set themselves turning, so angular momentum "
            "is not conserved. A force between two points lies along the line that joins them.",
        )
    if not all(cancels(moments(bench, pose)) for pose in bench.poses):
        return Finding(
            "note",
            "Its velocity-dependent part changes the angular momentum. That is right only if it "
            "stands for something else, such as the air, that takes up the difference.",
        )
    return Finding("ok", "Angular momentum is conserved.")
