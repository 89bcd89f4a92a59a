"""Does the force equal minus the gradient of its potential, and does it do the work it claims?"""

from collections.abc import Callable, Iterator
from fractions import Fraction

import numpy as np

from newtonia.cli.check.bench import Bench, Pose, in_words
from newtonia.cli.check.findings import AGREEMENT, NUDGE, SAME, Finding, agree, cancels
from newtonia.core.base.tolerances import EPSILON
from newtonia.core.jit import Vectors
from newtonia.systems.user_forces.pair_force import cutoff_of

Change = Callable[[Pose, int, int, float], Pose]


def examine_energy(bench: Bench) -> Iterator[Finding]:
    if not hasattr(bench.force, "potential"):
        yield without_potential(bench)
        return
    poses = bench.poses
    if not all(agree(bench.potential(p), bench.potential(p.at_rest()), SAME) for p in poses):
        yield Finding("FAULT", "The potential depends on velocity. It is energy of position alone.")
        return
    yield compare_with_slope(bench, "force", Pose.moved, NUDGE * bench.length)
    if len(bench.start.orientation):
        yield compare_with_slope(bench, "torque", Pose.turned, NUDGE)
    yield from examine_moving_part(bench)
    if bench.paired and cutoff_of(bench.force) < np.inf:
        yield examine_cutoff(bench)


def downhill(bench: Bench, pose: Pose, change: Change, nudge: float) -> Vectors:
    """Minus the slope of the potential, for each probed body along each axis."""
    slopes = np.zeros((len(bench.probed), 3))
    for k, axis in np.ndindex(slopes.shape):
        body = bench.probed[k]
        before, after = (bench.potential(change(pose, body, axis, s * nudge)) for s in (-1, 1))
        slopes[k, axis] = (before - after) / (2 * nudge)
    return slopes


def compare_with_slope(bench: Bench, name: str, change: Change, nudge: float) -> Finding:
    for pose in (pose.at_rest() for pose in bench.poses):
        given = bench.loads(pose)[name == "torque"][bench.probed]
        slope, rougher = (downhill(bench, pose, change, size) for size in (nudge, 2 * nudge))
        noise = 100 * EPSILON * abs(bench.potential(pose)) / nudge + np.abs(slope - rougher).max()
        if not agree(given, slope, noise=noise):
            body = int(np.abs(given - slope).max(axis=1).argmax())
            place = pose.position[bench.probed[body]]
            return Finding(
                "FAULT",
                f"The {name} is not minus the gradient of the potential, so energy will not be "
                f"conserved. {diagnose(bench, name, given, slope)} For a body at "
                f"{in_words(place)} the {name} is {in_words(given[body])}, "
                f"but the potential implies {in_words(slope[body])}.",
            )
    return Finding("ok", f"The {name} equals minus the gradient of the potential.")


def diagnose(bench: Bench, name: str, given: Vectors, slope: Vectors) -> str:
    if not given.any() or not slope.any():
        return "The potential is level here." if given.any() else f"The {name} is missing."
    mass = bench.state.mass[bench.probed, None]
    ratio = float((given * slope).sum() / (slope**2).sum())
    if agree(given, -slope):
        rule = "Positive repels: F = -dU/dr." if bench.paired else "It should point downhill."
        rule = "A positive tension pulls: T = dU/dl." if bench.specimen.links else rule
        return f"One of them has the wrong sign. {rule}"
    if agree(given * mass, slope):
        return f"The {name} lacks a factor of the mass: return a force, not an acceleration."
    if agree(given, slope * mass):
        return "The potential lacks a factor of the mass: return an energy, not one per unit mass."
    if agree(given, ratio * slope):
        neat = Fraction(ratio).limit_denominator(24)
        factor = str(neat) if abs(neat - ratio) < AGREEMENT * abs(ratio) else f"{ratio:.4g}"
        hint = "Is a ½ missing, or each pair counted twice?" if factor in ("2", "1/2") else ""
        return f"It is {factor} times what the potential implies. {hint}".rstrip()
    size = AGREEMENT * np.abs(slope).max()
    wrong = [axis for k, axis in enumerate("xyz") if np.abs(given - slope)[:, k].max() > size]
    if len(wrong) == 1 and np.count_nonzero(np.abs(slope).max(axis=0) > size) > 1:
        return f"Only its {wrong[0]} part disagrees."
    return "Differentiate the potential again, and check each power and constant."


def powers(pose: Pose, loads: tuple[Vectors, Vectors]) -> Vectors:
    return np.concatenate([loads[0] * pose.velocity, loads[1] * pose.angular_velocity]).ravel()


def examine_moving_part(bench: Bench) -> Iterator[Finding]:
    """Beside a potential, a part that depends on velocity must do no work, as magnetism does."""
    for pose in bench.poses:
        moving, still = (powers(pose, bench.loads(p)) for p in (pose, pose.at_rest()))
        if not cancels(np.concatenate([moving, -still])):
            yield Finding(
                "FAULT",
                "A part that depends on velocity does work, which no potential can account for. "
                "Make that part a force of its own, with no potential.",
            )
            return


def examine_cutoff(bench: Bench) -> Finding:
    reach = cutoff_of(bench.force)
    pose = bench.poses[0]
    position = np.arange(len(pose.position))[:, None] * np.array([2 * reach, 0, 0])
    position[0, 0] = reach * (1 + 1e-12)
    jump = bench.potential(pose._replace(position=position))
    position[0, 0] = reach * 1.5
    if abs(jump) <= SAME * abs(bench.potential(pose._replace(position=position))):
        return Finding("ok", "The potential falls to zero at the cut-off.")
    return Finding(
        "note",
        f"The potential is {jump:.4g} at the cut-off, so the energy jumps by that much whenever "
        "a pair crosses it. Subtract U(cutoff) from it; the motion stays the same.",
    )


def without_potential(bench: Bench) -> Finding:
    parts = [powers(pose, bench.loads(pose)) for pose in bench.poses]
    work = [0.0 if cancels(part) else float(part.sum()) for part in parts]
    if bench.force.dissipative:
        if max(work) > 0:
            return Finding("FAULT", "It is called dissipative, but it adds energy. Check its sign.")
        return Finding("ok", "It only ever takes energy away, as a dissipative force should.")
    if not any(work):
        return Finding("ok", "It does no work, so it needs no potential.")
    forces = [(bench.forces(pose), bench.forces(pose.at_rest())) for pose in bench.poses]
    if max(work) <= 0 and not any(still.any() for _, still in forces):
        return Finding(
            "note", "Here it only took energy away. If it is a drag, add `dissipative = True`."
        )
    if all(agree(*pair, SAME) for pair in forces) and is_conservative(bench):
        return Finding("note", "It is conservative. With a `potential`, its energy is checked too.")
    return Finding("ok", "It has no potential, so its work is booked as energy supplied.")


def is_conservative(bench: Bench) -> bool:
    """A gradient has no curl: ∂Fᵢ/∂xⱼ = ∂Fⱼ/∂xᵢ."""
    nudge = NUDGE * bench.length
    for pose in bench.poses[:2]:
        rows = [
            bench.forces(pose.moved(i, k, nudge)) - bench.forces(pose.moved(i, k, -nudge))
            for i in bench.probed
            for k in range(3)
        ]
        table = np.array(rows)[:, bench.probed].reshape(len(rows), -1)
        if not agree(table, table.T):
            return False
    return hasattr(bench.force, "force") or hasattr(bench.force, "tension")
