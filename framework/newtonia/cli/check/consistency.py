"""Is the force finite and repeatable, and the same whether it is compiled or plain?"""

import math
from collections.abc import Iterator
from contextlib import ExitStack
from unittest import mock

import numpy as np

from newtonia.cli.check.bench import Bench, Pose, Unsound
from newtonia.cli.check.findings import SAME, Finding, agree
from newtonia.core.base.checks import looks_like_degrees
from newtonia.core.run.settings_watch import fields_of
from newtonia.systems.contacts.laws import Laws
from newtonia.systems.laws.materials import QUESTION
from newtonia.systems.user_forces.bytecode import names_used
from newtonia.systems.user_forces.class_checks import misspelling_warnings
from newtonia.systems.user_forces.compiled import runs_compiled
from newtonia.systems.user_forces.link_constraint import LinkConstraint
from newtonia.systems.user_forces.plugin import methods_of

ANGLE_WORDS = ("angle", "theta", "phi", "heading", "slope", "tilt", "phase", "direction")


def examine_text(bench: Bench) -> Iterator[Finding]:
    force = bench.force
    yield from (Finding("FAULT", doubt) for doubt in misspelling_warnings(force))
    names = names_used(force, *methods_of(force))
    if names & {"sin", "cos", "tan"} and not names & {"radians", "deg2rad", "pi"}:
        for name, value in (dict(vars(type(force))) | fields_of(force)).items():
            if any(word in name for word in ANGLE_WORDS) and looks_like_degrees(value):
                yield Finding(
                    "FAULT",
                    f"{name} = {value:g} looks like degrees, but sin and cos take radians. "
                    f"Write np.radians({value:g}), which is {math.radians(value):.4g}.",
                )


def examine_values(bench: Bench) -> Iterator[Finding]:
    if not (bench.acts or isinstance(bench.force, LinkConstraint)):
        yield Finding(
            "note",
            "It was zero wherever it was tried, so these tests show little. "
            "Add a build() that makes a world in which it acts.",
        )
    for pose in bench.poses:
        try:
            repeatable = all(map(np.array_equal, bench.loads(pose), bench.loads(pose)))
        except Unsound as error:
            cause = "Look for a division by zero, or a root or logarithm of a negative number."
            raise Unsound(f"{error} {cause}") from None
        try:
            bench.loads(pose.at_rest())
        except Unsound as error:
            cause = "A body at rest has no direction: write |v| v, and not v² times v / |v|."
            raise Unsound(f"{error} {cause}") from None
        if not repeatable:
            raise Unsound(
                "It gives two answers for one state. The integrator calls a force many times a "
                "step, so keep counters and random numbers in a System's `process`."
            )
    yield Finding("ok", "It is finite, at rest too, and gives one answer for one state.")


def examine_other_values(bench: Bench) -> Iterator[Finding]:
    """Those of a `Rate` or a `Constraint`."""
    for pose in bench.poses:
        first = bench.other_results(pose)
        again = bench.other_results(pose)
        for name, values in first.items():
            if not np.isfinite(values).all():
                raise Unsound(
                    f"The {name} is NaN or infinite for some body. Look for a division by zero, or "
                    "a root or logarithm of a negative number."
                )
            if not np.array_equal(values, again[name]):
                raise Unsound(
                    f"The {name} has two answers for one state. It is asked for many times a step, "
                    "so keep counters and random numbers in a System's `process`."
                )
    if names := " and the ".join(first):
        yield Finding("ok", f"The {names} came out finite, with one answer for one state.")


def examine_constraint(bench: Bench) -> Iterator[Finding]:
    if not (surface := bench.surface):
        return
    for pose in bench.poses:
        errors = bench.other_results(pose)["error"]
        moved = bench.other_results(
            pose.moved(0, 0, bench.length / 7).moved(0, 1, bench.length / 9)
        )
        if not np.array_equal(errors[surface.count :], moved["error"][surface.count :]):
            raise Unsound(
                "One body's error changes when another body moves. Each row must follow from that "
                "body's own position: look for a norm or a sum that lacks axis=1."
            )
    yield Finding("ok", "Each body's error follows from its own position.")
    if surface.has_gradient:
        for pose in bench.poses:
            bench.check_gradient(pose)
        yield Finding("ok", "The gradient is the slope of the error.")


def examine_locality(bench: Bench) -> Iterator[Finding]:
    if not getattr(bench.force, "local", False):
        return
    for pose, other in zip(bench.poses, bench.poses[1:], strict=False):
        for body in bench.probed:
            others = (np.arange(bench.count) != body)[:, None]
            parts = zip(pose[:-1], other[:-1], strict=True)
            mixed = [np.where(others[: len(own)], new, own) for own, new in parts]
            loads = zip(
                bench.loads(pose), bench.loads(Pose._make([*mixed, pose.time])), strict=True
            )
            if not all(agree(a[body : body + 1], b[body : body + 1], SAME) for a, b in loads):
                raise Unsound(
                    "It is called local, but one body's force changes when the others move. "
                    "Leave `local` out, or look for a norm or a sum that lacks axis=1."
                )
    yield Finding("ok", "Each body's force follows from that body alone, as `local` says.")


def examine_contact_law(bench: Bench) -> Iterator[Finding]:
    """On made-up contacts, from all sides, and from a creep to several times the scene's speeds."""
    rng = np.random.default_rng(0)
    speeds = bench.speed * np.array([0, 1e-3, 0.1, 0.5, 1, 2, 5])
    for method, laws in bench.plan.shared(Laws).given.items():
        questions = np.zeros(len(speeds) * len(bench.probed), QUESTION.dtype)
        questions["bodies"][:, 0] = np.tile(bench.probed, len(speeds))
        questions["bodies"][:, 1] = -1
        questions["speed"] = speeds.repeat(len(bench.probed))
        questions["point"] = bench.start.position[questions["bodies"][:, 0]]
        angles = rng.uniform(0, math.tau, len(questions))
        questions["normal"][:, :2] = np.column_stack([np.cos(angles), np.sin(angles)])
        questions["answer"] = 1.0
        again = questions.copy()
        for _, answer in laws:
            answer(questions)
            answer(again)
        if not np.array_equal(questions, again):
            yield Finding("note", f"`{method}` has two answers for one contact.")
        else:
            yield Finding("ok", f"`{method}` gave a sound answer for each contact.")


def examine_compiled(bench: Bench) -> Iterator[Finding]:
    force = bench.force
    names = [
        name for name in methods_of(force) if hasattr(force, name) and runs_compiled(force, name)
    ]
    if not names:
        return
    with ExitStack() as marks:
        for name in names:
            marks.enter_context(mock.patch.object(getattr(type(force), name), "_compiled", False))
        plain = Bench(bench.specimen)
    for pose in bench.poses:
        pairs = zip(results(bench, pose), results(plain, pose), strict=True)
        if not all(agree(*pair, SAME) for pair in pairs):
            raise Unsound(
                "The compiled and plain forms disagree. Compiled whole numbers overflow, and "
                "their negative powers are zero: write 10.0 ** -n and not 10 ** -n."
            )
    yield Finding("ok", "The compiled and plain forms agree.")


def results(bench: Bench, pose: Pose) -> list[object]:
    return [*bench.loads(pose), bench.potential(pose), *bench.other_results(pose).values()]
