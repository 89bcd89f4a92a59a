"""The pieces that shapes are made of. Each is convex, or else is a short bend of a smooth curve."""

import math
from typing import Annotated, Any

from numpy.typing import NDArray

from newtonia.core.base.tolerances import TINY
from newtonia.core.jit import Flags, Ints, Record, Vec, Vectors, kernel, structs
from newtonia.core.numerics.curves import Curves
from newtonia.core.numerics.vectors import dot, norm, row

# The kinds of piece:
PRISM = 0  # a convex outline with some depth, which may be none or endless
POLYHEDRON = 1
CYLINDER = 2
BEND = 3
CAPSULE = 4  # it has a length and a radius, and neither corners nor depth

PIECE = structs(
    kind="i4",
    start="i4",  # its corners are those from `start` up to `stop`. A bend has its two ends
    stop="i4",
    mesh="i4",  # how its faces and edges join
    half_depth="f8",  # it reaches so far along the body's z
    radius="f8",  # a cylinder's or a capsule's; or the least radius of curvature of a bend
    centre="3f8",  # a point inside it
    bound="f8",  # and how far it reaches from there
    # For a piece of a track:
    distance="f8",  # along the track, to its start
    length="f8",
    section="i4",  # of `Pieces.curves`
    low="f8",  # the section's parameter at its two ends
    high="f8",
)
MESH = structs(first_face="i4", faces="i4", first_edge="i4", edges="i4")
FACE = structs(start="i4", stop="i4", normal="3f8")  # its sides; a prism's normals are elsewhere
SIDE = structs(vertex="i4", edge="i4", sign="f8")  # anticlockwise from this vertex
EDGE = structs(tail="i4", head="i4", left="i4", right="i4")
NODE = structs(left="f8", right="f8", bottom="f8", top="f8")
CROSSING = structs(first="f8", second="f8", loop="f8", lap="f8")  # distances along a track

Piece = Any


class Pieces(Record):
    """All is in the body frame. A mesh numbers its own vertices, faces and edges from zero."""

    table: Annotated[NDArray[Any], PIECE] = Record.blank()
    corner: Vectors = Record.blank()  # a prism's are anticlockwise, at z = 0
    face: Vectors = Record.blank()  # the outward normal of the edge from this corner to the next
    is_seam: Flags = Record.blank()  # that edge lies inside the shape, against another piece

    meshes: Annotated[NDArray[Any], MESH] = Record.blank()
    faces: Annotated[NDArray[Any], FACE] = Record.blank()
    sides: Annotated[NDArray[Any], SIDE] = Record.blank()
    edges: Annotated[NDArray[Any], EDGE] = Record.blank()

    curves: Curves = Record.blank()
    # Body i has the crossings, and the nodes of a tree of boxes, from first[i] up to first[i + 1].
    first_crossing: Ints = Record.blank()
    crossings: Annotated[NDArray[Any], CROSSING] = Record.blank()
    first_node: Ints = Record.blank()
    nodes: Annotated[NDArray[Any], NODE] = Record.blank()


@kernel(inline=True)
def following(piece: Piece, corner: int) -> int:
    return corner + 1 if corner + 1 < piece.stop else int(piece.start)


@kernel(inline=True)
def is_line(piece: Piece) -> bool:
    return bool(piece.stop - piece.start == 2)


@kernel(inline=True)
def is_thin(piece: Piece) -> bool:
    return bool(is_line(piece) or (piece.half_depth == 0.0 and piece.kind != CAPSULE))


@kernel(inline=True)
def rounding_of(piece: Piece) -> float:
    """How far its surface lies outside its features."""
    return float(piece.radius) if piece.kind == CAPSULE else 0.0


@kernel
def furthest_along(pieces: Pieces, piece: Piece, direction: Vec) -> Vec:
    """The support point, with an endless piece taken where it cuts z = 0."""
    if piece.kind == CAPSULE:
        end = Vec(math.copysign(piece.length / 2, direction.x), 0.0, 0.0)
        return end + direction * float(piece.radius / max(norm(direction), math.sqrt(TINY)))
    best = Vec(direction.x, direction.y, 0.0)
    best *= piece.radius / max(math.hypot(best.x, best.y), math.sqrt(TINY))
    for k in range(piece.start, piece.stop):
        if k == piece.start or dot(direction, row(pieces.corner, k) - best) > 0.0:
            best = row(pieces.corner, k)
    if piece.kind != POLYHEDRON and piece.half_depth < math.inf and direction.z:
        best += Vec(0.0, 0.0, math.copysign(piece.half_depth, direction.z))
    return best


@kernel(inline=True)
def reach_along(pieces: Pieces, piece: Piece, direction: Vec) -> float:
    return dot(direction, furthest_along(pieces, piece, direction))


@kernel
def height_outside(pieces: Pieces, piece: Piece, p: Vec) -> float:
    """How far a point lies outside a convex piece, by the face that it is furthest in front of."""
    if piece.kind == POLYHEDRON:
        return highest_face(pieces, piece, p)[0]
    if piece.kind == CAPSULE:
        return float(norm(Vec(max(abs(p.x) - piece.length / 2, 0.0), p.y, p.z)) - piece.radius)
    most = abs(p.z) - piece.half_depth
    if piece.kind == CYLINDER:
        most = max(most, math.hypot(p.x, p.y) - piece.radius)
    for k in range(piece.start, piece.stop):
        face = row(pieces.face, k)
        offset = p - row(pieces.corner, k)
        most = max(most, dot(offset, face))
        if is_line(piece):
            most = max(most, offset.x * face.y - offset.y * face.x)
    return float(most)


@kernel
def highest_face(pieces: Pieces, piece: Piece, p: Vec) -> tuple[float, int]:
    """Of a polyhedron: a point's greatest height above a face, and that face's place in `faces`."""
    mesh = pieces.meshes[piece.mesh]
    most = -math.inf
    best = 0
    for k in range(mesh.first_face, mesh.first_face + mesh.faces):
        face = pieces.faces[k]
        offset = p - row(pieces.corner, piece.start + pieces.sides[face.start].vertex)
        height = dot(offset, Vec(face.normal[0], face.normal[1], face.normal[2]))
        if height > most:
            most = height
            best = k
    return most, best
