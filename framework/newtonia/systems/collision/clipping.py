"""The part of one face that lies over another, by Sutherland and Hodgman's clipping.

Each corner of it remembers what it is: a vertex of either face, or a crossing of their edges.
"""

from typing import Annotated, Any

from numpy.typing import NDArray

from newtonia.core.jit import Record, Vec, kernel, reserve, structs
from newtonia.core.numerics.vectors import as_vec, assign, cross, dot, row
from newtonia.systems.collision.hulls import Hull, face_of

INCIDENT_VERTEX = 0
CROSSING = 1
REFERENCE_VERTEX = 2

CORNER = structs(
    at="3f8",  # on the incident face
    kind="i4",
    incident="i4",  # a vertex or an edge, by its kind
    reference="i4",
    onward="i4",  # the incident edge that leaves it; or if a reference side does, -1 − that side
)


class Patch(Record):
    corners: Annotated[NDArray[Any], CORNER] = Record.blank()
    start: int = 0  # the corners are those from `start` up to `stop`
    stop: int = 0


@kernel(inline=True)
def add_corner(
    patch: Patch, at: Vec, kind: int, incident: int, reference: int, onward: int
) -> None:
    corner = patch.corners[patch.stop]
    patch.stop = patch.stop + 1
    corner.kind = kind
    corner.incident = incident
    corner.reference = reference
    corner.onward = onward
    assign(corner.at, at)


@kernel
def begin_patch(patch: Patch, hull: Hull, k: int) -> None:
    face = face_of(hull, k)
    patch.start = 0
    patch.stop = 0
    reserve(patch, "corners", face.stop - face.start)
    for side in hull.pieces.sides[face.start : face.stop]:
        add_corner(patch, row(hull.vertex, side.vertex), INCIDENT_VERTEX, side.vertex, 0, side.edge)


@kernel
def clip_patch(patch: Patch, hull: Hull, k: int, margin: float) -> None:
    """Keep what lies over face k. A corner within the margin of a side stands in for a crossing."""
    face = face_of(hull, k)
    sides = hull.pieces.sides
    for s in range(face.start, face.stop):
        outward = cross(sides[s].sign * row(hull.direction, sides[s].edge), row(hull.normal, k))
        start = patch.start
        stop = patch.stop
        origin = row(hull.vertex, sides[s].vertex)
        reserve(patch, "corners", 3 * stop - 2 * start)
        patch.start = stop
        for j in range(start, stop):
            this = patch.corners[j]
            there = as_vec(patch.corners[j + 1 if j + 1 < stop else start].at)
            here = as_vec(this.at)
            out = dot(outward, here - origin)
            next_out = dot(outward, there - origin)
            if out <= margin:
                onward = -1 - s if out >= -margin and next_out > margin else this.onward
                add_corner(patch, here, this.kind, this.incident, this.reference, onward)
            if min(out, next_out) < -margin and max(out, next_out) > margin:
                at = here + (there - here) * (out / (out - next_out))
                onward = -1 - s if out < 0.0 else this.onward
                if this.onward >= 0:
                    add_corner(patch, at, CROSSING, this.onward, sides[s].edge, onward)
                else:
                    shared = s if -1 - this.onward == s - 1 else -1 - this.onward
                    add_corner(patch, at, REFERENCE_VERTEX, 0, sides[shared].vertex, onward)
