"""Scenes that contacts cannot make sense of, and the step that suits one."""

import math
from itertools import pairwise

import numpy as np

from newtonia.components.layers import Layer, Sensor
from newtonia.components.links import Rod, Rope
from newtonia.core.base.errors import SceneError
from newtonia.core.base.tolerances import STEPS_PER_TIME_SCALE
from newtonia.core.ecs.entity import Entity
from newtonia.core.plan.plan import Plan
from newtonia.systems.collision.colliders import Colliders
from newtonia.systems.collision.shapes import Wall
from newtonia.systems.collision.tolerances import TOUCH
from newtonia.systems.contacts.build import excluded_pairs

# A link that holds two shapes within each other by this share of their sizes is a mistake.
MISFIT = 1e-6

# The default step lets the fastest body cross the scene no more than this many times. Steps are
# right at any length, but atoms in SI would strike each other a billion times in 1/60 s.
MOST_CROSSINGS = 8

MOST_ON_ONE_SPOT = 500_000  # pairs, which a thousand bodies make. They take a gigabyte to part


def crossing_time(plan: Plan, colliders: Colliders, walls: list[Wall]) -> float:
    """A time scale that gives the default step no more than a few crossings of the scene."""
    places = plan.state.position
    speeds = plan.state.velocity[colliders.movers]
    solid = colliders.mobile[: len(places)] | (colliders.bound[: len(places)] > 0)
    reach = colliders.bound[: len(places), None][solid]
    low = (places[solid] - reach).min(axis=0)
    high = (places[solid] + reach).max(axis=0)
    for wall in walls:
        low[wall.axis] = min(low[wall.axis], wall.place)
        high[wall.axis] = max(high[wall.axis], wall.place)
    width = float((high - low).max())
    speed = float(np.abs(speeds).max())
    return STEPS_PER_TIME_SCALE * MOST_CROSSINGS * width / speed if speed else math.inf


def require_room(plan: Plan, colliders: Colliders, walls: list[Wall]) -> None:
    for low, high in pairwise(walls):
        if low.axis == high.axis:
            width = high.place - low.place
            radius = colliders.radius[colliders.movers]
            for row in colliders.movers[2 * radius * (1 - TOUCH) > width]:
                raise SceneError(
                    f"{plan.entity(row)} does not fit between the walls at {low.place:g} and "
                    f"{high.place:g}. Move them apart, or make its Radius smaller."
                )


def require_spread(plan: Plan, colliders: Colliders) -> None:
    """Bodies of like size in one cell of that size overlap, and each such pair is a contact."""
    rows = colliders.movers[colliders.size[colliders.movers] > 0]
    if len(rows) ** 2 <= 2 * MOST_ON_ONE_SPOT:
        return
    level = np.floor(np.log2(colliders.size[rows]))
    cells = np.floor(plan.state.position[rows] / 2 ** level[:, None]) @ np.sqrt([2, 3, 5])
    _, first, counts = np.unique(cells + math.pi * level, return_index=True, return_counts=True)
    if (counts * (counts - 1)).sum() > 2 * MOST_ON_ONE_SPOT:
        body = plan.entity(rows[first[counts.argmax()]])
        raise SceneError(
            f"{counts.max():,} bodies lie on top of each other, at {body}, "
            "so that each collides with all the rest. Spread them out, or make them smaller."
        )


def require_long_links(plan: Plan, colliders: Colliders) -> None:
    """A Rod may keep two balls touching. A Rope may not: any tension would fit that."""
    excluded = excluded_pairs(plan)
    passing = plan.has_any(Layer, Sensor)
    links: list[tuple[int, Rod | Rope]] = [*plan.components(Rod), *plan.components(Rope)]
    for _, link in links:
        rows = [plan.row(end) for end in (link.a, link.b) if isinstance(end, Entity)]
        balls = (
            len(set(rows)) == 2 and colliders.radius[rows].all() and colliders.mobile[rows].any()
        )
        if not balls or tuple(rows) in excluded or passing[rows].any():
            continue
        least = colliders.radius[rows].sum() - math.hypot(*link.at_a) - math.hypot(*link.at_b)
        is_rope = isinstance(link, Rope)
        if (link.length or 0.0) < least * (1 + MISFIT if is_rope else 1 - MISFIT):
            raise SceneError(
                f"A {type(link).__name__} of length {link.length:.7g} is too short for {link.a} "
                f"and {link.b}, which touch at {least:.7g}. Make it longer, or their Radius "
                "smaller." + (" To keep them touching, use a Rod." if is_rope else "")
            )
