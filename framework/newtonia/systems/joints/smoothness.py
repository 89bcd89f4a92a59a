"""Warnings of a `Friction` or a `Material` that seems meant for a rope's post or a constraint."""

import numpy as np

from newtonia.components.links import Rope, path_of
from newtonia.components.matter import Material
from newtonia.components.pegs import radius_of
from newtonia.components.route import stations_of
from newtonia.core.ecs.component import entity_of
from newtonia.core.ecs.entity import Entity
from newtonia.core.jit import Floats, Ints
from newtonia.core.plan.plan import Plan

PLUMB = 0.1  # an end hangs if its rope is within this angle of the vertical


def has_friction(plan: Plan) -> bool:
    return any(getattr(system, "_is_rough", False) for system in plan.systems)


def states_friction(plan: Plan, rows: Ints | list[int]) -> bool:
    return bool((plan.values(Material)[rows, 1:] > 0).any())


def warn_of_smooth_constraint(plan: Plan, name: str, rows: Ints) -> None:
    if has_friction(plan) or states_friction(plan, rows):
        plan.warnings.append(
            f"Friction and Material do not act on the constraint {name}, so it is smooth. Give its "
            "class a coefficient, as in `friction = 0.3`, or say `friction = 0`."
        )


def warn_of_smooth_posts(plan: Plan, rope: Rope) -> None:
    """A world's `Friction` is likelier meant for a table, unless both ends of the rope hang."""
    posts = [station.end for station in stations_of(rope)[1:-1] if not station.grips]
    if rope.friction is not None or not posts:
        return
    rows = [plan.row(each) for each in (entity_of(rope), *posts) if isinstance(each, Entity)]
    if states_friction(plan, rows) or (has_friction(plan) and ends_hang(plan, rope)):
        plan.warnings.append(
            f"Friction and Material do not act between a Rope and {posts[0]}, so it slides freely "
            "there. Give the rope a coefficient, as in Rope(..., friction=0.3), or say friction=0."
        )


def ends_hang(plan: Plan, rope: Rope) -> bool:
    path = np.array(path_of(rope))
    return all(
        not (isinstance(end, Entity) and plan.state.moves[plan.row(end)])
        or is_below(path[place] - path[beside], radius_of(post))
        for end, post, place, beside in (
            (rope.a, rope.over[0], 0, 1),
            (rope.b, rope.over[-1], -1, -2),
        )
    )


def is_below(offset: Floats, radius: float) -> bool:
    x, y, z = offset
    return bool(y < 0 and np.hypot(x, z) <= radius + PLUMB * -y)
