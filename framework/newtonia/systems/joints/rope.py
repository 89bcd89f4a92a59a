"""A rope is a rod that only pulls. Each part of it between two wheels that it grips is one row."""

import math
from itertools import pairwise

import numpy as np

from newtonia.components.drives import Driven
from newtonia.components.links import Rope, refresh_link, route_of
from newtonia.components.matter import Inertia, Radius
from newtonia.components.motion import Fixed
from newtonia.components.route import Route, Station, stations_of
from newtonia.core.base.errors import SceneError
from newtonia.core.ecs.component import entity_of
from newtonia.core.ecs.entity import Entity
from newtonia.core.plan.plan import Plan
from newtonia.systems.constraints.rows import ONE_SIDED
from newtonia.systems.joints.bodies import owner_among
from newtonia.systems.joints.joint import (
    COORDINATE,
    LENGTH,
    NONE,
    STRAIGHT,
    Attachment,
    Description,
    Part,
)
from newtonia.systems.joints.tolerances import MOST_PULLEYS

TAUT = Part(COORDINATE, kind=ONE_SIDED, coordinate=LENGTH, factor=-1.0)


def describe_rope(plan: Plan, rope: Rope) -> Description:
    refresh_link(rope)
    if rope.friction and not rope.over:
        plan.warnings.append(
            "A Rope has friction, but runs over nothing. Name its posts, as in `over=[post]`."
        )
    if len(rope.over) > MOST_PULLEYS:
        raise SceneError(f"A Rope runs over {MOST_PULLEYS} points and wheels at most. Use fewer.")
    length, route, stations = rope.length or 0.0, route_of(rope), stations_of(rope)
    if route is None:
        between = math.fsum(math.dist(*leg) for leg in pairwise(rope.over))  # type: ignore[arg-type]
        free = length - between
        part = TAUT._replace(stop=len(stations), target=length, length=free, scale=free)
        attachments = [Attachment(station.end, station.offset) for station in stations]
        if not rope.over:
            return Description(attachments, [part._replace(form=STRAIGHT)], part)
        return Description(attachments, [with_friction(plan, rope, part)], part)
    plan.watched.add(Radius)
    warn_of_stuck_wheels(plan, stations, bool(rope.friction))
    cuts = [0, *(k for k, station in enumerate(stations) if k and station.grips), len(stations) - 1]
    lengths = [math.fsum(route.lengths[low:high]) for low, high in pairwise(cuts)]
    targets = [length - route.arcs - math.fsum(lengths[1:]), *lengths[1:]]  # any slack is at a
    parts = [
        TAUT._replace(start=low, stop=high + 1, target=target, length=size, scale=size)
        for (low, high), target, size in zip(pairwise(cuts), targets, lengths, strict=True)
    ]
    parts = [with_friction(plan, rope, part) for part in parts]
    return Description(wheel_attachments(plan, rope, route, stations), parts, parts[0])


def with_friction(plan: Plan, rope: Rope, part: Part) -> Part:
    """One friction row serves all of a part's posts, so the rope must pass them at one speed."""
    posts = rope.over[part.start : part.stop - 2]
    if not (rope.friction and posts):
        return part
    for post in (post for post in posts if isinstance(post, Entity)):
        if Driven in post or (len(posts) > 1 and plan.state.moves[plan.row(post)]):
            raise SceneError(
                f"A Rope with friction cannot slide over {post}. A post must not be Driven, and "
                "may move only if it is the only one. Fix it, or give it an Inertia to grip."
            )
    return part._replace(rows=2, planar_rows=2, ratio=rope.friction)


def wheel_attachments(
    plan: Plan, rope: Rope, route: Route, stations: list[Station]
) -> list[Attachment]:
    last, entity = len(stations) - 1, entity_of(rope)
    assert entity is not None
    owner = np.array([owner_among(plan, (station.end for station in stations))])
    swings = {
        k: int(plan.track(Rope, field, np.array([plan.row(entity)]), owner)[0])
        for k, field in ((last - 1, "_last_swing"), (0, "_first_swing"))
    }
    return [
        Attachment(
            station.end,
            station.offset,
            twists=station.grips,
            axes=(route.directions[min(k, last - 1)], route.own_axes[k], route.axis),
            turns=route.turns[k],
            rim=route.rims[k],
            grips=station.grips,
            wrap=route.wraps[k] if k > 0 and route.rims[k] else math.inf,
            tilt=route.tilts[min(k, last - 1)],
            swing=swings.get(k, NONE),
        )
        for k, station in enumerate(stations)
    ]


def warn_of_stuck_wheels(plan: Plan, stations: list[Station], are_posts: bool) -> None:
    for k, (end, _, radius, _) in enumerate(stations):
        if not (radius and isinstance(end, Entity)):
            continue
        if k and Inertia in end and Fixed in end and not are_posts:
            plan.warnings.append(
                f"{end} is Fixed, so it cannot turn, and its Rope slides round it. For a pulley "
                "with inertia, leave out Fixed() and put it on a Hinge."
            )
        if not k and Inertia not in end and plan.state.moves[plan.row(end)]:
            plan.warnings.append(f"{end} has no Inertia, so its Rope cannot unwind. Give it one.")
