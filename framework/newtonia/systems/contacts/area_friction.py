"""Friction over the area of a face, for the direct solver.

A face bears its load at its corners, but its area lies nearer to the centre of pressure than those
do. So each corner's friction acts at a point that is drawn in towards that centre. The force and
its line of action stay as they were, and the torque against a spin becomes that of the whole area.
"""

from newtonia.core.jit import Floats, Vec, kernel
from newtonia.core.numerics.quaternions import to_body
from newtonia.core.numerics.vectors import as_vec, assign, norm
from newtonia.core.plan.state import State
from newtonia.systems.collision.colliders import is_outline, smaller_size
from newtonia.systems.collision.faces import is_one_face, spread_of_face
from newtonia.systems.collision.manifold import Points
from newtonia.systems.collision.tolerances import RECENTRE
from newtonia.systems.laws.friction import SPREAD_OF_LINE


@kernel
def draw_friction_in(points: Points, state: State, loads: Floats, fewest: int) -> bool:
    """Set each point's `inward`, from these normal forces. A negative one stands for a point that
    does not touch, and a face needs the `fewest` that do. Gives whether any has changed."""
    changed = False
    first = 0
    while first < points.count:
        stop = end_of_face(points, first)
        if stop - first > 1:
            changed |= draw_face_in(points, state, first, loads[first:stop], fewest)
        first = stop
    return changed


@kernel(inline=True)
def end_of_face(points: Points, first: int) -> int:
    leader = points.table[first]
    for k in range(first + 1, points.count):
        if points.table[k].pair != leader.pair or not is_one_face(leader, points.table[k], False):
            return k
    return int(points.count)


@kernel
def draw_face_in(points: Points, state: State, first: int, loads: Floats, fewest: int) -> bool:
    touching = 0
    total = 0.0
    for load in loads:
        touching += load >= 0.0
        total += max(load, 0.0)
    if touching < fewest:
        return False
    centre = Vec(0.0, 0.0, 0.0)
    for k, load in enumerate(loads):
        share = max(load, 0.0) / total if total > 0.0 else (load >= 0.0) / touching
        centre += share * as_vec(points.table[first + k].place)
    spread = spread_of_face(points, first, len(loads)) if touching > 2 else SPREAD_OF_LINE
    changed = False
    for point in points.table[first : first + len(loads)]:
        inward = (1.0 - spread) * (centre - as_vec(point.place))
        if is_outline(points.colliders, point.a):
            inward = to_body(state.orientation, point.a, inward)
        size = smaller_size(points.colliders, point.a, point.b)
        changed |= norm(inward - as_vec(point.inward)) > RECENTRE * size
        assign(point.inward, inward)
    return bool(changed)
