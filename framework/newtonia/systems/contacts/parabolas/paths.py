"""Each ball's own parabola, and when two of them next meet, by conservative advancement.

Between convex shapes the gap is never less than its value along the present normal:

    gap(t) ≥ gap + (n · v) t + ½ (n · a) t²

Nothing can touch before that reaches zero. For a plane this is the impact itself; otherwise
repeating it closes in from the safe side as fast as Newton's method. So nothing ever tunnels.
"""

from newtonia.core.jit import Floats, Hook, Record, Vec, Vectors, call, kernel
from newtonia.core.numerics.closing import time_to_close
from newtonia.core.numerics.images import laps, nearest_image
from newtonia.core.numerics.vectors import as_vec, dot, extent, norm, put, row
from newtonia.core.plan.state import State
from newtonia.systems.collision.colliders import (
    Colliders,
    gap_tolerance,
    is_non_spherical,
    radius_against,
)
from newtonia.systems.collision.probe import Probe, is_convex
from newtonia.systems.collision.tolerances import NEAR
from newtonia.systems.constraints.direct.resting import comes_to_rest
from newtonia.systems.laws.collision import restitution
from newtonia.systems.laws.materials import Materials
from newtonia.systems.laws.wall_bounce import height_above

# Homing in on an impact takes about five moves. A graze takes more, and is then taken up again.
MOST_APPROACHES = 50


class Paths(Record):
    """Times count from the span's start. As in `Colliders`, the walls follow the bodies."""

    colliders: Colliders
    materials: Materials
    inverse_mass: Floats
    since: Floats  # the time of the body's last impact, or zero
    position: Vectors  # at that time
    velocity: Vectors
    acceleration: Vectors
    probe: Probe
    measure: Hook = Record.blank()
    noise: float = 0.0  # a speed that is only rounding


@kernel(inline=True)
def motion_at(paths: Paths, i: int, time: float) -> tuple[Vec, Vec]:
    t = time - paths.since[i]
    v = row(paths.velocity, i)
    a = row(paths.acceleration, i)
    return row(paths.position, i) + (v + (0.5 * t) * a) * t, v + t * a


@kernel(inline=True)
def separation(
    paths: Paths, state: State, a: int, b: int, time: float
) -> tuple[float, Vec, float, float]:
    """For the ball a and anything b: the gap, the normal, the gap's rate and its tolerance."""
    colliders = paths.colliders
    here, velocity = motion_at(paths, a, time)
    there, other_velocity = motion_at(paths, b, time)
    if state.cell.wraps:
        there += laps(state.cell, here - there)
    if b < 0:
        normal = row(colliders.walls.normal, b)
        distance = height_above(colliders.walls, b, here)
    elif is_non_spherical(colliders, b):
        paths.probe.ball = a
        paths.probe.shape = b
        put(paths.probe.vectors, 0, here + (row(state.position, b) - there))  # it may be driven
        distance = call(paths.measure, state)
        normal = row(paths.probe.vectors, 1)
    else:
        distance = norm(here - there)
        normal = (here - there) / distance if distance > 0.0 else Vec(0.0, 1.0, 0.0)
    gap = distance - radius_against(colliders, a, b) - colliders.radius[b]
    rate = dot(normal, velocity - other_velocity)
    return gap, normal, rate, gap_tolerance(colliders, a, b, here)


@kernel(inline=True)
def far_apart(paths: Paths, state: State, a: int, b: int, span: float) -> bool:
    """A quick test that rules out most pairs of balls, before either body's first impact."""
    apart = nearest_image(state.cell, row(paths.position, a) - row(paths.position, b))
    bound = paths.colliders.bound
    ahead = apart + span * (row(paths.velocity, a) - row(paths.velocity, b))
    sag = 0.5 * span * span * extent(row(paths.acceleration, a) - row(paths.acceleration, b))
    # Along the line between them the gap is least at one end of the span.
    least = min(dot(apart, apart), dot(apart, ahead))
    reach = (bound[a] + bound[b]) * (1.0 + NEAR) + sag
    clear = (least > 0.0) & (least * least > reach * reach * dot(apart, apart))
    return bool(clear & (paths.colliders.radius[b] > 0.0))


@kernel
def next_meeting(paths: Paths, state: State, a: int, b: int, time: float, end: float) -> float:
    """When these two next strike or come to rest on each other; or some time after `end`."""
    acceleration = row(paths.acceleration, a) - row(paths.acceleration, b)
    for _ in range(MOST_APPROACHES):
        gap, normal, rate, tolerance = separation(paths, state, a, b, time)
        pull = -dot(normal, acceleration)
        if gap <= tolerance:
            if rate < -paths.noise:
                return time
            if comes_to_rest(max(rate, 0.0), pull, tolerance, restitution(paths.materials, a, b)):
                return time
            gap = max(gap, 0.0)
            rate = max(rate, 0.0)
        if is_non_spherical(paths.colliders, b) and not is_convex(paths.colliders, b):
            time += time_among_pieces(paths, a, b, time, tolerance)
        else:
            time += time_to_close(gap, rate, -pull)
        if time > end:
            break
    return time


@kernel
def time_among_pieces(paths: Paths, a: int, b: int, time: float, tolerance: float) -> float:
    """Just after `separation`: the least over its points, allowing for a hollow curve."""
    narrow = paths.probe.narrow
    velocity = motion_at(paths, a, time)[1] - motion_at(paths, b, time)[1]
    acceleration = row(paths.acceleration, a) - row(paths.acceleration, b)
    soonest = time_to_close(narrow.clear, -norm(velocity), -norm(acceleration))
    inward = (
        2.0 * narrow.sharpest * (dot(velocity, velocity) + 2.0 * norm(acceleration) * narrow.clear)
    )
    for point in narrow.points.table[: narrow.points.count]:
        n = as_vec(point.normal)
        rate = dot(n, velocity)
        if point.gap <= tolerance and rate >= -paths.noise:
            rate = max(rate, 0.0)
        soonest = min(
            soonest, time_to_close(max(point.gap, 0.0), rate, dot(n, acceleration) - inward)
        )
    return soonest
