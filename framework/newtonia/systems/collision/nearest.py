"""The face, edge or vertex of a convex piece that lies nearest to a point, in the piece's frame."""

import math

from newtonia.core.jit import Vec, kernel
from newtonia.core.numerics.vectors import as_vec, cross, dot, norm, row
from newtonia.core.plan.state import State
from newtonia.systems.collision.colliders import Colliders
from newtonia.systems.collision.manifold import (
    Feature,
    direction,
    distance_from,
    local_place,
)
from newtonia.systems.collision.pieces import (
    CAPSULE,
    CYLINDER,
    POLYHEDRON,
    Piece,
    Pieces,
    following,
    highest_face,
    is_line,
    rounding_of,
)
from newtonia.systems.collision.tolerances import IN_PLANE


@kernel
def nearest_feature(colliders: Colliders, state: State, b: int, k: int, point: Vec) -> Feature:
    """Of the piece k of body b. For a cylinder's side or rim, it is the nearest tangent line.
    For a capsule, it is the axis or an end of that."""
    p = local_place(colliders, state, b, point)
    piece = colliders.pieces.table[k]
    if piece.kind == POLYHEDRON:
        return nearest_of_polyhedron(colliders.pieces, piece, p)
    if piece.kind == CYLINDER:
        return nearest_of_cylinder(piece, p)
    if piece.kind == CAPSULE:
        end = Vec(math.copysign(piece.length / 2, p.x), 0.0, 0.0)
        return end, Vec(1.0 if abs(p.x) <= piece.length / 2 else 0.0, 0.0, 0.0), False
    if is_line(piece):  # a point right on a Segment is taken to be on top of it
        face = row(colliders.pieces.face, piece.start)
        if abs(dot(p - row(colliders.pieces.corner, piece.start), face)) < 0.1 * colliders.skin:
            p += math.copysign(0.1 * colliders.skin, direction(colliders, state, b, face).y) * face
    return nearest_of_prism(colliders.pieces, piece, p)


@kernel(inline=True)
def height_over_cap(piece: Piece, p: Vec) -> float:
    """What lies in the plane of a flat piece can only meet its edge."""
    in_plane = piece.half_depth == 0.0 and abs(p.z) <= IN_PLANE * piece.bound
    return -math.inf if in_plane else float(abs(p.z) - piece.half_depth)


@kernel(inline=True)
def nearest_of_prism(pieces: Pieces, piece: Piece, p: Vec) -> Feature:
    best = int(piece.start)
    height = -math.inf
    for k in range(piece.start, piece.stop):
        above = dot(p - row(pieces.corner, k), row(pieces.face, k))
        if above > height:
            best = k
            height = above
    start = row(pieces.corner, best)
    end = row(pieces.corner, following(piece, best))
    edge = end - start
    along = dot(p - start, edge) / dot(edge, edge)
    at_corner = along < 0.0 or along > 1.0
    corner = end if along > 1.0 else start
    up = Vec(0.0, 0.0, 1.0 if p.z > 0.0 else -1.0)
    beyond = height_over_cap(piece, p)
    if not at_corner and height <= 0.0 and beyond > height:
        return piece.half_depth * up, up, True
    if beyond <= 0.0:
        return (corner, up, False) if at_corner else (start, row(pieces.face, best), True)
    rim = corner + piece.half_depth * up
    return rim, Vec(0.0, 0.0, 0.0) if at_corner else edge / norm(edge), False


@kernel
def nearest_of_polyhedron(pieces: Pieces, piece: Piece, p: Vec) -> Feature:
    height, k = highest_face(pieces, piece, p)
    mesh = pieces.meshes[piece.mesh]
    face = pieces.faces[k]
    inside = True
    normal = as_vec(face.normal)
    last = row(pieces.corner, piece.start + pieces.sides[face.stop - 1].vertex)
    for side in pieces.sides[face.start : face.stop]:
        corner = row(pieces.corner, piece.start + side.vertex)
        inside &= dot(cross(corner - last, p - last), normal) >= 0.0
        last = corner
    if inside or height <= 0.0:
        return last, normal, True
    # Distances to neighbouring features tie to second order, so an edge wins only by its foot.
    least = math.inf
    anchor = last
    axis = Vec(0.0, 0.0, 0.0)
    for edge in pieces.edges[mesh.first_edge : mesh.first_edge + mesh.edges]:
        tail = row(pieces.corner, piece.start + edge.tail)
        head = row(pieces.corner, piece.start + edge.head)
        along = dot(p - tail, head - tail) / dot(head - tail, head - tail)
        foot = head if along >= 1.0 else tail + max(along, 0.0) * (head - tail)
        left = as_vec(pieces.faces[mesh.first_face + edge.left].normal)
        right = as_vec(pieces.faces[mesh.first_face + edge.right].normal)
        out = min(dot(cross(left, p - tail), head - tail), dot(cross(p - tail, right), head - tail))
        if 0.0 < along < 1.0 and out >= 0.0:
            return tail, (head - tail) / norm(head - tail), False
        if norm(p - foot) < least:
            least = norm(p - foot)
            anchor = foot
            axis = (head - tail) / norm(head - tail) if 0.0 < along < 1.0 else Vec(0.0, 0.0, 0.0)
    return anchor, axis, False


@kernel
def nearest_of_cylinder(piece: Piece, p: Vec) -> Feature:
    out = math.hypot(p.x, p.y)
    beyond = height_over_cap(piece, p)
    up = Vec(0.0, 0.0, 1.0 if p.z > 0.0 else -1.0)
    spoke = Vec(p.x / out, p.y / out, 0.0) if out else Vec(0.0, 1.0, 0.0)
    if out <= piece.radius and beyond > out - piece.radius:
        return piece.half_depth * up, up, True
    if beyond <= 0.0:
        return piece.radius * spoke, spoke, True
    return piece.radius * spoke + piece.half_depth * up, cross(up, spoke), False


@kernel
def distance_to(
    colliders: Colliders, state: State, b: int, k: int, point: Vec
) -> tuple[float, Vec]:
    """How far a point lies from the piece k of body b, and which way."""
    anchor, axis, flat = nearest_feature(colliders, state, b, k, point)
    apart = point - row(state.position, b) - direction(colliders, state, b, anchor)
    distance, towards = distance_from(apart, direction(colliders, state, b, axis), flat)
    return distance - rounding_of(colliders.pieces.table[k]), towards
