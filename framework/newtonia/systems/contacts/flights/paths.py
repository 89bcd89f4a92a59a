"""Each ball's own parabola through a slice, and when two of them next meet.

Everything is convex, so the gap is never less than its value along the present normal:

    gap(t) ≥ gap + (n · v) t + ½ (n · a) t²

Nothing can touch before that reaches zero. For a plane this is the impact itself; otherwise
repeating it closes in from the safe side as fast as Newton's method. So nothing ever tunnels.
"""

from newtonia.core.jit import Floats, Hook, Record, Vec, Vectors, call, kernel
from newtonia.core.numerics.vectors import dot, norm, put, row
from newtonia.core.plan.state import State
from newtonia.systems.contacts.bodies import (
    Bodies,
    comes_to_rest,
    extent,
    gap_tolerance,
    is_outline,
    radius_against,
    restitution,
    time_to_close,
)
from newtonia.systems.contacts.geometry.nearest import Probe
from newtonia.systems.contacts.tolerances import MOST_APPROACHES, NEAR


class Paths(Record):
    """Times count from the slice's start. As in `Bodies`, the walls follow the rows."""

    bodies: Bodies
    since: Floats  # the time of the body's last impact, or zero
    position: Vectors  # at that time
    velocity: Vectors
    acceleration: Vectors
    probe: Probe
    measure: Hook = Record.blank()


@kernel(inline=True)
def motion_at(paths: Paths, i: int, time: float) -> tuple[Vec, Vec]:
    t, v, a = time - paths.since[i], row(paths.velocity, i), row(paths.acceleration, i)
    return row(paths.position, i) + (v + (0.5 * t) * a) * t, v + t * a


@kernel(inline=True)
def separation(
    paths: Paths, state: State, a: int, b: int, time: float
) -> tuple[float, Vec, float, float]:
    """For the ball a and anything b: the gap, the normal, the gap's rate and its tolerance."""
    bodies = paths.bodies
    (here, velocity), (there, other_velocity) = motion_at(paths, a, time), motion_at(paths, b, time)
    if b < 0:
        normal = row(bodies.wall_normal, b)
        distance = dot(normal, here) - bodies.wall_offset[b]
    elif is_outline(bodies, b):
        paths.probe.outline = b
        put(paths.probe.vectors, 0, here)
        distance = call(paths.measure, state)
        normal = row(paths.probe.vectors, 1)
    else:
        distance = norm(here - there)
        normal = (here - there) / distance if distance > 0.0 else Vec(0.0, 1.0, 0.0)
    gap = distance - radius_against(bodies, a, b) - bodies.radius[b]
    rate = dot(normal, velocity - other_velocity)
    return gap, normal, rate, gap_tolerance(bodies, state, a, b, here)


@kernel(inline=True)
def far_apart(paths: Paths, a: int, b: int, span: float) -> bool:
    """A quick test that rules out most pairs of balls, before either body's first impact."""
    apart, bound = row(paths.position, a) - row(paths.position, b), paths.bodies.bound
    ahead = apart + span * (row(paths.velocity, a) - row(paths.velocity, b))
    sag = 0.5 * span * span * extent(row(paths.acceleration, a) - row(paths.acceleration, b))
    # Along the line between them the gap is least at one end of the slice.
    least = min(dot(apart, apart), dot(apart, ahead))
    reach = (bound[a] + bound[b]) * (1.0 + NEAR) + sag
    clear = (least > 0.0) & (least * least > reach * reach * dot(apart, apart))
    return bool(clear & (paths.bodies.radius[b] > 0.0))


@kernel
def next_meeting(paths: Paths, state: State, a: int, b: int, time: float, end: float) -> float:
    """When these two next strike or come to rest on each other; or some time after `end`."""
    bodies, acceleration = paths.bodies, row(paths.acceleration, a) - row(paths.acceleration, b)
    for _ in range(MOST_APPROACHES):
        gap, normal, rate, tolerance = separation(paths, state, a, b, time)
        pull = -dot(normal, acceleration)
        if gap <= tolerance:
            if rate < -bodies.noise:
                return time
            if comes_to_rest(max(rate, 0.0), pull, tolerance, restitution(bodies, a, b)):
                return time
            gap, rate = max(gap, 0.0), max(rate, 0.0)
        time += time_to_close(gap, rate, -pull)
        if time > end:
            break
    return time
