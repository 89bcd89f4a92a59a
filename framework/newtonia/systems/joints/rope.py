"""A rope is a rod that only pulls. Each part of it between two wheels that it grips is one row."""

import math
from itertools import pairwise

import numpy as np

from newtonia.components.drives import Driven
from newtonia.components.links import Rope, axis_of_catches, refresh_link, route_of
from newtonia.components.matter import Inertia, Radius
from newtonia.components.motion import Fixed
from newtonia.components.pegs import CAUGHT, radius_of
from newtonia.components.route import Route, Station, stations_of
from newtonia.components.shapes import Cylinder
from newtonia.core.base.errors import SceneError
from newtonia.core.ecs.component import entity_of
from newtonia.core.ecs.entity import Entity
from newtonia.core.plan.plan import Plan
from newtonia.systems.collision.shapes import SHAPES
from newtonia.systems.constraints.rows import ONE_SIDED
from newtonia.systems.joints.bodies import owner_among
from newtonia.systems.joints.joint import (
    COORDINATE,
    LENGTH,
    NONE,
    PEGGED,
    STRAIGHT,
    Attachment,
    Description,
    Part,
)
from newtonia.systems.joints.smoothness import warn_of_smooth_posts
from newtonia.systems.joints.tolerances import MOST_PULLEYS

TAUT = Part(COORDINATE, kind=ONE_SIDED, coordinate=LENGTH, factor=-1.0)


def describe_rope(plan: Plan, rope: Rope) -> Description:
    refresh_link(rope)
    if rope.friction and not rope.over:
        plan.warnings.append(
            "A Rope has friction, but runs over nothing. Name its posts, as in `over=[post]`."
        )
    if max(len(rope.over), len(rope.catches)) > MOST_PULLEYS:
        raise SceneError(f"A Rope runs over {MOST_PULLEYS} points and wheels at most. Use fewer.")
    if rope.catches:
        return describe_catching(plan, rope)
    warn_of_smooth_posts(plan, rope)
    length = rope.length or 0.0
    route = route_of(rope)
    stations = stations_of(rope)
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


def describe_catching(plan: Plan, rope: Rope) -> Description:
    for peg in (peg for peg in rope.catches if isinstance(peg, Entity)):
        if any(shape in peg for shape in SHAPES if shape is not Cylinder):
            raise SceneError(
                f"A Rope catches only on round pegs, and {peg} is not one. Give it a Radius or a "
                "Cylinder, or name its corners as points."
            )
    plan.watched.update((Radius, Cylinder))
    attachments = [
        Attachment(rope.a, rope.at_a, axes=(axis_of_catches(rope),) * 3),
        *(Attachment(peg, rim=radius_of(peg)) for peg in rope.catches),
        Attachment(rope.b, rope.at_b),
    ]
    length = rope.length or 0.0
    places = [track(plan, rope, name, attachments) for name in CAUGHT]
    part = TAUT._replace(form=PEGGED, stop=len(attachments), memory=places[0])
    return Description(attachments, [part._replace(target=length, length=length, scale=length)])


def track(plan: Plan, rope: Rope, field: str, ends: list[Station] | list[Attachment]) -> int:
    """Gives the place of a field in `State.memory`."""
    entity = entity_of(rope)
    assert entity is not None
    owner = owner_among(plan, (each.end for each in ends))
    return int(plan.track(Rope, field, np.array([plan.row(entity)]), np.array([owner]))[0])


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
    last = len(stations) - 1
    swings = {
        k: track(plan, rope, field, stations)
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
